package drift

import (
	"slices"

	"github.com/putless/putless/pkg/gate"
)

// Preview says whether a resource that is only watched differs from the request or from its baseline, as a Put if it does.
// It needs an observation. Forecast says whether a PUT would be sent, which may be so where nothing is seen to differ.
//
// Without a baseline to go by, it compares the declared values, less the secrets that Azure withholds.
func Preview(in Input) (Decision, error) {
	in.Record = in.relevantRecord()
	in.Observed = in.proven()
	switch state := ProvisioningState(in.Observed.Body); {
	case in.Observed.Outcome == Missing:
		return Decision{Action: Put, Reason: ReasonNotFound, Evidence: &Evidence{Since: in.Record.Recorded, Deleted: true}}, nil
	case in.Observed.Outcome != Found && in.Observed.Outcome != NoGet:
		return *wait(ReasonReadFailed, 0), nil
	case isFailure(state):
		return Decision{Action: Put, Reason: ReasonFailed}, nil
	case !in.Record.Rests(in.Request.rules, in.Observed.Body):
		return *wait(ReasonBusy, 0), nil
	case in.Observed.Outcome == NoGet, in.Request.rules.AlwaysPut():
		return Decision{Action: Put, Reason: ReasonAlwaysPut}, nil
	}

	in.Record.Write, in.Record.Retry, in.Record.LastDrift, in.Adopt, in.Restraints = nil, nil, nil, false, gate.Restraints{}
	in.MaxAge, in.ForcePut, in.Record.Restored, in.AsksOwnership = 0, "", false, false
	if !in.Record.Void() || in.Record.LastPut != nil {
		in.Earlier = in.Observed // There is no second read.
		decision, err := Decide(in)
		if in.Record.Void() {
			decision.Reason = ReasonNoRecord
		}
		return Decision{Action: decision.Action, Reason: decision.Reason, Paths: decision.Paths, Names: decision.Names, Evidence: decision.Evidence}, err
	}
	whole, err := in.Observed.Whole()
	if err != nil {
		return Decision{}, unreadable(err)
	}
	if in.Keeps() {
		if whole, err = in.Request.mask().Managed(whole); err != nil {
			return Decision{}, unreadable(err)
		}
	}
	unmet, err := in.Request.differences(in.Record, whole)
	if unmet = slices.DeleteFunc(unmet, func(d difference) bool { return d.withheld }); len(unmet) > 0 {
		paths := pathsOf(unmet)
		names := namesFor(paths, func(path string) string { return nameAmong(unmet, path) })
		return Decision{Action: Put, Reason: ReasonDrift, Paths: paths, Names: names, Evidence: in.unmetEvidence(whole, paths)}, nil
	}
	return Decision{Action: Skip, Reason: ReasonUnchanged}, err
}
