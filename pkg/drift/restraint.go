package drift

import (
	"cmp"
	"slices"
)

// Restraint withholds PUTs that would otherwise be sent. The zero value withholds none.
type Restraint struct {
	// ReportOnly applies changes to the request, and leaves outside changes as they are until a PUT is forced.
	ReportOnly bool
	// Paused withholds every PUT.
	Paused bool
	// AdoptOnly never creates, and never writes to a resource that has not been adopted.
	AdoptOnly bool
}

// Reasons to wait because of a Restraint.
const (
	ReasonReported   Reason = "Reported"
	ReasonPaused     Reason = "Paused"
	ReasonNotAdopted Reason = "NotAdopted"
)

// withheld returns nil if a PUT for the reason may be sent.
func (f *facts) withheld(reason Reason, paths []string) *Decision {
	decision := &Decision{Action: Wait, Paths: paths, Withheld: reason, Drifted: f.changedOutside(reason, paths)}
	switch {
	case f.Paused:
		decision.Reason = ReasonPaused
	case f.ReportOnly && !f.forced() && (decision.Drifted || reason == ReasonAlwaysPut || reason == ReasonRestored || f.recordLost()):
		decision.Reason = ReasonReported
	case f.AdoptOnly && (reason == ReasonNotFound || f.neverPut()):
		decision.Reason = ReasonNotAdopted
	default:
		return nil
	}
	if decision.Drifted {
		f.report(decision)
	}
	// The baseline stays as it is until the PUT is sent, so each of these changes is found again at every sync.
	if report := f.keptBeside(); report != nil && !slices.Equal(report.Paths, orZero(f.Record.LastKept).Paths) {
		decision.Record, decision.Kept = cmp.Or(decision.Record, new(f.Record)), report
		decision.Record.LastKept = report
	}
	return decision
}

// report notes the drift at the decision's paths as one that has not been repaired.
func (f *facts) report(decision *Decision) {
	decision.Evidence = f.evidence(decision.Paths)
	last := f.Record.LastDrift
	found := &Drift{Time: f.Now, Paths: firstPaths(decision.Paths), Deleted: decision.Evidence.Deleted, By: decision.Evidence.By, Unrepaired: true}
	if f.Record.Unrepaired() && slices.Equal(last.Paths, found.Paths) && last.Deleted == found.Deleted {
		if decision.Record != nil {
			decision.Record.LastDrift = last
		}
		return
	}
	decision.Record, decision.Deleted = cmp.Or(decision.Record, new(f.Record)), found.Deleted
	decision.Record.LastDrift = found
}

// changedOutside reports whether a PUT for the reason would undo someone else's change, rather than apply one of ours.
func (f *facts) changedOutside(reason Reason, paths []string) bool {
	if f.Request.Vouched(f.Record) {
		return slices.Contains([]Reason{ReasonDrift, ReasonETagMoved, ReasonRulesChanged, ReasonNotFound, ReasonFailed, ReasonStuck}, reason)
	}
	if !f.recordLost() {
		return reason == ReasonDrift || reason == ReasonETagMoved // A repair that failed is being retried.
	}
	return reason == ReasonNotFound || len(paths) > 0 && !f.showsDeclared()
}

func (in *Input) neverPut() bool { return in.Record.Void() && in.Record.LastPut == nil }

// recordLost means that an edit of the request looks the same as drift. Under ReportOnly, either waits for approval.
func (in *Input) recordLost() bool { return in.hadOwned && in.neverPut() }

// Unrepaired reports whether the last drift was only reported, and is still there.
func (r *Record) Unrepaired() bool { return r.LastDrift != nil && r.LastDrift.Unrepaired }

// ended returns a drift that was only reported as one that is over.
func (d *Drift) ended() *Drift {
	if d == nil || !d.Unrepaired {
		return d
	}
	return d.forgiven()
}

// reportOnly is Intercept for a request that Azure has had. It answers Wait where there is no body to answer the sender with.
func (in *Input) reportOnly() Decision {
	decision, err := Decide(*in)
	switch {
	case err != nil:
		return Decision{Action: Wait, Reason: ReasonReadFailed}
	case decision.Withheld == ReasonDrift, decision.Withheld == ReasonETagMoved, decision.Withheld == ReasonRulesChanged:
		decision.Action = Skip
	}
	return decision
}
