package drift

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/rules"
)

// ReasonUnsure is the reason to let someone else's PUT through where Decide would wait, or cannot tell.
const ReasonUnsure Reason = "Unsure"

// Intercept is Decide for a PUT that someone else is about to send: it answers Read, Skip or Put, and never waits.
// The exception is a PUT that the gate refuses, for which it answers Wait where it cannot skip.
// The sender does the pacing and the retrying, and its body is sent as it is, or as Carry makes it.
func Intercept(in Input) Decision {
	in.Period, in.Record.Retry, in.Adopt, in.hurried = 0, nil, false, true
	if in.bars(gate.Repair) {
		in.endCompletedWrite()
	}
	decision := in.intercept()
	if decision.Write.Purpose == "" {
		decision.Write = in.write()
	}
	return decision
}

// endCompletedWrite keeps a PUT from passing for the completion of an edit that needs none. The sender repeats its PUT
// at every sync, so that would undo every outside change.
func (in *Input) endCompletedWrite() {
	switch record := &in.Record; {
	case in.justWritten() && (in.Request.rules.AlwaysPut() || in.Observed.Outcome == NoGet):
		*record = record.Unfollowed()
	case !record.Void() && in.owesResend() && record.LastPut.Time.Before(record.Unanswered.Time):
		record.Unanswered = nil // The baseline was adopted, so there is no PUT for the unanswered one to overtake.
	}
}

func (in *Input) intercept() Decision {
	witnessed, ok := in.witnessedBaseline()
	if ok && witnessed.Action == Skip {
		in.Record = *witnessed.Record
	}
	unread := *in
	switch unread.Observed = (Observation{}); {
	case unread.refusal() != "", in.AdoptOnly && (in.Observed.Outcome == Unread || in.Observed.Outcome == Missing):
		decision := in.restrained()
		if decision.Action != Read && witnessed.Action == Skip {
			decision.Record = cmp.Or(decision.Record, witnessed.Record)
		}
		return decision
	case in.Request.rules.AlwaysPut(), in.Observed.Outcome == NoGet:
		return in.forward(ReasonAlwaysPut)
	case ok && witnessed.Action != Skip:
		return in.insteadOf(witnessed)
	case !ok && in.recordReason() != "" && !in.justWritten():
		return in.forward(in.recordReason())
	}

	decision, err := Decide(*in)
	switch {
	case err != nil:
		return in.forwardUnsure()
	case decision.Action == Wait:
		return in.insteadOf(decision)
	case decision.Action == Skip && in.FailsCondition:
		in.Record = *cmp.Or(decision.Record, &in.Record)
		return in.forward(ReasonUnsure) // Whether a condition counts is for Azure to say.
	case decision.Action == Skip:
		decision.Record = cmp.Or(decision.Record, witnessed.Record)
	}
	if decision.Reason == ReasonRecorded {
		// A forced or maxAge PUT may be due as soon as there is a baseline. Forward this one, since the sender's next may be a period away.
		if in.Record = *decision.Record; in.dueReason() != "" {
			return in.forward(in.dueReason())
		}
	}
	return decision
}

// restrained is Intercept for a PUT that the gate refuses, unless a GET shows it to be a first creation.
// It skips only a request that Azure is known to have had, and only if there is a settled body to answer the sender with.
func (in *Input) restrained() Decision {
	if in.Observed.Outcome == Unread && !in.Record.At(StageRunning) {
		return Decision{Action: Read} // Decide would not read a type that is always PUT, and so never see that it is missing.
	}
	decision, err := Decide(*in)
	settled := slices.Contains([]Reason{ReasonDrift, ReasonETagMoved, ReasonRulesChanged, ReasonRetest, ReasonMaxAge}, decision.Withheld)
	switch {
	case err != nil:
		return Decision{Action: Wait, Reason: ReasonReadFailed}
	case decision.Action == Poll, decision.Action == Skip && in.Observed.Outcome != Found:
		decision.Action = Wait
	case settled && !in.Request.rules.AlwaysPut() && decision.Write.Purpose == gate.Repair && in.Observed.Outcome == Found:
		decision.Action = Skip
	}
	return decision
}

