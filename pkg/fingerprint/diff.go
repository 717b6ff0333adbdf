package fingerprint

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/wI2L/jsondiff"

	"github.com/putless/putless/pkg/rules"
)

// Change is one difference between two bodies. Old and New are JSON values, nil where absent, and may be secrets.
type Change struct {
	Path     string
	Old, New any
}

// Diff lists the differences that count between two bodies. A set that changed is one change.
func (m *Mask) Diff(before, after []byte) ([]Change, error) {
	old, err := m.Tree(before)
	if err != nil {
		return nil, err
	}
	current, err := m.Tree(after)
	if err != nil {
		return nil, err
	}
	patch, err := jsondiff.CompareWithoutMarshal(old, current)
	if err != nil {
		return nil, err
	}

	var changes []Change
	seen := map[jsontext.Pointer]bool{}
	next := map[jsontext.Pointer]int{} // by array: how many elements were added or removed so far
	for _, operation := range patch {
		path := jsontext.Pointer(operation.Path)
		// A JSON Patch's indexes shift with each add and remove. Convert them to indexes in the bodies.
		if array, ok := lookup(old, path.Parent()).([]any); ok && operation.Type != jsondiff.OperationReplace {
			longer, _ := lookup(current, path.Parent()).([]any)
			index := min(len(array), len(longer)) + next[path.Parent()]
			next[path.Parent()]++
			path = path.Parent().AppendToken(strconv.Itoa(index))
		}
		path, keyed := m.enclosingSet(path, old, current)
		if seen[path] {
			continue
		}
		seen[path] = true
		before, after := lookup(old, path), lookup(current, path)
		if array, isArray := after.([]any); keyed && isArray {
			was, _ := before.([]any)
			changes = appendKeyed(changes, path, was, array)
		} else {
			changes = appendLeaves(changes, path, before, after)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// CutAtResized shortens paths of a Diff to the first array on their way that has gained or lost an element. The elements
// after that one have moved, so a path through them may name a value that nobody has changed.
func (m *Mask) CutAtResized(before, after []byte, paths []string) (cut []string) {
	old, _ := m.Tree(before) // Diff has read both.
	current, _ := m.Tree(after)
	for _, path := range paths {
		var prefix jsontext.Pointer
		was, is := old, current
		for segment := range jsontext.Pointer(path).Tokens() {
			a, _ := was.([]any)
			if b, _ := is.([]any); len(a) != len(b) {
				break
			}
			prefix, was, is = prefix.AppendToken(segment), child(was, segment), child(is, segment)
		}
		cut = append(cut, string(prefix))
	}
	return slices.Compact(cut)
}

// enclosingSet cuts a path at the first array in which an index means nothing: a set, or a keyed one whose keys have changed.
func (m *Mask) enclosingSet(path jsontext.Pointer, old, current any) (_ jsontext.Pointer, keyed bool) {
	cursor, prefix := m.root.cursor, jsontext.Pointer("")
	for segment := range path.Tokens() {
		if cursor = cursor.Step(segment); cursor.Empty() {
			break
		}
		prefix, old, current = prefix.AppendToken(segment), child(old, segment), child(current, segment)
		before, isArray := old.([]any)
		after, _ := current.([]any)
		if by := cursor.Key(); isArray && (by == nil && cursor.Has(rules.Unordered) || by != nil && !sameKeys(before, after, by)) {
			return prefix, by != nil
		}
	}
	return path, false
}

// appendLeaves names the members of an object that came or went: /tags/owner says more than /tags.
func appendLeaves(changes []Change, path jsontext.Pointer, old, current any) []Change {
	object, _ := old.(map[string]any)
	if old == nil {
		object, _ = current.(map[string]any)
	}
	if len(object) == 0 || old != nil && current != nil {
		return append(changes, Change{Path: string(path), Old: old, New: current})
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		changes = appendLeaves(changes, path.AppendToken(name), child(old, name), child(current, name))
	}
	return changes
}

func lookup(tree any, path jsontext.Pointer) any {
	for segment := range path.Tokens() {
		tree = child(tree, segment)
	}
	return tree
}

func child(tree any, segment string) any {
	switch v := tree.(type) {
	case map[string]any:
		return v[segment]
	case []any:
		if index, err := strconv.Atoi(segment); err == nil && index >= 0 && index < len(v) {
			return v[index]
		}
	}
	return nil
}
