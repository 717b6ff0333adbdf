package rules

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// Selector chooses array elements by a value in them, as Azure returns it.
type Selector struct {
	// text describes the selector as part of a rule.
	text string

	up   int
	down []string
	// like is in lower case, and clue is its longest part that JSON spells as it is.
	like string
	clue []byte
}

func newSelector(rulePath string, where *rulefile.Where) *Selector {
	if where == nil {
		return nil
	}
	s := &Selector{
		text: strings.TrimSpace("where "+where.Path) + fmt.Sprintf(" is like %q", where.Like),
		up:   rulefile.LevelsBelowElement(rulePath), down: rulefile.Segments(where.Path), like: strings.ToLower(where.Like),
	}
	for part := range strings.FieldsFuncSeq(s.like, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`*"\/`, r) }) {
		if len(part) > len(s.clue) {
			s.clue = []byte(part)
		}
	}
	return s
}

// Route leads from a value that the rule matched to the one to test: so many levels up to the element, then down by lower-case name.
func (s *Selector) Route() (up int, down []string) { return s.up, s.down }

// Accepts reports whether a live scalar, as text, is one that the selector looks for, in any letter case.
func (s *Selector) Accepts(value string) bool {
	return rulefile.MatchGlob(s.like, strings.ToLower(value))
}

// OnlyChooses reports whether all the preserve rules below the cursor are ones that choose whole elements of the array there.
func (c Cursor) OnlyChooses() bool {
	return c.PreservesBelow() && !slices.ContainsFunc(c.nodes, func(n *node) bool { return n.pairsBelow })
}

// MayChoose rules out, without parsing it, most elements that no selector at the cursor accepts. The JSON is in lower case.
func (c Cursor) MayChoose(element []byte) bool {
	for rule := range c.Rules() {
		if rule.Where != nil && bytes.Contains(element, rule.Where.clue) {
			return true
		}
	}
	return bytes.Contains(element, []byte(`\u`))
}

// Key returns the members that tell apart the elements of the array at the cursor, or nil. Of several rules, the last counts.
func (c Cursor) Key() (names []string) {
	for rule := range c.Rules() {
		if rule.Kind == Keyed {
			names = rule.by
		}
	}
	return names
}
