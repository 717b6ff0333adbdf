package fingerprint

import (
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Remnant is a value that a body shows although it has left the request, or although the request has null there.
type Remnant struct {
	Path string
	// Place holds that one place.
	Place Places
	// Value is what the body shows, and nil for an array element, which is there whatever it holds.
	Value any
	Null  bool
	// element is set for an element that has left a list which is still declared.
	element any
}

// Remnants lists what a body shows at the places that were declared and no longer are, and at those of the request's nulls.
func (m *Mask) Remnants(body []byte, written Places) ([]Remnant, error) {
	live, err := jsonutil.Decode(body)
	if err != nil {
		return nil, err
	}
	return remnants(m.top(written), m.root.declared.only(), live), nil
}

// remnants takes a request that is nil where nothing is declared.
func remnants(s spot, request, live any) (found []Remnant) {
	if request == nil && s.left == nil || s.readOnly || s.overridden() || s.at != nil && s.at.hiddenBy() != s.at.preservedBy() {
		return nil
	}
	add := func(key string, below ...Remnant) {
		for _, remnant := range below {
			remnant.Place = Places{key: remnant.Place}
			found = append(found, remnant)
		}
	}
	switch current := live.(type) {
	case map[string]any:
		object, _ := request.(map[string]any)
		spelling := spellings(object)
		for _, name := range slices.Sorted(maps.Keys(current)) {
			child, key := s.member(name), strings.ToLower(name)
			if spelt, declared := spelling[key]; !declared || object[spelt] != nil {
				add(key, remnants(child, object[spelt], current[name])...)
			} else if holdsValue(current[name]) && !child.readOnly && !child.overridden() {
				add(key, Remnant{Path: string(child.path), Place: Places{}, Value: current[name], Null: true})
			}
		}
	case []any:
		array, isDeclared := request.([]any)
		declaredAt := counterparts(array, current, s.at.key())
		path := string(s.path)
		if isDeclared {
			path += "/-"
		}
		for index, element := range current {
			child, key := s.element(index, element)
			switch declared, paired := declaredAt[index]; {
			case paired && key != "":
				add(key, remnants(child, array[declared], element)...)
			case paired, key == "", child.overridden():
			case key != nameless:
				add(key, Remnant{Path: path, Place: Places{}, element: element})
			case !isDeclared && child.at.preservedBy() == nil:
				add(key, Remnant{Path: path, Place: Places{}, Value: element})
			}
		}
	}
	_, isScalar := scalarText(live)
	if isWhole := s.left != nil && len(s.left) == 0; request == nil && isWhole && (isScalar && live != "" || isARMID([]byte(s.path.LastToken()))) {
		found = append(found, Remnant{Path: string(s.path), Place: Places{}, Value: live})
	}
	return found
}

// holdsValue is false for the many ways in which Azure shows that nothing is set.
func holdsValue(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), holdsValue)
	case []any:
		return len(v) > 0
	}
	return value != nil && value != ""
}
