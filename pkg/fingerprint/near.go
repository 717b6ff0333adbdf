package fingerprint

import (
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/textutil"
)

// Near returns the path of a value that the request does not declare, and that may be the one meant by a declared path
// which a decoded body lacks. Either a name on the way is spelt almost the same, or it belongs inside or outside of
// properties. It returns "" if the body has no such value.
func (m *Mask) Near(live any, pointer string) string {
	request, names := m.root.declared.only(), slices.Collect(jsontext.Pointer(pointer).Tokens())
	var path jsontext.Pointer
	var outer any
	for i, name := range names {
		next := memberOf(live, name)
		if elements, isArray := live.([]any); isArray {
			declared, _ := request.([]any)
			for index, at := range counterparts(declared, elements, nil) {
				if name == strconv.Itoa(at) {
					next = elements[index]
				}
			}
		}
		if next != nil {
			outer, live, path = live, next, path.AppendToken(name)
			if element := child(request, name); element != nil {
				request = element
			} else {
				request = memberOf(request, name)
			}
			continue
		}
		object, _ := live.(map[string]any)
		var near jsontext.Pointer
		switch spelt := nearestName(object, request, name); {
		case memberOf(memberOf(live, "properties"), name) != nil:
			near = path.AppendToken("properties").AppendToken(name)
		case path.LastToken() == "properties" && memberOf(outer, name) != nil:
			near = path.Parent().AppendToken(name)
		case spelt != "":
			near = path.AppendToken(spelt)
		default:
			return ""
		}
		for _, name := range names[i+1:] {
			near = near.AppendToken(name)
		}
		return string(near)
	}
	return ""
}

// nearestName passes over the names that the request has.
func nearestName(live map[string]any, request any, name string) string {
	if len(name) > maxPathBytes {
		return ""
	}
	return textutil.Nearest(name, slices.DeleteFunc(slices.Sorted(maps.Keys(live)), func(other string) bool { return memberOf(request, other) != nil }))
}
