package drift

import "slices"

// settle skips the PUT, unless there is a reason for one that no GET shows.
// It stores the record only if something in it is out of date, such as a retry or a reported drift.
func (f *facts) settle() *Decision {
	switch {
	case f.Record.Restored && f.hidesValues():
		return f.put(ReasonRestored, nil)
	case f.owesReset():
		return f.repair(f.Record.LastKept.Paths)
	}
	if decision := f.hiddenChange(); decision != nil {
		return decision
	}
	decision, record := f.skip(), f.Record
	stale := record.Restored || record.HandedOver
	if stale && f.ForcePut != "" {
		record.Forced = f.forceDigest() // A value that came with the manifest asks for nothing.
	}
	record.Restored, record.HandedOver, record.Unsure, record.Known = false, false, nil, f.stillKnown()
	stale = stale || !slices.Equal(record.Known, f.Record.Known) || record.Retry != nil || record.Unrepaired()
	if f.newRules() && f.matchesBaseline() {
		record.Hash, record.WholeHash, record.ManagedHash = f.hash(), f.wholeHash(), f.managedHash()
		record.Rules, record.LastDrift = f.Request.rules.Digest(), record.LastDrift.forgiven()
		record.Suspect, record.Unsteady, stale = nil, nil, true
	}
	if f.baselineLacksParts() {
		f.stamp(&record)
		record.Rules, record.Known, stale = f.Request.rules.Digest(), f.known(f.withFixed(f.unmetInWhole())), true
	}
	// A record of 0.2.0 or earlier has no places. The request is known to be the one that was sent, so they can be added.
	if record.Declared == "" || record.Lingering != nil && len(f.lingering()) < len(record.Lingering) {
		f.account(&record)
		record.ManagedHash, stale = f.managedHash(), true
	}
	sign, steadied := f.steadied()
	if record.Sign = sign; !record.hides() || sign == nil && (stale || f.hurried) { // The interception may have taken the baseline from a body alone.
		record.Sign = f.sign(record)
	}
	if fields, ended := f.endedStreaks(); stale || ended || steadied || (record.Sign == nil) != (sign == nil) {
		record.LastDrift = record.LastDrift.ended()
		record.Fields, record.Retry, decision.Record = withoutTrials(fields), nil, &record
		decision.noteUnmet(f.Record)
	}
	return decision
}

// noteUnmet says what is new in the decision's record about values that are not as declared.
func (d *Decision) noteUnmet(earlier Record) {
	d.NotApplied, d.NotShown = d.Record.NewlyNotApplied(earlier), d.Record.NewlyNotShown(earlier)
}
