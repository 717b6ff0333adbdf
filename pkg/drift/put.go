package drift

import (
	"cmp"
	"slices"

	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/ownership"
)

// maxRaces is how many failed preconditions in a row suggest that a provider's etags are of no use.
const maxRaces = 5

// put prepares a PUT, unless the last one failed too short a time ago.
func (f *facts) put(reason Reason, paths []string) *Decision {
	if waiting := cmp.Or(f.withheld(reason, paths), f.backoffLeft()); waiting != nil {
		return waiting
	}
	if f.missesCarried() {
		return wait(ReasonReadFailed, 0)
	}
	mask, tombstone := f.Request.mask(), f.tombstone(reason, paths)
	decision := &Decision{Action: Put, Reason: reason, Paths: paths, Record: &tombstone, Body: f.Request.desired.Body, Write: f.write()}
	// With values to carry, the condition is never given up: a blind PUT could destroy them.
	//safeguard:condition-is-never-given-up
	decision.Conditional = mask.Preserves() || f.Keeps() || f.Request.modifies()
	if f.Observed.Outcome != Found {
		// Someone else may create the resource between the GET and the PUT.
		//safeguard:create-only-if-absent
		creates := f.sight() == ownership.Missing && f.Record.Owned.Reason == ownership.Creating
		decision.Conditional = decision.Conditional || creates
		return decision
	}
	decision.Conditional = decision.Conditional || tombstone.retry().Races < maxRaces
	decision.Body = f.carried()
	tombstone.Overwritten = f.overwritten(reason, decision.Body)
	if !f.Keeps() {
		tombstone.LastKept = tombstone.LastKept.ended()
	} else if report := f.keptBeside(); report != nil {
		tombstone.LastKept, decision.Kept = report, report
	}
	if !f.hurried {
		decision.Body, _ = f.Request.asUpdate(decision.Body, f.Observed.Body)
	}
	return decision
}

// tombstone is the record to store before a PUT leaves. Without it, a request that is changed, sent and changed back
// around a crash would be skipped for ever.
func (f *facts) tombstone(reason Reason, paths []string) Record {
	record, request := f.Record.Voided(), f.Request
	record.ID, record.APIVersion = request.desired.ID, request.desired.APIVersion
	record.Write, record.Restored, record.Unsure = &Write{Stage: StageSent, Since: f.Now}, false, nil
	if f.Record.Restored && f.purposeOfRequest() == gate.Unknown {
		record.LastAccepted = ""
	}
	record.Readable, record.Declared = record.Readable || f.Observed.Outcome == Found, f.declaredOnceSent()
	switch {
	case f.Observed.Outcome != Missing:
	case f.Record.At(StageSucceeded) && record.Unanswered == nil:
		record.Unanswered = &Unanswered{Time: f.Now, Request: request.digest} // What the last PUT made may not show yet.
	case !f.Record.At(StageSucceeded) && f.Now.Sub(f.Record.UnsureSince()) >= landingWindow:
		record.Unanswered = nil // That PUT never landed.
	}
	if f.ForcePut != "" {
		record.Forced = f.forceDigest()
	}
	if record.LastDrift = record.LastDrift.ended(); reason == ReasonRequestChanged {
		record.LastDrift = record.LastDrift.forgiven()
	}
	switch {
	//safeguard:new-request-starts-afresh
	case !request.Vouched(f.Record) && !request.WasSent(f.Record):
		record.Fields = nil
	case !f.retrying() || reason == ReasonNotFound:
		record.Fields = withoutTrials(record.Fields)
	}

	sent := &Sent{Time: f.Now, Reason: reason, Paths: firstPaths(paths), Request: request.digest, Purpose: f.write().Purpose}
	if record.LastPut = sent; f.resendIsHarmless {
		sent.Purpose = gate.Repair // Only this attempt is known to undo nothing.
	}
	if !f.retrying() {
		record.Retry = nil
	} else if reason == f.Record.LastPut.Reason {
		sent.Paths, sent.Names = f.Record.LastPut.Paths, f.Record.LastPut.Names
	}
	switch {
	case f.retrying() && f.Record.Void():
		sent.Changes, sent.Adds = f.Record.LastPut.Changes, f.Record.LastPut.Adds
		if f.Observed.Outcome == Found && f.owesResend() {
			// An earlier request may have landed since the first attempt.
			sent.Changes = slices.Concat(sent.Changes, digestsOf(request.remnants(f.Record, f.wholeOrFirst())))
			slices.Sort(sent.Changes)
			sent.Changes = slices.Compact(sent.Changes)
		}
	case f.Observed.Outcome == Found:
		sent.Changes, sent.Adds = f.toBeEnded()
	case f.Observed.Outcome != Missing && f.Record.Declared != "":
		//safeguard:remnants-of-an-unread-resource
		sent.Changes = []string{anyRemnant}
	}
	return record
}

// toBeEnded sorts the differences that a PUT should end into changed values and new ones.
// If the request has not changed, a missing value was removed by someone else, and so counts as changed.
func (f *facts) toBeEnded() (changes, adds []string) {
	for _, d := range f.unexplained() {
		switch {
		case d.withheld:
		case d.absent && !f.Request.Vouched(f.Record):
			adds = append(adds, d.Digest)
		default:
			changes = append(changes, d.Digest)
		}
	}
	if f.Record.Declared != "" || f.AsksOwnership && !f.Record.Owned.Written {
		changes = append(changes, digestsOf(f.Request.remnants(f.Record, f.wholeOrFirst()))...)
	}
	return changes, adds
}

// repair PUTs at most once a period, so that a fight with another writer stays cheap.
func (f *facts) repair(paths []string) *Decision {
	if withheld := f.withheld(ReasonDrift, paths); withheld != nil {
		return withheld
	}
	if f.retrying() {
		return f.putOnTrial(ReasonDrift, paths)
	}
	if left := f.untilRepair(); left > 0 && f.allMoves(func(field Field) bool { return field.Misses > 0 }) {
		return wait(ReasonNotDue, f.untilDue(left)) // The last repair did not put these back, so nothing is known to be wrong.
	} else if left > 0 {
		return &Decision{Action: Wait, Reason: ReasonDrift, Paths: paths, After: left, Evidence: f.evidence(paths)}
	}
	decision := f.putOnTrial(ReasonDrift, paths)
	if decision.Action != Put {
		return decision
	}
	decision.Drift, decision.Evidence = f.nextDrift(firstPaths(paths)), f.evidence(paths)
	decision.Drift.By, decision.Record.LastDrift = decision.Evidence.By, decision.Drift
	return decision
}

// backoffLeft returns nil if the request may be sent now.
func (in *Input) backoffLeft() *Decision {
	if left := in.Record.retry().NotBefore.Sub(in.Now); left > 0 && in.retrying() && !in.recoveryIsNext() {
		return wait(ReasonBackingOff, left)
	}
	return nil
}

// backOff gives up on a write that Azure accepted and that did not work out, so that the next comes later each time.
func (in *Input) backOff(reason Reason) *Decision {
	record := in.Record.Failed(Failure{Kind: FailedLater}, in.Now, in.Period)
	return &Decision{Action: Wait, Reason: reason, After: record.Retry.NotBefore.Sub(in.Now), Record: &record}
}
