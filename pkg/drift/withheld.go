package drift

import (
	"cmp"
	"slices"

	"github.com/putless/putless/pkg/gate"
)

// Reasons to wait because the gate refuses the PUT.
const (
	ReasonReported   = Reason(gate.Reported)
	ReasonPaused     = Reason(gate.Paused)
	ReasonNotAdopted = Reason(gate.NotAdopted)
)

// withheld returns nil if the gate allows a PUT. The reason and the paths only say why one is needed.
func (f *facts) withheld(reason Reason, paths []string) *Decision {
	refusal := f.refusal()
	if refusal == "" {
		return nil
	}
	decision := &Decision{Action: Wait, Reason: Reason(refusal), Paths: paths, Withheld: reason, Write: f.write()}
	amend := func() *Record {
		decision.Record = cmp.Or(decision.Record, new(f.Record))
		return decision.Record
	}
	if outside, drifted := f.changedOutside(reason, paths); drifted {
		f.report(decision, outside)
	} else if f.Record.Unrepaired() && f.Observed.Outcome == Found {
		amend().LastDrift = f.Record.LastDrift.ended()
	}
	if f.unsure() && f.Record.Unsure == nil {
		amend().Unsure = f.noted()
	}
	// The baseline stays as it is until the PUT is sent, so each of these changes is found again at every sync.
	if report := f.keptBeside(); report != nil && !slices.Equal(report.Paths, orZero(f.Record.LastKept).Paths) {
		amend().LastKept, decision.Kept = report, report
	}
	return decision
}

// report notes the drift at the paths as one that has not been repaired.
func (f *facts) report(decision *Decision, paths []string) {
	decision.Drifted, decision.Outside, decision.Evidence = true, paths, f.evidence(paths)
	last := f.Record.LastDrift
	found := &Drift{Time: f.Now, Paths: firstPaths(paths), Deleted: decision.Evidence.Deleted, By: decision.Evidence.By, Unrepaired: true}
	if f.Record.Unrepaired() && slices.Equal(last.Paths, found.Paths) && last.Deleted == found.Deleted {
		if decision.Record != nil {
			decision.Record.LastDrift = last
		}
		return
	}
	decision.Record, decision.Deleted = cmp.Or(decision.Record, new(f.Record)), found.Deleted
	decision.Record.LastDrift = found
}

// changedOutside reports whether a PUT for the reason may undo someone else's change, and at which paths.
func (f *facts) changedOutside(reason Reason, paths []string) (outside []string, drifted bool) {
	purpose := f.purposeOfRequest()
	switch {
	case f.Request.Vouched(f.Record), f.repairIsUnfinished():
		return paths, slices.Contains([]Reason{ReasonDrift, ReasonETagMoved, ReasonRulesChanged, ReasonNotFound, ReasonFailed, ReasonStuck}, reason)
	case purpose == gate.Creation, f.refusal() == gate.NotAdopted && f.Observed.Outcome == Found:
		return nil, false
	case f.Observed.Outcome == Missing:
		return nil, f.deletedOutside()
	case f.Observed.Outcome != Found:
		return nil, false
	case reason == ReasonFailed, reason == ReasonStuck:
		return nil, !f.Record.Void() || !purpose.Asked()
	}
	if outside, known := f.driftSinceSnapshot(); known && purpose != gate.Unknown {
		return outside, len(outside) > 0
	}
	if purpose.Asked() {
		return nil, false // What differs may be no more than the edit.
	}
	outside = pathsOf(slices.DeleteFunc(f.unexplained(), func(d difference) bool { return d.withheld }))
	return outside, len(outside) > 0 || f.unsure() && f.noted().Drifted
}

// driftSinceSnapshot is driftedPaths for a request that has no baseline of its own, less what is known to move by itself.
func (f *facts) driftSinceSnapshot() (paths []string, known bool) {
	if f.Record.Write != nil {
		return nil, false
	}
	paths, known = f.driftedPaths()
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return f.Learn && f.Record.HasLearned(path) }), known
}

// repairIsUnfinished reports whether a PUT was sent to undo an outside change, and may not have done so.
func (in *Input) repairIsUnfinished() bool {
	return in.Request.WasSent(in.Record) && in.Record.unfinished() == gate.Repair && !in.Record.At(StageSucceeded) &&
		slices.Contains([]Reason{ReasonDrift, ReasonETagMoved, ReasonRulesChanged, ReasonNotFound, ReasonRestored}, in.Record.LastPut.Reason)
}

// Unrepaired reports whether the last drift was only reported, and is still there.
func (r *Record) Unrepaired() bool { return r.LastDrift != nil && r.LastDrift.Unrepaired }

// ended returns a drift that was only reported as one that is over.
func (d *Drift) ended() *Drift {
	if d == nil || !d.Unrepaired {
		return d
	}
	return d.forgiven()
}
