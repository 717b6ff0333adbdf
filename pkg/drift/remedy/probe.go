package remedy

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/fingerprint"
)

// marker is what a stranger writes. It is in lower case, so that normalizing leaves it as it is.
const marker = "~edit~"

// probe is the observed body after every neighbouring edit at once: each value that did not move is overwritten,
// each object has a new member, and each array a new element. Counting markers then tries them all in one pass.
type probe struct {
	body []byte
	// caught and carried count the markers in the hash and in a PUT, under the rules in force.
	caught, carried int
}

func newProbe(mask *fingerprint.Mask, observed any, moves []move) (probe, error) {
	e := editor{mask: mask, moved: pathSet{}, fields: pathSet{}, movedElements: pathSet{}, leadsToField: map[jsontext.Pointer]map[string]any{}}
	for _, m := range moves {
		e.note(m)
	}
	body, err := json.Marshal(e.edited(position{}, observed))
	if err != nil {
		return probe{}, err
	}
	p := probe{body: body}
	p.caught, p.carried, err = p.count(mask)
	return p, err
}

func (p probe) count(mask *fingerprint.Mask) (caught, carried int, err error) {
	hashed, err := mask.Normalize(p.body)
	if err != nil {
		return 0, 0, err
	}
	put, err := mask.Carry(p.body, fingerprint.Merge{})
	return bytes.Count(hashed, []byte(marker)), bytes.Count(put, []byte(marker)), err
}

// passes reports whether a mask catches each edit that is caught today, and carries no more of them into a PUT.
func (p probe) passes(mask *fingerprint.Mask) bool {
	caught, carried, err := p.count(mask)
	return err == nil && caught >= p.caught && carried <= p.carried
}

type editor struct {
	mask *fingerprint.Mask
	// moved has the places that the rule is meant to hide, and fields the same with * for each index.
	moved, fields pathSet
	// leadsToField has the members, all nil, by which an element that lacks such a field would get it.
	leadsToField map[jsontext.Pointer]map[string]any
	// movedElements has the elements that came or went, by name.
	movedElements pathSet
}

func (e *editor) note(m move) {
	switch m.kind {
	case reordered:
	case cameOrWent:
		e.movedElements[m.at.named] = true
	case changed:
		e.moved[m.at.after], e.fields[m.at.every] = true, true
		for path := m.at.every; path != "" && m.at.list != "" && path.LastToken() != "*"; path = path.Parent() {
			if e.leadsToField[path.Parent()] == nil {
				e.leadsToField[path.Parent()] = map[string]any{}
			}
			e.leadsToField[path.Parent()][path.LastToken()] = nil
		}
	}
}

func (e *editor) edited(at position, value any) any {
	switch {
	case len(at.named) > maxPathBytes:
		return marker
	case e.moved[at.after], e.fields[at.every] && !e.inDeclaredArray(at):
		// In an array that is wholly Azure's, a field that moves in one element is taken to move in all.
		return value
	case value == nil && e.leadsToField[at.every] != nil:
		value = map[string]any{}
	}
	switch v := value.(type) {
	case map[string]any:
		object := map[string]any{marker: nil}
		maps.Copy(object, e.leadsToField[at.every])
		maps.Copy(object, v)
		for name, member := range object {
			// An element under another name would be a stranger, and say nothing about edits to this one.
			if inside := at.member(name, name); !IdentifiesElement(inside.every) {
				object[name] = e.edited(inside, member)
			}
		}
		return object
	case []any:
		array := make([]any, 0, len(v)+1)
		for index, element := range v {
			if inside := at.element(index, index, nameOf(element)); isContainer(element) && !e.movedElements[inside.named] {
				element = e.edited(inside, element)
			}
			array = append(array, element)
		}
		return append(array, marker)
	}
	return marker
}

func (e *editor) inDeclaredArray(at position) bool {
	outermost, _, inArray := strings.Cut(string(at.every), "/*")
	return inArray && e.mask.Declares(outermost)
}
