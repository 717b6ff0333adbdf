package fingerprint

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/rules"
)

// HiddenChange is a difference that does not count, and the rule that says so.
type HiddenChange struct {
	Change
	Rule rules.Rule
}

// Hidden lists the differences between two bodies that Diff leaves out because of a rule.
func (m *Mask) Hidden(before, after []byte) ([]HiddenChange, error) {
	bare := &Mask{root: &place{declared: m.root.declared, followRequest: m.root.followRequest}}
	all, err := bare.Diff(before, after)
	if err != nil {
		return nil, err
	}
	counted, err := m.Diff(before, after)
	if err != nil {
		return nil, err
	}
	var trees [2]any
	for i, body := range [][]byte{before, after} {
		if trees[i], err = bare.Tree(body); err != nil {
			return nil, err
		}
	}

	var hidden []HiddenChange
	for _, change := range all {
		path, tree := jsontext.Pointer(change.Path), trees[1]
		if change.New == nil {
			tree = trees[0]
		}
		rule, outright, array := m.ruleAt(path, tree)
		counts := slices.ContainsFunc(counted, func(c Change) bool {
			return jsontext.Pointer(c.Path).Contains(path) || array != "" && array.Contains(jsontext.Pointer(c.Path))
		})
		if rule != nil && (outright || !counts) {
			hidden = append(hidden, HiddenChange{Change: change, Rule: *rule})
		}
	}
	return hidden, nil
}

// ruleAt finds the rule that hides a path outright or, failing that, one that excuses some changes to it.
// If that rule is about an array, it may give the elements other indexes, so the array's path is returned too.
func (m *Mask) ruleAt(path jsontext.Pointer, tree any) (rule *rules.Rule, outright bool, array jsontext.Pointer) {
	at, prefix := m.root, jsontext.Pointer("")
	for segment := range path.Tokens() {
		_, inArray := tree.([]any)
		prefix, tree = prefix.AppendToken(segment), child(tree, segment)
		index, _ := strconv.Atoi(segment)
		switch {
		case !inArray:
			at = at.member(segment)
		case at.pairsElements():
			at = at.pairedElement(index, tree)
		default:
			at = at.element(index)
		}
		if at == nil {
			break
		}
		if hides := at.hiddenBy(); hides != nil {
			return hides, true, ""
		}
		if excuses := at.excusedBy(); excuses != nil {
			rule, array = excuses, ""
			if _, isArray := tree.([]any); isArray {
				array = prefix
			}
		}
	}
	return rule, false, array
}

// excusedBy returns a rule under which a value may grow, be reordered or spelt another way, or gain and lose entries.
func (p *place) excusedBy() *rules.Rule {
	if floor := p.flooredBy(); floor != nil {
		return floor
	}
	for rule := range p.cursor.Rules() {
		if rule.Kind == rules.Unordered || rule.Kind == rules.Keyed || rule.Kind == rules.Instant {
			return rule
		}
	}
	return p.cursor.HidesEntries()
}
