package fingerprint

import (
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
)

// Child is an element of a list that may be a resource of its own.
type Child struct {
	// List is the JSON Pointer of the array, and ID the one that the body shows, or "".
	List, Name, ID string
	// Preserved says that a rule preserves the list if a request leaves it out.
	Preserved bool
}

// Strays lists the named elements that a body has and the request lacks, in the lists that it declares or that were declared.
func (m *Mask) Strays(body []byte, written Places) []Child {
	live, _ := jsonutil.Decode(body) // A body that cannot be read is reported by its hash.
	return strays(m.top(written), m.root.declared.only(), live)
}

func strays(s spot, request, live any) (found []Child) {
	if request == nil && s.left == nil || s.userData {
		return nil
	}
	object, _ := live.(map[string]any)
	inRequest := membersOf(request)
	for name, member := range object {
		declared, isDeclared := inRequest(name)
		if isDeclared && declared == nil {
			declared = []any{} // A null removes children as an empty list does.
		}
		found = append(found, strays(s.member(name), declared, member)...)
	}
	elements, _ := live.([]any)
	array, isDeclared := request.([]any)
	_, extra := pairElements(array, elements, s.at.key())
	for _, index := range extra {
		name, _ := memberOf(elements[index], "name").(string)
		id, _ := memberOf(elements[index], "id").(string)
		if child, key := s.element(index, elements[index]); name != "" && !child.overridden() && (key != "" || isDeclared && child.at.preservedBy() == nil) {
			found = append(found, Child{List: string(s.path), Name: name, ID: id, Preserved: s.at != nil && s.at.cursor.Has(rules.Preserve)})
		}
	}
	return found
}
