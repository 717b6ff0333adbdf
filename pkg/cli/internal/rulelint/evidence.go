package rulelint

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// trial is a case made ready to run.
type trial struct {
	expect drift.Action
	bodies replay.Bodies
	// others holds the rules of the other entries that are being checked and apply to the case.
	others *rules.Set
	// alone is the outcome under those and the case's own entry.
	alone replay.Outcome
}

func (l *linter) checkEvidence(entry *rulefile.Entry) {
	removals := entry.Spec.Removals()
	needsCases := len(removals) > 0 || len(entry.Spec.Sensitive) > 0 || len(entry.Spec.AlsoRead) > 0 || entry.Spec.AlwaysPut
	// These hide no change, so no pair of bodies can show them at work.
	hasAccess := len(entry.Spec.ReadOnly) > 0 || len(entry.Spec.WriteOnly) > 0
	switch hasProtocol := l.checkProtocol(entry); {
	case !needsCases && !hasProtocol && !hasAccess:
		l.problem(entry, entry.Line, "the entry holds no rule")
		return
	case needsCases && len(entry.Cases) == 0:
		l.problem(entry, entry.Line, "cases are missing: show one change that is skipped, and a neighbouring one that is caught")
		return
	}
	var trials []trial
	for _, c := range entry.Cases {
		if t, ok := l.try(entry, c); ok {
			trials = append(trials, t)
		}
	}
	if len(trials) < len(entry.Cases) {
		return // What follows would only repeat that.
	}

	for _, removal := range removals {
		if !slices.ContainsFunc(trials, func(t trial) bool { return t.needs(removal) }) {
			l.problem(entry, removal.Rule.Line, "no skip case needs %s %s: add one that fails without this rule, or remove the rule", removal.Key, removal.Rule.Value)
		}
	}
	if len(removals) > 0 && !slices.ContainsFunc(trials, func(t trial) bool { return t.expect == drift.Put }) {
		l.problem(entry, entry.Line, "a put case is missing: show a neighbouring change that is still caught")
	}
	if entry.Spec.AlwaysPut && !slices.ContainsFunc(trials, trial.putsUnchanged) {
		l.problem(entry, entry.Spec.AlwaysPutLine, "alwaysPut needs a put case whose baseline and observed are equal")
	}
	for _, read := range entry.Spec.AlsoRead {
		if !slices.ContainsFunc(trials, func(t trial) bool { return t.changesUnder(read.At) }) {
			l.problem(entry, read.At.Line, "no case changes a value under %s, where alsoRead puts its reply: add one that does", read.At.Value)
		}
	}
	for _, path := range entry.Spec.Sensitive {
		if !slices.ContainsFunc(trials, func(t trial) bool { return t.changesUnder(path) }) {
			l.problem(entry, path.Line, "no case changes a value under sensitive %s", path.Value)
		}
	}
}

// try runs a case under all the rules that an operator would have. It is not ok if the case cannot be run.
func (l *linter) try(entry *rulefile.Entry, c rulefile.Case) (trial, bool) {
	resourceType, apiVersion := cmp.Or(c.Type, entry.Types[0]), c.APIVersion
	if apiVersion == "" && len(entry.APIVersions) > 0 {
		apiVersion = strings.ReplaceAll(entry.APIVersions[0], "*", "0")
	}
	switch {
	case rulefile.IsGlob(resourceType):
		l.problem(entry, c.Line, "case %q needs a type without *", c.Name)
		return trial{}, false
	case !entry.AppliesTo(resourceType, apiVersion):
		l.problem(entry, c.Line, "case %q has a type or apiVersion to which its entry does not apply", c.Name)
		return trial{}, false
	}
	var specs []rulefile.Spec
	for i := range l.entries {
		if other := &l.entries[i]; other != entry && other.AppliesTo(resourceType, apiVersion) {
			specs = append(specs, other.Spec)
		}
	}

	t := trial{expect: drift.Action(c.Expect), bodies: replay.Bodies{Desired: c.Desired, Baseline: c.Baseline, Observed: c.Observed}}
	t.others = new(rules.Set).WithSpecs(specs...)
	outcome, err := replay.Run(rules.Builtin().For(resourceType, apiVersion).WithSpecs(append(specs, entry.Spec)...), t.bodies)
	if err == nil {
		t.alone, err = replay.Run(t.others.WithSpecs(entry.Spec), t.bodies)
	}
	if err != nil {
		l.problem(entry, c.Line, "case %q: %v", c.Name, err)
	} else if outcome.Action != t.expect {
		l.problem(entry, c.Line, "case %q expects %s, and gives %s", c.Name, t.expect, outcome)
	}
	return t, err == nil
}

// needs reports whether the case is further from a skip without the rule.
// Only the checked files count here, so that a rule stays justified when a release or the generator brings the same one.
func (t trial) needs(removal rulefile.Removal) bool {
	if t.expect != drift.Skip {
		return false
	}
	outcome, err := replay.Run(t.others.WithSpecs(removal.Rest), t.bodies)
	return err == nil && !reflect.DeepEqual(outcome, t.alone)
}

func (t trial) putsUnchanged() bool {
	changes, err := replay.Changes(new(rules.Set), t.bodies)
	return err == nil && len(changes) == 0 && t.expect == drift.Put
}

// changesUnder reports whether ignoring the path would make the case's changes look different.
func (t trial) changesUnder(path rulefile.Text) bool {
	bodies := replay.Bodies{Desired: []byte("{}"), Baseline: t.bodies.Baseline, Observed: t.bodies.Observed}
	ignoring := new(rules.Set).WithSpecs(rulefile.Spec{Ignore: []rulefile.Text{path}})
	all, _ := replay.Changes(new(rules.Set), bodies) // The case has run, so its bodies can be read.
	rest, _ := replay.Changes(ignoring, bodies)
	return !reflect.DeepEqual(all, rest)
}
