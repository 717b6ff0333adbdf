package rules

import (
	"iter"
	"slices"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Cursor follows the rules down a body. It is empty once no rule can match at or below its position.
type Cursor struct{ nodes []*node }

// node is a segment in the tree of all patterns of a set.
type node struct {
	literals map[string]*node
	globs    []*node
	glob     string
	rules    []*Rule
	alone    Cursor // spares an allocation on most steps

	preservesBelow bool
	// pairsBelow leaves out the rules that only choose whole elements of this array.
	pairsBelow   bool
	hidesEntries *Rule
}

func newNode() *node {
	n := &node{}
	n.alone = Cursor{[]*node{n}}
	return n
}

func (n *node) add(rule *Rule) {
	for i, segment := range rule.segments {
		n.preservesBelow = n.preservesBelow || rule.Kind == Preserve
		choosesHere := rule.Where != nil && rule.Where.up == 0 && !rule.IfGreater && i == len(rule.segments)-1
		n.pairsBelow = n.pairsBelow || rule.Kind == Preserve && !choosesHere
		entry := rulefile.IsGlob(segment) || i > 0 && rule.segments[i-1] == "tags"
		if i == len(rule.segments)-1 && entry && n.glob == "" && (rule.Kind == Ignore || rule.Kind == Preserve) {
			n.hidesEntries = rule
		}
		n = n.child(segment)
	}
	n.rules = append(n.rules, rule)
}

func (n *node) child(segment string) *node {
	if existing := n.literals[segment]; existing != nil {
		return existing
	}
	if i := slices.IndexFunc(n.globs, func(g *node) bool { return g.glob == segment }); i >= 0 {
		return n.globs[i]
	}
	child := newNode()
	if rulefile.IsGlob(segment) {
		child.glob = segment
		n.globs = append(n.globs, child)
		return child
	}
	if n.literals == nil {
		n.literals = map[string]*node{}
	}
	n.literals[segment] = child
	return child
}

// Step moves to the member or element that goes by any of the names.
func (c Cursor) Step(names ...string) Cursor {
	var next Cursor
	var buffer [64]byte
	for _, name := range names {
		// Only an earlier name can have led to the same node, since each has one parent.
		earlier := next.nodes
		folded := textutil.AppendLower(buffer[:0], name)
		for _, n := range c.nodes {
			if child := n.literals[string(folded)]; child != nil && !slices.Contains(earlier, child) {
				next = next.with(child)
			}
			for _, child := range n.globs {
				if rulefile.MatchGlob(child.glob, string(folded)) && !slices.Contains(earlier, child) {
					next = next.with(child)
				}
			}
		}
	}
	return next
}

// with may change c, unless that is a node's own cursor, which has no room to append to.
func (c Cursor) with(n *node) Cursor {
	if c.Empty() {
		return n.alone
	}
	return Cursor{append(c.nodes, n)}
}

// Empty reports whether the rules have nothing more to say at or below the cursor.
func (c Cursor) Empty() bool { return len(c.nodes) == 0 }

// Rules yields the rules whose path ends at the cursor. They must not be changed.
func (c Cursor) Rules() iter.Seq[*Rule] {
	return func(yield func(*Rule) bool) {
		for _, n := range c.nodes {
			for _, rule := range n.rules {
				if !yield(rule) {
					return
				}
			}
		}
	}
}

// Has reports whether a rule of the kind ends at the cursor.
func (c Cursor) Has(kind Kind) bool {
	for rule := range c.Rules() {
		if rule.Kind == kind {
			return true
		}
	}
	return false
}

// PreservesBelow reports whether a preserve rule lies below the cursor.
func (c Cursor) PreservesBelow() bool {
	return slices.ContainsFunc(c.nodes, func(n *node) bool { return n.preservesBelow })
}

// HidesEntries returns a rule that hides entries of the collection at the cursor, such as a tag or whatever a wildcard matches, or nil.
func (c Cursor) HidesEntries() *Rule {
	for _, n := range c.nodes {
		if n.hidesEntries != nil {
			return n.hidesEntries
		}
	}
	return nil
}
