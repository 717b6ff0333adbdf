package drift

import (
	"slices"
	"time"
)

// takeBaseline records the first settled body after our write, if that body reflects the write.
// Someone may have edited in between, and a baseline taken on trust would hide their edit for good.
func (f *facts) takeBaseline() *Decision {
	record := &f.Record
	if record.unattended(f.Now) {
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
		return f.recorded(ReasonRecorded, f.baseline(f.unmet()))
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

// lagWindow is how long after our write such differences may be no more than a stale read.
func (f *facts) lagWindow(doubtful []difference) time.Duration {
	before := slices.Concat(f.Record.LastPut.Changes, f.Record.LastPut.Adds)
	if len(without(doubtful, before)) < len(doubtful) {
		return unmovedWindow
	}
	return f.staleWindow()
}

// suspecting notes today's differences. Those that are the same after one more PUT become known.
func (f *facts) suspecting(decision *Decision) *Decision {
	if decision.Record != nil {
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
		Until: f.Now.Add(max(25*time.Hour, 3*f.Period)), Rule: withoutSnapshot.suggestRule(paths),
	}
	decision := f.recorded(ReasonRecorded, record)
	decision.Unsteady = paths
	return decision
}

// baseline returns the record with the observed body as its baseline.
func (f *facts) baseline(known []difference) Record {
	record := f.Request.baselineOf(f.Record)
	f.stamp(&record)
	record.Recorded, record.Known = f.Now, f.known(known)
	record.Fields = f.learnedAtBaseline(record.Known)
	return record
}

// known returns differences as a record keeps them.
func (f *facts) known(all []difference) (known []Difference) {
	for _, d := range all {
		d.NotApplied = f.Record.LastPut != nil && slices.Contains(f.Record.LastPut.Changes, d.Digest) ||
			slices.Contains(f.Record.Known, Difference{Path: d.Path, Digest: d.Digest, NotApplied: true})
		known = append(known, d.Difference)
	}
	return known
}

func (f *facts) recorded(reason Reason, record Record) *Decision {
	next := f.Input
	next.Record = record
	decision := &Decision{Action: Skip, Reason: reason, After: next.untilDue(0), Record: &record, Learned: record.NewlyLearned(f.Record)}
	if slices.ContainsFunc(f.Record.Fields, onTrial) && slices.ContainsFunc(record.Fields, func(field Field) bool { return field.Misses > 0 }) {
		decision.After = next.untilDue(f.lookAgainAfter())
	}
	if slices.ContainsFunc(record.Known, func(d Difference) bool { return d.NotApplied && !slices.Contains(f.Record.Known, d) }) {
		decision.NotApplied = record.NotApplied()
	}
	return decision
}
