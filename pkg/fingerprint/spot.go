package fingerprint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/membername"
	"github.com/putless/putless/pkg/rules"
)

// spot is a position on a walk of a decoded live body, with all that says whose the value there is.
type spot struct {
	// at is nil where no rule matters any more.
	at   *place
	path jsontext.Pointer
	// left is what earlier requests have declared at or below here and this one does not, or nil.
	left Places

	// readOnly marks a value that Azure sets, whatever a request says.
	readOnly bool
	// userData is set at and below a member whose keys users choose, and inUserData below one.
	userData, inUserData bool
	// isElement is set at an array element, and inElement at and below one.
	isElement, inElement bool
}

func (m *Mask) top(written Places) spot {
	if len(written) == 0 {
		return spot{at: m.root} // The places of a large request take much memory.
	}
	declared, _ := m.Places()
	return spot{at: m.root, left: written.Less(declared.Union(Places{}))}
}

func (s spot) member(name string) spot {
	next := s.step(s.at.member(name), name)
	next.left, next.inUserData = s.left[strings.ToLower(name)], s.userData
	next.userData = s.userData || membername.Of([]byte(name)) == membername.UserData
	isOneOf := func(names ...string) bool { return slices.Contains(names, strings.ToLower(name)) }
	switch {
	case s.userData:
	case isOneOf("id", "name", "type") && (s.path == "" || s.isElement):
		// An embedded child needs them, although the schemas call them read-only.
		next.readOnly = s.path == ""
	case membername.Of([]byte(name)).IsBookkeeping(), isOneOf("systemdata"):
		next.readOnly = true
	case isOneOf("principalid", "tenantid", "clientid"):
		next.readOnly = next.readOnly || strings.EqualFold(string(s.path), "/identity") || strings.EqualFold(string(s.path.Parent()), "/identity/userAssignedIdentities")
	}
	return next
}

// element returns the spot of a live element, and the key under which it or a part of it has left, or "".
func (s spot) element(index int, live any) (_ spot, key string) {
	var at *place
	if s.at != nil {
		at = s.at.pairedElement(index, live)
	}
	next := s.step(at, strconv.Itoa(index))
	key = s.left.ofElement(live, s.at.key())
	next.left, next.isElement, next.inElement = s.left[key], true, true
	return next, key
}

func (s spot) step(at *place, segment string) spot {
	next := spot{at: at, path: s.path, userData: s.userData, inUserData: s.userData, inElement: s.inElement}
	if len(s.path)+len(segment) <= maxPathBytes {
		next.path = s.path.AppendToken(segment)
	}
	if at != nil && at.preservedBy() == nil {
		for rule := range at.cursor.Rules() {
			// Users also ignore values that someone else writes, so only a built-in ignore rule says that Azure sets one.
			next.readOnly = next.readOnly || rule.Kind == rules.ReadOnly || rule.Kind == rules.Ignore && rule.Origin.Builtin
		}
	}
	return next
}

// overridden reports whether a rule gives the value to someone else, even if a request declares it or has done so.
func (s spot) overridden() bool {
	if s.at == nil {
		return false
	}
	for rule := range s.at.cursor.Rules() {
		if rule.Kind == rules.Preserve && rule.Override && s.at.satisfies(rule.When) && s.at.chosenBy(rule.Where) {
			return true
		}
	}
	return false
}
