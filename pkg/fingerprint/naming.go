package fingerprint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/rules"
)

// maxKeyBytes takes most ARM IDs.
const maxKeyBytes = 256

// keyMembers returns the members that tell all the elements of each array apart: those of a keyed rule, or else the name or the ID.
// It is nil if there are none.
func keyMembers(cursor rules.Cursor, arrays ...[]any) []string {
	candidates := [][]string{cursor.Key()}
	for _, name := range identityNames {
		candidates = append(candidates, []string{name})
	}
	for _, by := range candidates {
		if !slices.ContainsFunc(arrays, func(array []any) bool { return !tellsApart(by, array) }) {
			return by
		}
	}
	return nil
}

func tellsApart(by []string, array []any) bool {
	seen := map[string]bool{"": true}
	for _, element := range array {
		key := elementKey(element, by)
		if seen[key] {
			return false
		}
		seen[key] = true
	}
	return by != nil
}

// Public reports whether the text at a path may be shown.
type Public func(path, text string) bool

// selector returns the segment that names the element at a path by its key, as in name=web, or "" if that key may not be shown.
func selector(element any, by []string, at jsontext.Pointer, public Public) string {
	var parts []string
	for _, name := range by {
		text, _ := scalarText(memberOf(element, name))
		if len(text) > maxKeyBytes || !public(string(at.AppendToken(name)), text) {
			return ""
		}
		parts = append(parts, name+"="+text)
	}
	return strings.Join(parts, ",")
}

// NameChanged returns a path of the Diff of two trees with a key in place of each index, where the element has one.
func (m *Mask) NameChanged(old, current any, path string, public Public) string {
	var at, named jsontext.Pointer
	cursor := m.root.cursor
	for token := range jsontext.Pointer(path).Tokens() {
		at = at.AppendToken(token)
		was, wasArray := old.([]any)
		is, isArray := current.([]any)
		segment := token
		if old, current = child(old, token), child(current, token); wasArray || isArray {
			by := keyMembers(cursor, was, is)
			// Diff counts in the longer array where a rule has a key. Elsewhere one index may stand for two elements.
			if cursor.Key() != nil && len(was) > len(is) {
				current = nil
			} else if cursor.Key() != nil && len(is) > len(was) {
				old = nil
			}
			element := current
			if element == nil {
				element = old
			}
			if element != nil && (old == nil || elementKey(old, by) == elementKey(element, by)) {
				if byKey := selector(element, by, at, public); byKey != "" {
					segment = byKey
				}
			}
		}
		cursor, named = cursor.Step(token), named.AppendToken(segment)
	}
	return string(named)
}

// NameUnmet returns the path of each change of Unmet, as NameChanged spells it.
func (m *Mask) NameUnmet(changes []Change, public Public) (named []string) {
	request, _ := m.requestTree() // Unmet has read it.
	for _, change := range changes {
		named = append(named, m.nameIn(request, change.Path, change.New, public))
	}
	return named
}

// NameRemnant returns the path of one of the Remnants in the tree of a body, as NameChanged spells it.
func (m *Mask) NameRemnant(live any, one Remnant, public Public) string {
	return m.nameIn(live, one.Path, one.element, public)
}

// nameIn names a path in a tree. If that ends in -, it stands for the extra element.
func (m *Mask) nameIn(tree any, path string, extra any, public Public) string {
	named, array := jsontext.Pointer(m.NameChanged(nil, tree, path, public)), jsontext.Pointer(path).Parent()
	cursor := m.root.cursor
	for token := range array.Tokens() {
		cursor = cursor.Step(token)
	}
	if byKey := selector(extra, keyMembers(cursor, []any{extra}), array.AppendToken("0"), public); byKey != "" && named.LastToken() == "-" {
		named = named.Parent().AppendToken(byKey)
	}
	return string(named)
}

// HasIndex reports whether a path may lead through an array, and so may have another spelling.
func HasIndex(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool {
		_, err := strconv.Atoi(segment)
		return err == nil || segment == "-"
	})
}
