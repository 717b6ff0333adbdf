package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/rules/rulefile"
)

// Kind is the key under which a rule is written.
type Kind string

// The kinds of rule.
const (
	// Ignore leaves a path out of the hash, except for what the request declares there.
	Ignore Kind = "ignore"
	// Preserve leaves a path out of the hash and carries its live value into a PUT.
	Preserve Kind = "preserve"
	// Unordered treats an array as a set.
	Unordered Kind = "unordered"
	// Keyed matches the elements of an array by some of their members, in any order.
	Keyed Kind = "keyed"
	// Instant takes two spellings of one point in time as equal.
	Instant Kind = "instants"
	// Sensitive masks a value wherever values are shown.
	Sensitive Kind = "sensitive"
	// ReadOnly marks a value that Azure sets. It is never carried into a PUT, and still counts in the hash.
	ReadOnly Kind = "readOnly"
	// WriteOnly marks a value that Azure takes and no GET shows.
	WriteOnly Kind = "writeOnly"
	// kindSettledState names a provisioningState at which a resource rests.
	kindSettledState Kind = "settledStates"
	// AlwaysPut marks a type that has no GET, or whose PUT is an action.
	AlwaysPut Kind = "alwaysPut"
)

// shapesHash reports whether a rule of this kind, on a path, changes what is hashed.
func (k Kind) shapesHash() bool { return k != Sensitive && k != ReadOnly && k != WriteOnly }

// Rule is one statement of the rule language.
type Rule struct {
	Kind Kind
	// Path is the pattern as written. For a settledStates rule it is the state.
	Path string
	// Override lets Preserve apply where the request declares a value.
	Override bool
	// IfGreater narrows Override to a live number or version that exceeds the declared one.
	IfGreater bool
	// When, if set, ties Preserve to another field of the request.
	When *Condition
	// Where, if set, narrows Preserve to some elements of an array.
	Where *Selector
	// by names the members that make up the key of a Keyed array.
	by     []string
	Origin Origin
	// Get is the child that an alsoRead rule names, such as config/web, or "" for the resource itself.
	Get string
	// Query holds the parameters of an alsoRead rule's GET, unescaped.
	Query map[string]string

	segments []string
	terms    *terms
}

// Origin says where a rule is written.
type Origin struct {
	File string
	Line int
	ADR  string
	// Builtin is true for a rule that is compiled into putless, and false for a user's.
	Builtin bool
}

// Condition tests a field of the request.
type Condition struct {
	Path string
	// oneOf lists the values that satisfy it. If empty, any but false and "" does.
	oneOf []string

	up   int
	down []string
}

// Route leads from a value that the rule matched to the field to test: so many levels up, then down by lower-case name.
func (c *Condition) Route() (up int, down []string) { return c.up, c.down }

// Accepts reports whether a declared scalar, as text, satisfies the condition.
func (c *Condition) Accepts(value string) bool {
	if len(c.oneOf) == 0 {
		return value != "" && !strings.EqualFold(value, "false")
	}
	return slices.ContainsFunc(c.oneOf, func(want string) bool { return strings.EqualFold(want, value) })
}

// String describes the rule on one line.
func (r *Rule) String() string {
	text := strings.TrimSpace(string(r.Kind) + " " + r.Path)
	if r.Kind == kindAlsoRead {
		text += " from " + r.source()
	}
	if r.Override {
		text += " override"
	}
	if r.IfGreater {
		text += " if greater"
	}
	if len(r.by) > 0 {
		text += " by " + strings.Join(r.by, ", ")
	}
	if r.Where != nil {
		text += " " + r.Where.text
	}
	if r.When != nil {
		text += " when " + r.When.Path
		if len(r.When.oneOf) > 0 {
			text += fmt.Sprintf(" is one of %q", r.When.oneOf)
		}
	}
	return text
}

// flatten lists the rules of a spec.
func flatten(spec *rulefile.Spec, origin Origin) []Rule {
	at := func(line int) Origin {
		origin.Line = line
		return origin
	}
	onPath := func(kind Kind, path rulefile.Text) Rule {
		return Rule{Kind: kind, Path: path.Value, Origin: at(path.Line), segments: rulefile.Segments(path.Value)}
	}
	var all []Rule
	addPaths := func(kind Kind, paths []rulefile.Text) {
		for _, path := range paths {
			all = append(all, onPath(kind, path))
		}
	}
	addPaths(Ignore, spec.Ignore)
	for _, p := range spec.Preserve {
		rule := onPath(Preserve, p.Path)
		rule.Override, rule.IfGreater = p.Override, p.IfGreater
		rule.Where = newSelector(p.Path.Value, p.Where)
		if p.When != nil {
			up, down := rulefile.Route(p.Path.Value, p.When.Path.Value)
			rule.When = &Condition{Path: p.When.Path.Value, oneOf: p.When.OneOf, up: up, down: down}
		}
		all = append(all, rule)
	}
	addPaths(Unordered, spec.Unordered)
	for _, k := range spec.Keyed {
		rule := onPath(Keyed, k.Path)
		rule.by = k.By
		all = append(all, rule)
	}
	addPaths(Instant, spec.Instants)
	addPaths(Sensitive, spec.Sensitive)
	addPaths(ReadOnly, spec.ReadOnly)
	addPaths(WriteOnly, spec.WriteOnly)
	for _, state := range spec.SettledStates {
		all = append(all, Rule{Kind: kindSettledState, Path: state.Value, Origin: at(state.Line)})
	}
	for _, read := range spec.AlsoRead {
		all = append(all, secondRead(read, at(read.At.Line)))
	}
	if spec.AlwaysPut {
		all = append(all, Rule{Kind: AlwaysPut, Origin: at(spec.AlwaysPutLine)})
	}
	return append(all, flattenProtocol(&spec.Protocol, at)...)
}
