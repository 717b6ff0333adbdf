package fingerprint

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
)

// maxNeighbourBytes is the longest value that Narrow keeps for standing beside a change.
const maxNeighbourBytes = 256

// Edit is a Change that can be made to another body, since it goes by keys and never by an index. An array without keys is edited as a whole.
type Edit struct {
	Change
	Route []Step
}

// Step leads to a member of an object or, if it has no name, to the element of an array that has a key.
type Step struct {
	Name    string
	by      []string
	element any
}

// IsElement reports whether the step leads into an array.
func (s Step) IsElement() bool { return s.by != nil }

// In returns what the step leads to in a parent, or nil, and the segment of a JSON Pointer for that place. For an element that is not there, it is "-".
func (s Step) In(parent any) (value any, segment string) {
	if !s.IsElement() {
		object, _ := parent.(map[string]any)
		segment = jsonutil.Spelling(object, s.Name)
		return object[segment], segment
	}
	array, _ := parent.([]any)
	if i := indexByKey(array, s.element, s.by); i >= 0 {
		return array[i], strconv.Itoa(i)
	}
	return nil, "-"
}

// Key returns the members that the step goes by.
func (s Step) Key() []string { return s.by }

func indexByKey(array []any, element any, by []string) int {
	key := elementKey(element, by)
	return slices.IndexFunc(array, func(other any) bool { return elementKey(other, by) == key })
}

// In returns the value at the place of the edit in a tree, or nil.
func (e Edit) In(tree any) any {
	for _, step := range e.Route {
		tree, _ = step.In(tree)
	}
	return tree
}

// MadeIn reports whether a request has the value that the edit leads to. For an object or an array, it takes any.
func (e Edit) MadeIn(request any) bool {
	declared := e.In(request)
	if _, isScalar := scalarText(e.New); isScalar {
		return sameScalar(jsontext.Pointer(e.Path).LastToken(), declared, e.New)
	}
	_, isArray := e.New.([]any)
	return (declared == nil) == (e.New == nil) && (!isArray || shows(e.New, declared))
}

// Conflicts reports whether a request has a third value at the place of the edit, or has a list on the way there without the element.
func (e Edit) Conflicts(request any) bool {
	for _, step := range e.Route[:len(e.Route)-1] {
		_, isArray := request.([]any)
		if request, _ = step.In(request); request == nil {
			return isArray && e.New != nil
		}
	}
	declared, _ := e.Route[len(e.Route)-1].In(request)
	_, isScalar := scalarText(declared)
	name := jsontext.Pointer(e.Path).LastToken()
	return isScalar && !sameScalar(name, declared, e.Old) && !sameScalar(name, declared, e.New)
}

// Named returns the path with a key in place of each index.
func (e Edit) Named(public Public) string {
	var at, named jsontext.Pointer
	for i, token := range slices.Collect(jsontext.Pointer(e.Path).Tokens()) {
		at = at.AppendToken(token)
		if byKey := selector(e.Route[i].element, e.Route[i].by, at, public); byKey != "" {
			token = byKey
		}
		named = named.AppendToken(token)
	}
	return string(named)
}

// Edits lists what leads from one tree to another.
func (m *Mask) Edits(old, current any) []Edit { return edits(m.root.cursor, Edit{}, old, current) }

func edits(cursor rules.Cursor, at Edit, old, current any) (found []Edit) {
	if reflect.DeepEqual(old, current) {
		return nil
	}
	parts, divisible := partsOf(cursor, old, current)
	if at.Old, at.New = old, current; !divisible {
		return []Edit{at}
	}
	for _, p := range parts {
		below := Edit{Change{Path: string(jsontext.Pointer(at.Path).AppendToken(p.segment))}, append(slices.Clip(at.Route), p.Step)}
		found = append(found, edits(cursor.Step(p.segment), below, p.old, p.current)...)
	}
	return found
}

// part is a member or an element of two trees. One of its values may be nil.
type part struct {
	Step
	segment      string
	old, current any
}

// partsOf pairs the members of two objects, or the elements of two arrays that have keys and agree on their order.
func partsOf(cursor rules.Cursor, old, current any) (parts []part, divisible bool) {
	before, wasObject := old.(map[string]any)
	if after, isObject := current.(map[string]any); wasObject && isObject {
		names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			parts = append(parts, part{Step{Name: name}, name, before[name], after[name]})
		}
		return parts, true
	}
	was, wasArray := old.([]any)
	is, isArray := current.([]any)
	by := keyMembers(cursor, was, is)
	if by == nil || len(was)+len(is) == 0 || !wasArray && old != nil || !isArray && current != nil {
		return nil, false
	}
	unpaired, last := map[string]int{}, -1
	for i, element := range was {
		unpaired[elementKey(element, by)] = i
	}
	for i, element := range is {
		p, key := part{Step{by: by, element: element}, strconv.Itoa(i), nil, element}, elementKey(element, by)
		if j, paired := unpaired[key]; paired && j < last {
			return nil, false
		} else if paired {
			p.old, last = was[j], j
		}
		delete(unpaired, key)
		parts = append(parts, p)
	}
	for _, i := range slices.Sorted(maps.Values(unpaired)) {
		parts = append(parts, part{Step{by: by, element: was[i]}, strconv.Itoa(i), was[i], nil})
	}
	return parts, true
}

// Narrow cuts two trees down to their Edits. It keeps the short values beside those, which name an element or tell that a value is a secret.
func (m *Mask) Narrow(old, current any) (_, _ any) { return narrow(m.root.cursor, old, current) }

func narrow(cursor rules.Cursor, old, current any) (_, _ any) {
	parts, divisible := partsOf(cursor, old, current)
	if !divisible {
		return old, current
	}
	members := [2]map[string]any{{}, {}}
	var elements [2][]any
	for _, p := range parts {
		if text, isScalar := scalarText(p.old); reflect.DeepEqual(p.old, p.current) && (!isScalar || len(text) > maxNeighbourBytes && !IsIdentity(p.Name)) {
			continue
		}
		was, is := narrow(cursor.Step(p.segment), p.old, p.current)
		for side, value := range []any{was, is} {
			if value != nil && p.IsElement() {
				elements[side] = append(elements[side], value)
			} else if value != nil {
				members[side][p.Name] = value
			}
		}
	}
	if _, isObject := old.(map[string]any); isObject {
		return members[0], members[1]
	}
	return append([]any{}, elements[0]...), append([]any{}, elements[1]...)
}
