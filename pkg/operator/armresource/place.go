package armresource

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Places returns the path of each of valuesFrom, with an index wherever it chooses an element of spec.body by name.
// Paths that fit no element are returned as they are, and [Set] says what is wrong with them.
func Places(spec *v1alpha1.ARMResourceSpec) []v1alpha1.Pointer {
	body, _ := jsonutil.Decode(spec.Body.Raw) // An absent body has no elements.
	return placesIn(body, spec.ValuesFrom)
}

func placesIn(body any, values []v1alpha1.ValueFrom) []v1alpha1.Pointer {
	places := make([]v1alpha1.Pointer, len(values))
	for i, from := range values {
		places[i] = v1alpha1.Pointer(follow(body, from.Path).place)
	}
	return places
}

// route is where a path leads in a body.
type route struct {
	place jsontext.Pointer
	// found is what the body has there.
	found any
	// counted are the arrays of several elements in which the path goes by an index, outermost first.
	counted []jsontext.Pointer
}

func follow(body any, path v1alpha1.Pointer) route {
	r := route{found: body}
	for token := range jsontext.Pointer(path).Tokens() {
		members, _ := r.found.(map[string]any)
		next := members[token]
		if array, ok := r.found.([]any); ok {
			if i, err := elementIn(array, token); err == nil {
				if len(array) > 1 && !IsSelector(token) {
					r.counted = append(r.counted, r.place)
				}
				token, next = strconv.Itoa(i), array[i]
			}
		}
		r.place, r.found = r.place.AppendToken(token), next
	}
	return r
}

// CheckPlaces returns [Places] for a decoded body. It refuses two entries that set one place, and an index that may have come to
// stand for another element than was meant, as it does when one is inserted above it.
func CheckPlaces(body any, values []v1alpha1.ValueFrom) ([]v1alpha1.Pointer, error) {
	places := placesIn(body, values)
	for i, outer := range places {
		prefix := string(outer) + "/"
		for j, inner := range places {
			if strings.HasPrefix(string(inner), prefix) || i < j && inner == outer {
				return nil, fmt.Errorf("spec.valuesFrom[%d].path lies inside spec.valuesFrom[%d].path: set each place once", j, i)
			}
		}
		if r := follow(body, values[i].Path); len(r.counted) > 0 && !isBlank(r.found) && !r.mayBePlaceholder(body, places) {
			return nil, fmt.Errorf("spec.valuesFrom[%d].path would replace the value that spec.body has at %s, and its index may stand for another element than you mean. "+
				`Choose the element by name, as in %s/name=NAME, or correct the index. If that value is a placeholder, make it ""`, i, r.place, r.counted[0])
		}
	}
	return places, nil
}

// mayBePlaceholder is for an element of a list of scalars, which has to be in the body and has no name to go by.
// Any text may hold its place, unless the list has a blank that nothing fills: then the index was meant for that.
func (r route) mayBePlaceholder(body any, places []v1alpha1.Pointer) bool {
	if _, isObject := r.found.(map[string]any); isObject || r.counted[0] != r.place.Parent() {
		return false
	}
	list, _ := follow(body, v1alpha1.Pointer(r.place.Parent())).found.([]any)
	for i, element := range list {
		if isBlank(element) && !slices.Contains(places, v1alpha1.Pointer(r.place.Parent().AppendToken(strconv.Itoa(i)))) {
			return false
		}
	}
	return true
}

func isBlank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}
