package drift

import "cmp"

func operationRunning(f *facts) *Decision {
	if !f.Record.At(StageRunning) {
		return nil
	}
	return &Decision{Action: Poll, Reason: ReasonProvisioning}
}

// backingOff waits without a GET, unless a GET could show that the failed PUT is no longer needed.
func backingOff(f *facts) *Decision {
	if !f.Record.Void() || f.mayBeWrittenAfterAll() {
		return nil
	}
	return f.backoffLeft()
}

// alwaysPut decides for a type whose GET, if it has one, says nothing about the need for a PUT.
func alwaysPut(f *facts) *Decision {
	if !f.Request.rules.AlwaysPut() && f.Observed.Outcome != NoGet {
		return nil
	}
	if f.justWritten() {
		record := f.Request.baselineOf(f.Record.Voided())
		record.Recorded, record.Known, record.Sign = f.Now, nil, nil
		f.account(&record)
		return f.recorded(ReasonRecorded, record)
	}
	reason := cmp.Or(f.recordReason(), f.dueReason())
	if left := f.Period - f.Now.Sub(f.Record.Recorded); reason == "" && (f.Period == 0 || left > 0) {
		return wait(ReasonNotDue, f.untilDue(max(left, 0)))
	}
	if f.needsRead() && (f.Observed.Outcome == Unread || f.readFailed()) || f.Keeps() && f.Observed.Outcome == NoGet {
		return cmp.Or(notRead(f), wait(ReasonReadFailed, 0))
	}
	return f.put(cmp.Or(reason, ReasonAlwaysPut), nil)
}

func notRead(f *facts) *Decision {
	if f.Observed.Outcome != Unread {
		return nil
	}
	return &Decision{Action: Read}
}

// readFailed treats a failed GET as neither drift nor absence. A new or changed request is still sent if ARM only refused the GET.
func readFailed(f *facts) *Decision {
	if !f.readFailed() {
		return nil
	}
	reason := f.recordReason()
	if reason == "" || f.justWritten() || f.adoptable() || f.Observed.Outcome == Unavailable || f.needsRead() {
		return wait(ReasonReadFailed, 0)
	}
	return f.put(reason, nil)
}

func missing(f *facts) *Decision {
	switch {
	case f.Observed.Outcome != Missing:
		return nil
	case f.justWritten() && f.sinceWrite() < missingWindow:
		return wait(ReasonReadLag, recheckAfter(f.sinceWrite(), f.Period))
	case f.justWritten():
		decision := f.backOff(ReasonNotFound)
		decision.Record.Unanswered = f.Record.unansweredAt(f.Now) // The resource may still appear.
		return decision
	}
	if left := f.untilReplicated(); left > 0 {
		return wait(ReasonReadLag, left)
	}
	return f.withDeletion(f.create())
}

// failedState repeats the PUT whatever the hash says: that is the documented cure.
func failedState(f *facts) *Decision {
	switch {
	case !isFailure(f.state):
		return nil
	case !f.justWritten():
		return f.put(ReasonFailed, nil)
	case f.sinceWrite() < f.staleWindow() && f.Record.LastPut.Reason == ReasonFailed:
		return wait(ReasonReadLag, f.staleWindow()-f.sinceWrite())
	}
	return f.backOff(ReasonFailed)
}

func busy(f *facts) *Decision {
	switch record := f.Record; {
	case record.restsIn(f.Request.rules, f.state):
		return nil
	case record.At(StageSucceeded):
		decision := wait(ReasonProvisioning, recheckAfter(f.sinceWrite(), f.Period))
		if record, changed := record.StillRunning(f.Now); changed {
			decision.Record = &record
		}
		return decision
	case record.BusySince.IsZero():
		record.BusySince = f.Now
		return &Decision{Action: Wait, Reason: ReasonBusy, After: recheckAfter(0, f.Period), Record: &record}
	case f.Now.Sub(record.BusySince) < stuckAfter:
		return wait(ReasonBusy, recheckAfter(f.Now.Sub(record.BusySince), f.Period))
	}
	return f.put(ReasonStuck, nil)
}

func justWritten(f *facts) *Decision {
	if !f.justWritten() {
		return nil
	}
	if f.Record.LastPut.Reason == ReasonRecover {
		return f.put(ReasonRecovered, nil)
	}
	return f.takeBaseline()
}

// writtenAfterAll serves the types that take only one PUT, when that one's reply was lost.
func writtenAfterAll(f *facts) *Decision {
	if !f.mayBeWrittenAfterAll() || len(f.unexplained()) > 0 {
		return nil
	}
	return f.recorded(ReasonRecorded, f.baseline(f.unmet()))
}

func noBaseline(f *facts) *Decision {
	if f.recordReason() == "" && f.Record.Hash != "" {
		return nil
	}
	paths := pathsOf(f.unexplained())
	if lost := f.hadOwned && f.Record.Void() && f.Record.LastPut == nil; !lost {
		paths = f.withRemnants(paths)
	}
	return f.whileRefused(f.put(cmp.Or(f.recordReason(), f.dueReason(), ReasonNoRecord), paths))
}

func putDue(f *facts) *Decision {
	if f.dueReason() == "" || f.barred() || f.refusal() != "" && !f.matchesBaseline() {
		return nil // A PUT that cannot be sent must not hide drift.
	}
	if f.retestIsDue() && f.allMoves(func(field Field) bool { return field.Learned }) {
		return f.putOnTrial(f.dueReason(), nil) // It may be the approval that the retest was waiting for.
	}
	return f.put(f.dueReason(), pathsOf(f.unexplained()))
}

// unsteady sends a PUT once a period for a declared value that Azure never shows as declared, as an operator that always PUTs would.
// The baseline holds one of its readings, which may be someone's edit, so a matching hash proves nothing.
func unsteady(f *facts) *Decision {
	if len(f.Record.Unsteady) == 0 || len(f.unexplained()) == 0 {
		return nil
	}
	paths := pathsOf(f.unexplained())
	changed, _ := f.driftedPaths()
	others := otherFields(changed, paths)
	if left := f.untilRepair(); left > 0 && len(others) == 0 {
		return wait(ReasonNotDue, f.untilDue(left))
	}
	return f.repair(append(paths, others...))
}

// unchanged compares hashes or, if the rules have changed since the baseline, the snapshot under today's rules.
func unchanged(f *facts) *Decision {
	if !f.matchesBaseline() || f.newRules() && len(f.noLongerExcused()) > 0 {
		return nil
	}
	return f.settle()
}

func rulesChanged(f *facts) *Decision {
	if !f.newRules() {
		return nil
	}
	if f.matchesBaseline() {
		return f.put(ReasonRulesChanged, f.noLongerExcused())
	}
	if _, known := f.changedPaths(); !known {
		return f.put(ReasonRulesChanged, nil)
	}
	return nil
}

func drifted(f *facts) *Decision {
	paths, known := f.driftedPaths()
	if known && len(paths) == 0 {
		paths = pathsOf(f.unexplained())
	}
	return f.repair(paths)
}
