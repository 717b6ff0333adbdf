package drift

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift/remedy"
)

// futileAfter is how many repairs in a row a path must have undone for the next to be called futile.
const futileAfter = 3

// repeatWindow is how long a change counts as repeated. A day and a bit covers the writers that run daily, such as policy remediation.
const repeatWindow = 25 * time.Hour

// maxRuleBytes keeps a record small whatever the keys of a body.
const maxRuleBytes = 2048

// Drift is an outside change that led to a PUT, or to a report.
type Drift struct {
	Time  time.Time `json:"time"`
	Paths []string  `json:"paths,omitempty"`
	Names Names     `json:"names,omitempty"`
	// Deleted says that the resource was gone.
	Deleted bool `json:"deleted,omitempty"`
	// By is who made the change, or "" if that is unknown. It has been through Actor.
	By string `json:"by,omitempty"`
	// Unrepaired says that the drift was only reported, and has not gone since.
	Unrepaired bool `json:"unrepaired,omitempty"`
	// Repeats counts, for each of Paths, the repairs in a row that came before this one.
	Repeats []int `json:"repeats,omitempty"`
	// Until is when the paths, if they have stayed put, stop counting as repeated.
	Until time.Time `json:"until,omitzero"`
	// Rule would end the futile PUTs, if there are any and a rule can do so without hiding other edits. It is YAML, as for spec.rules.
	Rule string `json:"rule,omitempty"`
}

// Futile lists the paths that keep drifting although they are repaired each time. A nil Drift has none.
func (d *Drift) Futile(now time.Time) []string {
	var futile []string
	for i, repeats := range d.repeats(now) {
		if repeats >= futileAfter {
			futile = append(futile, d.Paths[i])
		}
	}
	return futile
}

func (d *Drift) repeats(now time.Time) []int {
	if d == nil || !now.Before(d.Until) {
		return nil
	}
	return d.Repeats
}

// forgiven starts the count afresh, since the request or the rules have changed.
func (d *Drift) forgiven() *Drift {
	if d == nil {
		return nil
	}
	return &Drift{Time: d.Time, Paths: d.Paths, Names: d.Names, Deleted: d.Deleted, By: d.By}
}

func (in *Input) nextDrift(paths []string) *Drift {
	next := &Drift{Time: in.Now, Paths: paths, Repeats: make([]int, len(paths)), Until: in.Now.Add(max(repeatWindow, 3*in.Period))}
	for i, repeats := range in.Record.LastDrift.repeats(in.Now) {
		if at := slices.Index(paths, in.Record.LastDrift.Paths[i]); at >= 0 {
			next.Repeats[at] = repeats + 1
		}
	}
	next.Rule = in.suggestRule(next.Futile(in.Now))
	return next
}

// suggestRule returns the rule that would end the PUTs for the paths, as one line of YAML, or "" if none is safe.
// Without a snapshot, the paths are those of declared values that the observed body does not show.
func (in *Input) suggestRule(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	// Array elements stay unnamed, since the rule goes into status, which holds no value from a body.
	found := remedy.Drift{Rules: in.Request.rules, Request: in.Request.desired.Body, Observed: in.Observed.Body, Paths: paths, Secret: in.Request.Secret}
	if baseline, err := in.snapshot(); err == nil {
		found.Baseline = baseline
	}
	spec, err := remedy.Find(found)
	if line := remedy.Line(spec); err == nil && len(line) <= maxRuleBytes {
		return line
	}
	return ""
}

// anyIndex puts * for each array index in a path.
func anyIndex(path string) string { return string(remedy.ShapeOf(jsontext.Pointer(path))) }
