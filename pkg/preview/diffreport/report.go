package diffreport

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
)

// Placeholder stands for a value that must not be shown.
const Placeholder = "(sensitive)"

// Report is a comparison that is fit to show. Its JSON form is that of putless diff --output json, in which no list is null.
type Report struct {
	Name       string       `json:"name"`
	ID         string       `json:"id,omitempty"`
	Type       string       `json:"type"`
	APIVersion string       `json:"apiVersion,omitempty"`
	Action     drift.Action `json:"action"`
	Reason     drift.Reason `json:"reason"`
	Paths      []string     `json:"paths"`
	// By is who made the drift, if there is one and that is known.
	By string `json:"by,omitempty"`
	// Changes lead from the baseline to what Azure has.
	Changes []Change `json:"changes"`
	// Unmet leads from what Azure has to what is declared.
	Unmet  []Change `json:"unmet"`
	Hidden []Change `json:"hidden"`
	// LeftOut are the writable paths that Azure has and the body leaves out, if the object has never been PUT or the PUT resets them.
	LeftOut []string `json:"leftOut"`
	// Keeps says that a PUT carries them. NotCarried are the paths that it cannot carry, because Azure hides their values.
	Keeps      bool     `json:"keeps"`
	NotCarried []string `json:"notCarried"`
	// Kept are the changes to undeclared values, if a PUT carries those.
	Kept []Change `json:"kept"`
	// Withheld is the reason of a PUT that an annotation withholds.
	Withheld drift.Reason `json:"withheld,omitempty"`
	// Learned are the changes that draw no PUT because repairs have proved that none would undo them.
	Learned []Change `json:"learned"`
	Notes   []string `json:"notes"`
}

// Change has null for a value that is absent.
type Change struct {
	Path string `json:"path"`
	Old  any    `json:"old"`
	New  any    `json:"new"`
	// Rule is the one that hides the change.
	Rule *Rule `json:"rule,omitempty"`
}

// Rule is a rule, and where it is written.
type Rule struct {
	Text string `json:"text"`
	File string `json:"file"`
	Line int    `json:"line"`
	ADR  string `json:"adr,omitempty"`
}

// Describe returns a rule as reports show it.
func Describe(rule rules.Rule) *Rule {
	return &Rule{Text: rule.String(), File: rule.Origin.File, Line: rule.Origin.Line, ADR: rule.Origin.ADR}
}

// Report lists the changes, with sensitive values masked.
func (c *Comparison) Report() (*Report, error) {
	r := &Report{
		Name: c.Name, ID: c.ID, Type: c.Type, APIVersion: c.APIVersion, Action: c.Action, Reason: c.Reason,
		Paths: append([]string{}, c.Paths...), Notes: append([]string{}, c.Notes...),
		Changes: []Change{}, Unmet: []Change{}, Hidden: []Change{}, Learned: []Change{},
		LeftOut: append([]string{}, c.LeftOut...), Keeps: c.Keeps, NotCarried: append([]string{}, c.NotCarried...), Kept: []Change{},
		Withheld: c.Withheld, By: c.By,
	}
	if c.Observed == nil {
		return r, nil
	}
	mask, err := fingerprint.NewMask(c.Rules, c.Desired)
	if err != nil {
		return nil, err
	}
	censor := c.Censor(func(any) any { return Placeholder })
	show := func(path string, old, current any) Change {
		return Change{Path: path, Old: censor.Apply(path, old), New: censor.Apply(path, current)}
	}

	if c.Baseline != nil {
		changes, err := mask.Diff(c.Baseline, c.Observed)
		if err != nil {
			return nil, err
		}
		drifted, err := mask.Diff(c.managed(mask, c.Baseline), c.managed(mask, c.Observed))
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			list := &r.Changes
			if c.Record.HasLearned(change.Path) {
				list = &r.Learned
			} else if !slices.ContainsFunc(drifted, func(d fingerprint.Change) bool { return drift.SameField(d.Path, change.Path) }) {
				list = &r.Kept
			}
			*list = append(*list, show(change.Path, change.Old, change.New))
		}
		hidden, err := mask.Hidden(c.Baseline, c.Observed)
		if err != nil {
			return nil, err
		}
		for _, change := range hidden {
			shown := show(change.Path, change.Old, change.New)
			shown.Rule = Describe(change.Rule)
			r.Hidden = append(r.Hidden, shown)
		}
	}
	if c.Action == drift.Skip || cmp.Or(c.Withheld, c.Reason) == drift.ReasonDrift && c.Baseline != nil && !c.resets {
		return r, nil
	}
	unmet, err := mask.Unmet(c.managed(mask, c.Observed))
	for _, change := range unmet {
		withheld := change.New == nil && censor.test.Place(change.Path)
		known := slices.ContainsFunc(c.Record.Known, func(d drift.Difference) bool { return d.Path == change.Path })
		known = known || slices.ContainsFunc(c.Excused, func(place string) bool { return jsontext.Pointer(place).Contains(jsontext.Pointer(change.Path)) })
		if slices.Contains(c.Paths, change.Path) || (c.Baseline == nil || c.resets || c.refused) && !withheld && !known {
			shown := show(change.Path, change.New, change.Old)
			if c.blind && shown.New == nil {
				shown.Old = Placeholder // It may be a secret that has left the spec.
			}
			r.Unmet = append(r.Unmet, shown)
		}
	}
	if cmp.Or(c.Withheld, c.Reason) == drift.ReasonRequestChanged {
		for _, change := range c.leaving() {
			if !slices.ContainsFunc(r.Unmet, func(shown Change) bool { return jsontext.Pointer(change.Path).Contains(jsontext.Pointer(shown.Path)) }) {
				r.Unmet = append(r.Unmet, show(change.Path, change.Old, nil))
			}
		}
	}
	return r, err
}

// leaving lists the members that the PUT is to remove, because they have left the body or are null there.
func (c *Comparison) leaving() (changes []Change) {
	desired, _ := jsonutil.Decode(c.Desired) // The decision has parsed both.
	observed, _ := jsonutil.Decode(c.Observed)
	for _, path := range c.Paths {
		if old := memberAt(observed, path); old != nil && memberAt(desired, path) == nil {
			changes = append(changes, Change{Path: path, Old: old})
		}
	}
	return changes
}

// memberAt finds nothing inside a list, since the same index may stand for different elements in two bodies.
func memberAt(node any, path string) any {
	for name := range jsontext.Pointer(path).Tokens() {
		members, _ := node.(map[string]any)
		node = members[jsonutil.Spelling(members, name)]
	}
	return node
}

// managed returns the part of a body that a PUT would not carry.
func (c *Comparison) managed(mask *fingerprint.Mask, body []byte) []byte {
	if c.Keeps {
		body, _ = mask.Managed(body) // A body that cannot be read fails whatever compares it next.
	}
	return body
}

// LeftOutLines lists what the body leaves out under its headings, for putless diff and putless plan alike.
func LeftOutLines(keeps bool, leftOut, notCarried []string, section func(heading string, style Style, paths []string)) {
	switch {
	case len(leftOut) == 0:
	case keeps:
		section("In Azure and not in the body, so a PUT carries them as they are:", Plain, leftOut)
	default:
		section("In Azure and not in the body, so a PUT may erase them:", Yellow, leftOut)
	}
	if len(notCarried) > 0 {
		section("Hidden by Azure and not in the body, so a PUT may erase them if they are set:", Yellow, notCarried)
	}
}
