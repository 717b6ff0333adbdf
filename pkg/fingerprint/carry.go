package fingerprint

import (
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Preserves reports whether a PUT must be built from the live body, because a preserve rule may apply.
func (m *Mask) Preserves() bool {
	return m.root.cursor.PreservesBelow() && slices.ContainsFunc(m.set.Rules(), m.mayPreserve)
}

// mayPreserve rules out a condition that the request fails, unless that depends on an array element.
func (m *Mask) mayPreserve(rule rules.Rule) bool {
	if rule.When == nil || rulefile.IsGlob(rule.When.Path) {
		return rule.Kind == rules.Preserve
	}
	d := m.root.declared
	for _, name := range rulefile.Segments(rule.When.Path) {
		if d.hasValue() && d.isArray() {
			return true
		}
		d = d.member(name)
	}
	return d.satisfies(rule.When)
}

// Carry returns the request with the live values that preserve rules cover copied in. It returns nil if there are none.
func (m *Mask) Carry(live []byte) ([]byte, error) {
	if !m.Preserves() {
		return nil, nil
	}
	current, err := jsonutil.Decode(live)
	if err != nil {
		return nil, err
	}
	request, err := jsonutil.Decode(m.request)
	if err != nil {
		return nil, err
	}
	if merged, changed := carry(m.root, request, current); changed {
		return jsonutil.Encode(merged)
	}
	return nil, nil
}

// carry may change request, which is nil where nothing is declared.
func carry(at *place, request, live any) (any, bool) {
	switch {
	case at == nil || live == nil:
		return request, false
	case at.preservedBy() != nil, at.flooredBy() != nil && !atLeast(request, live) && atLeast(live, request):
		return live, true
	case !at.cursor.PreservesBelow(), at.declared != nil && request == nil:
		return request, false
	}
	switch current := live.(type) {
	case map[string]any:
		if object, ok := request.(map[string]any); ok || request == nil {
			return carryMembers(at, object, current)
		}
	case []any:
		if array, ok := request.([]any); ok || request == nil {
			return carryElements(at, array, current)
		}
	}
	return request, false
}

func carryMembers(at *place, request, live map[string]any) (map[string]any, bool) {
	if request == nil {
		request = map[string]any{}
	}
	spelling := spellings(request)
	changed := false
	for name, value := range live {
		child := at.member(name)
		if _, exact := request[name]; !exact {
			if declared, ok := spelling[strings.ToLower(name)]; ok {
				name = declared
			}
		}
		if merged, carried := carry(child, request[name], value); carried {
			request[name], changed = merged, true
		}
	}
	return request, changed
}

func carryElements(at *place, request, live []any) ([]any, bool) {
	pairs, _ := pairElements(request, live, at.key())
	declaredAt := make(map[int]int, len(pairs))
	for declared, current := range pairs {
		declaredAt[current] = declared
	}
	merged, changed := slices.Clone(request), false
	for index, element := range live {
		child := at.pairedElement(index, element)
		if declared, ok := declaredAt[index]; ok {
			if value, carried := carry(child, request[declared], element); carried {
				merged[declared], changed = value, true
			}
		} else if child.preservedBy() != nil {
			merged, changed = append(merged, element), true
		}
	}
	return merged, changed
}

// spellings maps lower-case names to the names as written.
func spellings(object map[string]any) map[string]string {
	names := make(map[string]string, len(object))
	for name := range object {
		names[strings.ToLower(name)] = name
	}
	return names
}