// forward returns a Put without reading Azure. The paths that it changes are taken from the last body that was seen.
func (in *Input) forward(reason Reason) Decision {
	before := facts{Input: *in}
	in.Observed, in.Record.Retry = Observation{}, nil // Backing off is left to the sender.
	decision := *(&facts{Input: *in}).put(reason, nil)
	decision.Write.Adopted = before.write().Adopted // The gate is asked again before the PUT leaves, and must still know of a 404.
	if in.Record.Void() || decision.Action != Put {
		return decision
	}
	if before.Observed.Outcome == Unread {
		if body, err := in.snapshot(); err == nil {
			before.Observed = Observation{Outcome: Found, Body: body}
		}
	}
	if sent := decision.Record.LastPut; before.Observed.Outcome == Found {
		sent.Changes, sent.Adds = before.toBeEnded()
	}
	return decision
}

// insteadOf turns a decision to wait into a PUT, and keeps what it has learnt.
func (in *Input) insteadOf(decision Decision) Decision {
	if decision.Action == Put {
		return decision
	}
	if decision.Record != nil {
		in.Record = *decision.Record
	}
	switch {
	case in.Observed.Outcome == Missing:
		return in.forward(ReasonNotFound)
	case decision.Reason == ReasonConfirm, decision.Reason == ReasonFailed:
		return in.forward(decision.Reason)
	}
	return in.forwardUnsure()
}

// forwardUnsure is for a read that shows nothing. That is no reason to think that an accepted edit needs completing.
func (in *Input) forwardUnsure() Decision {
	if in.justWritten() && in.bars(gate.Repair) && !in.forced() {
		return Decision{Action: Wait, Reason: ReasonReadFailed, Write: gate.Write{Purpose: gate.Repair, Adopted: true}}
	}
	return in.forward(ReasonUnsure)
}

// witnessedBaseline compares the body that Witnessed saved with the request, which was not available at that time.
func (in *Input) witnessedBaseline() (Decision, bool) {
	if !in.justWritten() || in.Record.Snapshot == "" {
		return Decision{}, false
	}
	body, err := in.snapshot()
	if err != nil {
		return Decision{}, false
	}
	then := facts{Input: *in, first: body}
	then.Observed, then.Now = Observation{Outcome: Found, Body: body}, in.Record.Write.Seen
	decision := then.takeBaseline()
	return *decision, then.err == nil
}

// Settle returns the record with a baseline, if the body is settled and reflects the request's own successful write.
func (r *Request) Settle(record Record, observed Observation, now time.Time) (Record, bool) {
	in := Input{Request: r, Record: record, Observed: observed, Now: now}
	if in.Record.Retry = nil; !in.justWritten() {
		return record, false
	}
	if decision, err := Decide(in); err == nil && decision.Reason == ReasonRecorded {
		return *decision.Record, true
	}
	return record, false
}

// NotAccepted is Failed for someone else's PUT. It sets no time for the next attempt, which is the sender's business.
func (r *Record) NotAccepted(kind FailureKind, now time.Time) Record {
	record := r.Failed(Failure{Kind: kind}, now, 0)
	record.Retry = nil
	return record
}

// MayLand reports whether the write may still be applied.
func (u *Unanswered) MayLand(now time.Time) bool { return now.Sub(u.Time) < landingWindow }

// Spoiled reports whether the body shows provisioningState Failed after a PUT that has no operation left to poll.
// The caller must void the record: by the next PUT the state may be Succeeded again, and a password still be the old one.
func (r *Record) Spoiled(body []byte) bool {
	return r.At(StageSucceeded) && isFailure(ProvisioningState(body))
}

// Rests reports whether the body's provisioningState is one that this resource is known to stay in, and not a failure.
func (r *Record) Rests(set *rules.Set, body []byte) bool {
	return r.restsIn(set, ProvisioningState(body))
}

func (r *Record) restsIn(set *rules.Set, state string) bool {
	return isSuccess(state) || set.Settled(state) || strings.EqualFold(state, r.Resting)
}

// Witnessed saves the first settled body after a write whose baseline cannot be taken yet: the request is not
// available, or nobody has seen its operation succeed. Intercept takes the baseline from that body and not from a later
// one, which could hold anybody's edits.
func (r *Record) Witnessed(key *fingerprint.Key, set *rules.Set, body []byte, now time.Time) (Record, bool) {
	if awaited := r.At(StageRunning) || r.At(StageSucceeded); !awaited || r.Snapshot != "" {
		return *r, false
	}
	if !r.Rests(set, body) {
		return r.StillRunning(now)
	}
	if r.unattended(now) {
		return *r, false
	}
	record, _ := r.StillRunning(now)
	record.Snapshot = key.Snapshot(body)
	return record, record.Snapshot != ""
}
