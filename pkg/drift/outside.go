package drift

import (
	"slices"
	"strings"
)

// deletedOutside reports whether the resource, which is missing, was there as ours, and has not been PUT since it went.
func (f *facts) deletedOutside() bool {
	record, last := &f.Record, f.Record.LastPut
	if record.Restored && !strings.EqualFold(record.ID, f.Request.desired.ID) {
		return false // A backup from another subscription says nothing of this one.
	}
	creating := last != nil && (last.Reason == ReasonNotFound || last.Reason == ReasonRecover)
	return record.Hash != "" || f.hadOwned && (last == nil || record.Readable && !creating)
}

// withDeletion adds to the PUT that makes a resource again that its deletion is drift.
func (f *facts) withDeletion(decision *Decision) *Decision {
	if decision.Action == Put && f.deletedOutside() {
		decision.Drift, decision.Evidence = &Drift{Time: f.Now, Deleted: true}, f.evidence(nil)
		if f.Record.Unrepaired() && f.Record.LastDrift.Deleted {
			decision.Drift.By = f.Record.LastDrift.By
		} else {
			decision.Deleted = true
		}
		decision.Record.LastDrift = decision.Drift
	}
	return decision
}

// whileRefused reports the drift that cannot be repaired, because every PUT holds an edit that Azure refuses.
func (f *facts) whileRefused(decision *Decision) *Decision {
	if decision.Drifted || !f.retrying() || !f.Record.Void() || f.Record.Write != nil || f.Record.retry().Refusals < lastingRefusals {
		return decision
	}
	paths, known := f.driftedPaths()
	if !known {
		ofTheEdit := slices.Concat(f.Record.LastPut.Changes, f.Record.LastPut.Adds)
		paths = pathsOf(slices.DeleteFunc(without(f.unexplained(), ofTheEdit), func(d difference) bool { return d.withheld }))
	}
	if len(paths) > 0 {
		decision.Paths = paths
		f.report(decision, paths)
	}
	return decision
}
