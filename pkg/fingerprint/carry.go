package fingerprint

import (
	"cmp"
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

// Merge says which live values a PUT carries. The zero Merge carries those that preserve rules cover.
type Merge struct {
	// Keep carries all that the request does not declare.
	Keep bool
	// Written is what accepted PUTs have declared. Such a value has left if the request no longer has it, and is not carried.
	Written Places
	// Hides, if set, reports whether a live value only stands in for a secret. To send that back would overwrite the secret.
	Hides func(pointer string, value any) bool
}

// Carry returns the request with the live values of others copied in. It returns nil if there are none.
func (m *Mask) Carry(live []byte, merge Merge) ([]byte, error) {
	if !merge.Keep && !m.Preserves() {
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
	if merged, changed := merge.declared(m.top(merge.Written), request, current); changed {
		return jsonutil.Encode(merged)
	}
	return nil, nil
}

// declared merges at a spot where the request has a value, which it may change.
func (m Merge) declared(s spot, request, live any) (_ any, changed bool) {
	if s.at.preservedBy() != nil {
		return m.undeclared(s, live, true)
	}
	if s.at.flooredBy() != nil && !atLeast(request, live) && atLeast(live, request) {
		return live, true
	}
	if !m.Keep && !s.at.pairsElements() {
		return request, false
	}
	switch current := live.(type) {
	case map[string]any:
		if object, ok := request.(map[string]any); ok {
			return object, m.members(s, object, current, m.Keep)
		}
	case []any:
		// A null is merged as an empty list is: it leaves room only for the elements that a rule gives to others.
		if array, ok := request.([]any); ok || request == nil {
			return m.elements(s, array, current, m.Keep && isShared(array, s.at.key()))
		}
	}
	return request, false
}

// undeclared returns what is carried of a value that the request lacks. wanted is false where only preserve rules carry anything.
func (m Merge) undeclared(s spot, live any, wanted bool) (_ any, carried bool) {
	preserved := s.at.preservedBy() != nil
	if wanted = (wanted || preserved) && !s.readOnly; !wanted && !s.at.pairsElements() {
		return nil, false
	}
	if s.overridden() {
		s.left = nil
	}
	wanted = wanted && (s.left == nil || len(s.left) > 0)
	whole := wanted && s.left == nil
	switch value := live.(type) {
	case nil:
		return nil, whole && (s.isElement || s.inUserData)
	case map[string]any:
		object := map[string]any{}
		// Some providers refuse an empty object that they show themselves. In these places its presence is the value.
		meansSomething := s.inElement || s.inUserData || isARMID([]byte(s.path.LastToken()))
		return object, m.members(s, object, value, wanted) || whole && meansSomething
	case []any:
		array, carried := m.elements(s, []any{}, value, wanted && s.left[nameless] == nil)
		// Some providers keep the children that a PUT leaves out, so a list that has lost its last one is sent empty.
		emptied := wanted && preserved && s.left != nil
		return array, carried || emptied || whole && len(value) == 0
	}
	return live, whole && (m.Hides == nil || !m.Hides(string(s.path), live))
}

// members adds to the request's object, and reports whether it has.
func (m Merge) members(s spot, request, live map[string]any, wanted bool) (changed bool) {
	spelling := spellings(request)
	for name, value := range live {
		if _, exact := request[name]; !exact {
			name = cmp.Or(spelling[strings.ToLower(name)], name)
		}
		var carried bool
		if declared, isDeclared := request[name]; isDeclared {
			value, carried = m.declared(s.member(name), declared, value)
		} else {
			value, carried = m.undeclared(s.member(name), value, wanted)
		}
		if carried {
			request[name], changed = value, true
		}
	}
	return changed
}

// elements may change the request's array. Order can matter, so under Keep a carried element stays ahead of the declared one that follows it.
func (m Merge) elements(s spot, request, live []any, wanted bool) (merged []any, changed bool) {
	declaredAt := counterparts(request, live, s.at.key())
	var others []any
	aheadOf := map[int][]any{}
	for index, element := range live {
		child, key := s.element(index, element)
		// An element that a rule gives to someone else is no drifted form of a declared one, however much alike they are.
		if declared, ok := declaredAt[index]; ok && (child.at.preservedBy() == nil || !child.at.foreign) {
			if value, carried := m.declared(child, request[declared], element); carried {
				request[declared], changed = value, true
			}
			if m.Keep {
				aheadOf[declared], others = others, nil
			}
			continue
		}
		hasLeft := key != "" && key != nameless && !child.overridden()
		if child.left = nil; !hasLeft && (wanted || child.at.preservedBy() != nil) {
			if value, carried := m.undeclared(child, element, true); carried {
				others, changed = append(others, value), true
			}
		}
	}
	merged = []any{}
	for index, element := range request {
		merged = append(append(merged, aheadOf[index]...), element)
	}
	return append(merged, others...), changed
}

// membersOf is memberOf for many names of one value. It also tells a null from an absent member.
func membersOf(value any) func(name string) (member any, found bool) {
	object, _ := value.(map[string]any)
	spelling := spellings(object)
	return func(name string) (any, bool) {
		if member, found := object[name]; found {
			return member, true
		}
		name, found := spelling[strings.ToLower(name)]
		if !found {
			return nil, false
		}
		return object[name], true
	}
}

// spellings maps lower-case names to the names as written.
func spellings(object map[string]any) map[string]string {
	names := make(map[string]string, len(object))
	for name := range object {
		names[strings.ToLower(name)] = name
	}
	return names
}
