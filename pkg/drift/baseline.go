package drift

import (
	"slices"
	"time"
)

// takeBaseline records the first settled body after our write, if that body reflects the write.
// Someone may have edited in between, and a baseline taken on trust would hide their edit for good.
func (f *facts) takeBaseline() *Decision {
	record := &f.Record
	if record.unattended(f.Now) && !f.barred() {
		// Only declared values can be checked. Over so long, any other may have been edited.
		return f.suspecting(f.put(ReasonConfirm, nil))
	}
	doubtful := without(f.unexplained(), slices.Concat(record.Write.Shown, record.Suspect))
	doubtful = slices.DeleteFunc(doubtful, func(d difference) bool { return d.withheld })
	paths := pathsOf(doubtful)
	isNew := func(path string) bool { return !containsPath(record.Unsteady, path) }

	switch left := f.lagWindow(doubtful) - f.sinceWrite(); {
	//safeguard:baseline-check
	case len(doubtful) == 0:
		return f.asWritten()
	case !slices.ContainsFunc(paths, isNew):
		return f.unsteadyBaseline(doubtful)
	case left > 0 && !f.hurried:
		return wait(ReasonReadLag, min(left, recheckAfter(f.sinceWrite(), f.Period)))
	case len(record.Suspect) == 0:
		return f.suspecting(f.put(ReasonConfirm, paths))
	case record.retry().Failures == 0:
		decision := f.suspecting(f.backOff(ReasonConfirm))
		decision.Paths = paths
		return decision
	}
	return f.unsteadyBaseline(doubtful)
}

// asWritten is takeBaseline for a body whose every difference has an explanation.
func (f *facts) asWritten() *Decision {
	record := &f.Record
	ignored := slices.DeleteFunc(f.unexplained(), func(d difference) bool { return d.withheld || d.harmless })
	// Some providers ignore a setting at creation, and apply it in an update.
	if record.LastPut.Reason == ReasonNotFound && len(ignored) > 0 && !f.barred() {
		decision := f.put(ReasonConfirm, pathsOf(ignored))
		if decision.Action == Put {
			// Azure's own reply has shown these differences, so they are known even if it refuses a second PUT.
			for _, d := range f.unexplained() {
				decision.Record.Known = append(slices.Clip(decision.Record.Known), d.Difference)
			}
		}
		return decision
	}
	unshown := func(one remnant) bool {
		return !slices.Contains(record.Write.Shown, one.Digest) && !slices.ContainsFunc(record.Lingering, func(d Difference) bool { return d.Path == one.Path && d.Digest == one.Digest })
	}
	if left := f.staleWindow() - f.sinceWrite(); left > 0 && !f.hurried && slices.ContainsFunc(f.lingering(), unshown) {
		return wait(ReasonReadLag, min(left, recheckAfter(f.sinceWrite(), f.Period)))
	}
	return f.recorded(ReasonRecorded, f.baseline(f.unmet()))
}

// lagWindow is how long after our write such differences may be no more than a stale read.
func (f *facts) lagWindow(doubtful []difference) time.Duration {
	before := slices.Concat(f.Record.LastPut.Changes, f.Record.LastPut.Adds)
	if len(without(doubtful, before)) < len(doubtful) {
		return unmovedWindow
	}
	return f.staleWindow()
}

// suspecting notes today's differences. Those that are the same after one more PUT become known, so none is noted while that PUT is withheld.
func (f *facts) suspecting(decision *Decision) *Decision {
	//safeguard:withheld-put-confirms-nothing
	confirms := decision.Withheld == ""
	if decision.Record != nil && confirms {
		decision.Record.Suspect = digestsOf(f.unmet())
	}
	return decision
}

// unsteadyBaseline lets the object be Ready, and leaves the doubtful values to be PUT again once a period.
func (f *facts) unsteadyBaseline(doubtful []difference) *Decision {
	record := f.baseline(without(f.unmet(), digestsOf(doubtful)))
	record.Suspect, record.Unsteady = digestsOf(doubtful), pathsOf(doubtful)
	if len(f.Record.Unsteady) > 0 {
		return f.recorded(ReasonRecorded, record)
	}
	paths := firstPaths(record.Unsteady)
	withoutSnapshot := f.Input
	withoutSnapshot.Record.Snapshot = ""
	record.LastDrift = &Drift{
		Time: f.Now, Paths: paths, Repeats: slices.Repeat([]int{futileAfter}, len(paths)),
		Until: f.Now.Add(max(repeatWindow, 3*f.Period)), Rule: withoutSnapshot.suggestRule(paths),
	}
	decision := f.recorded(ReasonRecorded, record)
	decision.Unsteady = paths
	return decision
}

// baseline returns the record with the observed body as its baseline.
func (f *facts) baseline(known []difference) Record {
	record := f.Request.baselineOf(f.Record)
	f.stamp(&record)
	record.Recorded, record.Known = f.Now, f.known(f.withFixed(known))
	record.Fields, record.Sign = f.learnedAtBaseline(record.Known), f.sign(record)
	f.account(&record)
	return record
}

func (f *facts) recorded(reason Reason, record Record) *Decision {
	next := f.Input
	next.Record = record
	decision := &Decision{Action: Skip, Reason: reason, After: next.untilDue(0), Record: &record, Learned: record.NewlyLearned(f.Record)}
	if slices.ContainsFunc(f.Record.Fields, onTrial) && slices.ContainsFunc(record.Fields, func(field Field) bool { return field.Misses > 0 }) {
		decision.After = next.untilDue(f.lookAgainAfter())
	}
	decision.noteUnmet(f.Record)
	return decision
}
