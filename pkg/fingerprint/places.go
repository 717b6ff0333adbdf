package fingerprint

import (
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
)

// Places are the positions at which requests have declared a value. A member goes by its name in lower case, and an
// array element by its identity, which may be a secret. A place with nothing below it stands for a whole value.
// Its JSON form is stored, so the keys are fixed. Treat it as read-only.
type Places map[string]Places

// nameless is the key of all the elements that have no identity, taken together.
const nameless = "*"

// Places returns where the request has a value, and where it has a null. An empty object or array declares no value.
func (m *Mask) Places() (values, nulls Places) {
	request := m.root.declared.only()
	return placesIn(m.root.cursor, "", request, false), placesIn(m.root.cursor, "", request, true)
}

// placesIn returns nil if there is no such place at or below the value.
func placesIn(cursor rules.Cursor, name string, value any, nulls bool) Places {
	found := Places{}
	isValue := value != nil
	switch v := value.(type) {
	case map[string]any:
		isValue = isARMID([]byte(name))
		for name, member := range v {
			found.add(strings.ToLower(name), placesIn(cursor.Step(name), name, member, nulls))
		}
	case []any:
		isValue = false
		for _, element := range v {
			key := nameless
			if ids := identities(element, cursor.Key()); len(ids) > 0 {
				key = ids[0]
			}
			found.add(key, placesIn(cursor.Step(nameless), "", element, nulls))
		}
	}
	if len(found) > 0 || isValue && !nulls || value == nil && nulls {
		return found
	}
	return nil
}

// add changes p, and shares below with it. Union would copy p each time, which takes quadratic time for a long list.
func (p Places) add(key string, below Places) {
	if p[key] == nil && below != nil {
		p[key] = below
		return
	}
	for name, deeper := range below {
		p[key].add(name, deeper)
	}
}

// ValuesAt returns what a body shows at the places, decoded.
func (m *Mask) ValuesAt(body []byte, places Places) (any, error) {
	live, err := jsonutil.Decode(body)
	return valuesAt(m.root.cursor, places, live), err
}

func valuesAt(cursor rules.Cursor, places Places, live any) any {
	if len(places) == 0 {
		return live
	}
	values := map[string][]any{}
	object, _ := live.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if key := strings.ToLower(name); places[key] != nil {
			values[key] = append(values[key], valuesAt(cursor.Step(name), places[key], object[name]))
		}
	}
	array, _ := live.([]any)
	for _, element := range array {
		if key := places.ofElement(element, cursor.Key()); key != "" {
			values[key] = append(values[key], valuesAt(cursor.Step(nameless), places[key], element))
		}
	}
	return values
}

// Union returns the places that either has.
func (p Places) Union(other Places) Places {
	if len(p) == 0 && other != nil {
		return other
	}
	union := maps.Clone(p)
	for key, below := range other {
		union[key] = union[key].Union(below)
	}
	return union
}

// Has reports whether p has all the places of other.
func (p Places) Has(other Places) bool {
	for key, below := range other {
		if !p[key].Has(below) {
			return false
		}
	}
	return p != nil
}

// Within returns the places that lie at or below those of other.
func (p Places) Within(other Places) Places {
	if len(other) == 0 {
		return p
	}
	within := Places{}
	for key, below := range other {
		if p[key] != nil {
			within[key] = p[key].Within(below)
		}
	}
	return within
}

// Less returns the places that other lacks, or nil if there are none.
func (p Places) Less(other Places) (rest Places) {
	if other == nil {
		return p
	}
	for key, below := range p {
		if left := below.Less(other[key]); left != nil {
			if rest == nil {
				rest = Places{}
			}
			rest[key] = left
		}
	}
	return rest
}

// Upto returns the places that lie at most so many levels down. What is cut off counts as never declared.
func (p Places) Upto(depth int) Places {
	kept := Places{}
	for key, below := range p {
		switch {
		case len(below) == 0, depth == 1 && strings.Contains(key, "="):
			kept[key] = Places{} // An element that has an identity leaves as a whole, whatever is in it.
		case depth > 1:
			if cut := below.Upto(depth - 1); len(cut) > 0 {
				kept[key] = cut
			}
		}
	}
	return kept
}

// ofElement returns the key under which p has a live element, or "".
func (p Places) ofElement(element any, by []string) string {
	ids := identities(element, by)
	if at := slices.IndexFunc(ids, func(id string) bool { return p[id] != nil }); at >= 0 {
		return ids[at]
	}
	if p[nameless] != nil {
		return nameless
	}
	return ""
}
