package drift

import (
	"cmp"
	"time"

	"github.com/putless/putless/pkg/ownership"
)

// check returns nil if its situation does not apply. It changes nothing that a later check reads.
type check[F any] struct {
	name   string
	decide func(*F) *Decision
}

// checks is the policy: the first that applies decides. docs/internals/architecture.md has the same rows in the same order.
var checks = []check[facts]{
	{"operation running", operationRunning},
	{"not ours", notOurs},
	{"backing off", backingOff},
	{"always PUT", alwaysPut},
	{"not read", notRead},
	{"read failed", readFailed},
	{"missing", missing},
	{"failed", failedState},
	{"busy", busy},
	{"just written", justWritten},
	{"written after all", writtenAfterAll},
	{"nothing to modify", nothingToModify},
	{"adoption", adoption},
	{"no baseline", noBaseline},
	{"PUT due", putDue},
	{"modified", modified},
	{"unsteady", unsteady},
	{"new second read", newSecondRead},
	{"unchanged", unchanged},
	{"rules changed", rulesChanged},
	{"kept", kept},
	{"late repair", lateRepair},
	{"learned", learned},
	{"drift", drifted},
}

// Decide says what to do next. It fails only if the observed body cannot be read.
func Decide(in Input) (Decision, error) {
	if in.MaxAge > 0 {
		in.MaxAge = max(in.MaxAge, time.Second)
	}
	if in.Observed.Outcome == Found && len(in.Observed.Parts) == 0 && in.AtRest() && in.Request.memo.recalls(in.Record, in.Observed.Body) && !in.etagHasMoved() {
		return *in.skip(), nil
	}
	f := gather(in)
	if in.AsksOwnership {
		f.decideOwnership()
	}
	decision := first(checks, f)
	f.name(decision)
	switch {
	case f.err != nil:
		return Decision{}, f.err
	case f.amended && decision.Action != Read && decision.Action != Poll:
		decision.Record = cmp.Or(decision.Record, &f.Record)
	case decision.Reason == ReasonUnchanged && decision.Record == nil && f.matchesBaseline() && !f.awaitsQuietSync():
		f.Request.memo.note(in.Record, in.Observed.Body)
	}
	if decision.Owned = f.Record.Owned; decision.Record != nil {
		decision.Owned = decision.Record.Owned
	} else if decision.Owned == (ownership.State{Reason: ownership.Creating}) && !in.Record.Owned.MayWrite() {
		decision.Owned = ownership.State{} // No PUT is about to go, so whatever appears is someone else's.
	}
	return *decision, nil
}

// first relies on the last check, which always applies.
func first[F any](list []check[F], f *F) (decision *Decision) {
	for i := 0; decision == nil; i++ {
		decision = list[i].decide(f)
	}
	return decision
}

// AtRest reports whether nothing but a GET could show a reason to PUT.
func (in *Input) AtRest() bool {
	record := &in.Record
	return in.Request.Vouched(*record) && record.Write == nil && record.Retry == nil && record.BusySince.IsZero() &&
		in.dueReason() == "" && !in.owesResend() && !in.owesReset() && !record.Restored && !record.HandedOver && (record.Owned.Owns() || !in.AsksOwnership)
}

func wait(reason Reason, after time.Duration) *Decision {
	return &Decision{Action: Wait, Reason: reason, After: after}
}

func (in *Input) skip() *Decision {
	return &Decision{Action: Skip, Reason: ReasonUnchanged, After: in.untilDue(0), Owned: in.Record.Owned}
}
