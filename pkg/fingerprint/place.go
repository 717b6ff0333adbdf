package fingerprint

import (
	"strconv"

	"github.com/putless/putless/pkg/rules"
)

// place is a position in a live body, with what the rules and the request say about it.
// It is nil wherever neither matters any more, which is most of a body.
type place struct {
	parent   *place
	cursor   rules.Cursor
	declared *declared
	// foreign marks an array element that the request does not list.
	foreign bool
	// live is the array element as Azure returns it, if it was entered by its content.
	live any
	// ignoredBy is the ignore rule at or above this place.
	ignoredBy *rules.Rule
	// followRequest keeps places alive for all that is declared, with or without rules.
	followRequest bool
	// inRequest means that the body is the request itself.
	inRequest bool
}

func (p *place) enter(cursor rules.Cursor, d *declared) *place {
	ignoredBy := p.ignoredBy
	if p.declared.hasValue() && !p.declared.isContainer() {
		ignoredBy = nil // Azure has a structure where a scalar is declared: all of it counts.
	}
	if cursor.Empty() && ignoredBy == nil && (d == nil || !p.followRequest) {
		return nil
	}
	for rule := range cursor.Rules() {
		if rule.Kind == rules.Ignore {
			ignoredBy = rule
		}
	}
	return &place{parent: p, cursor: cursor, declared: d, ignoredBy: ignoredBy, followRequest: p.followRequest, inRequest: p.inRequest}
}

func (p *place) member(name string) *place {
	if p == nil {
		return nil
	}
	cursor := p.cursor.Step(name)
	if cursor.Empty() && p.ignoredBy == nil && !p.followRequest {
		return nil
	}
	return p.enter(cursor, p.declared.member(name))
}

// element enters an array element without looking at its content, as if it were any of the declared ones.
func (p *place) element(index int) *place {
	if p == nil {
		return nil
	}
	return p.enter(p.cursor.Step(strconv.Itoa(index)), p.declared.elements())
}

// pairsElements reports whether a preserve rule needs to know which declared element a live one is.
func (p *place) pairsElements() bool { return p != nil && p.cursor.PreservesBelow() }

// pairedElement enters an array element by its content. A rule can then name it by index, by name or by key.
func (p *place) pairedElement(index int, live any) *place {
	names := []string{strconv.Itoa(index)}
	if name := ElementName(live); name != "" {
		names = append(names, name)
	}
	if by := p.key(); len(by) == 1 {
		if name, ok := scalarText(memberOf(live, by[0])); ok {
			names = append(names, name)
		}
	}
	d := p.declared.counterpart(live, p.key())
	foreign := d == nil
	if foreign {
		d = p.declared.elements()
	}
	child := p.enter(p.cursor.Step(names...), d)
	if child != nil {
		child.foreign, child.live = foreign, live
	}
	return child
}

// preservedBy returns the preserve rule that gives this place to someone else, or nil.
func (p *place) preservedBy() *rules.Rule {
	if p == nil {
		return nil
	}
	leftOut := p.declared == nil || p.foreign
	for rule := range p.cursor.Rules() {
		if rule.Kind == rules.Preserve && (leftOut || rule.Override && !rule.IfGreater) && p.satisfies(rule.When) && p.chosenBy(rule.Where) {
			return rule
		}
	}
	return nil
}

// flooredBy returns the rule under which the declared value is a floor that Azure may grow past, or nil.
func (p *place) flooredBy() *rules.Rule {
	if p == nil {
		return nil
	}
	for rule := range p.cursor.Rules() {
		if rule.IfGreater && ordinal(p.declared.only()) != nil && p.satisfies(rule.When) && p.chosenBy(rule.Where) {
			return rule
		}
	}
	return nil
}

// hiddenBy returns the rule that leaves this place out of the hash, or nil.
func (p *place) hiddenBy() *rules.Rule {
	if p != nil && p.ignoredBy != nil && !p.declared.hasValue() {
		return p.ignoredBy
	}
	return p.preservedBy()
}

func (p *place) satisfies(condition *rules.Condition) bool {
	if condition == nil {
		return true
	}
	up, down := condition.Route()
	for range up {
		p = p.parent
	}
	d := p.declared
	for _, name := range down {
		d = d.member(name)
	}
	return d.satisfies(condition)
}

// chosenBy reports whether the array element at or above this place is one that the selector looks for.
func (p *place) chosenBy(selector *rules.Selector) bool {
	if selector == nil {
		return true
	}
	up, down := selector.Route()
	for range up {
		p = p.parent
	}
	value := p.live
	for _, name := range down {
		value = memberOf(value, name)
	}
	text, ok := scalarText(value)
	return ok && selector.Accepts(text)
}

// countsWhenEmpty is false for a collection that hidden entries alone could bring about.
// A request that declares an empty array still rules out the elements that no selector chooses.
func (p *place) countsWhenEmpty() bool {
	if p == nil {
		return true
	}
	rule := p.cursor.HidesEntries()
	return rule == nil || p.inRequest && rule.Where != nil
}

// key returns the members by which a keyed rule matches the elements here, or nil.
func (p *place) key() []string {
	if p == nil {
		return nil
	}
	return p.cursor.Key()
}

func (p *place) unordered() bool { return p != nil && p.cursor.Has(rules.Unordered) }
