package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/state"
)

// syncStep is a step towards a goal.
type syncStep struct {
	*step
	goal Goal
	// earlier is the first read, if the decision has asked for a second.
	earlier drift.Observation
	// urgency is that of the next read.
	urgency arm.Urgency
	// shown is what a list has shown of the resource. It is kept until it has been compared with a GET.
	shown *shown
	// listBroken says that the list which was to answer has failed.
	listBroken bool
}

// Sync takes one step towards the goal. It sends at most one PUT.
func (e *Engine) Sync(ctx context.Context, target Target, goal Goal) Result {
	begun, loaded := e.begin(target, goal.Request.Rules())
	s := &syncStep{step: begun, goal: goal}
	return s.noteLine(s.scheduled(s.sync(ctx, loaded)))
}

func (s *syncStep) sync(ctx context.Context, loaded state.Loaded) Result {
	if loaded.Behind {
		record, err := s.Store.Commit(ctx, s.Holder, loaded.Record)
		if err != nil {
			return s.end(ctx, StoreFailed, 0, err)
		}
		s.result.Record = record
	}
	input := s.input()
	if ended := s.takeTurn(ctx, input.AtRest()); ended != nil {
		return *ended
	}
	if s.goal.Occasion != Prompted {
		if ended := s.askLine(ctx, s.lines.Waits); ended != nil {
			return *ended
		}
	}
	if ended := s.lookInList(ctx); ended != nil {
		return *ended
	}
	return s.scrubbed(s.run(ctx))
}

// takeTurn sets the step's urgency, and ends the step if it has to wait for its slot or for quota.
func (s *syncStep) takeTurn(ctx context.Context, atRest bool) *Result {
	s.urgency, s.result.Routine = arm.Urgent, atRest && s.goal.Occasion != Prompted
	if s.result.Routine && s.goal.Occasion == Startup && s.goal.Period > 0 {
		return new(s.end(ctx, Postponed, s.untilFirstSync(), nil))
	}
	// If an earlier step is queued for write quota, do not read again before its turn, unless the write has become more urgent.
	queued, wait := s.Client.Queued(s.ID, arm.Writes)
	edited := queued < arm.Urgent && !atRest
	switch {
	case wait > 0 && s.goal.Occasion != Prompted && !edited:
		return new(s.end(ctx, Paced, wait, nil))
	case s.result.Routine && s.goal.Occasion == Hinted:
		s.urgency = max(queued, arm.Repair)
	case s.result.Routine:
		s.urgency = queued
	}
	return nil
}

// Watch reads a resource and says what Sync would do. It writes nothing, anywhere.
// The phase is Settled if the resource is, whether or not it would be PUT.
func (e *Engine) Watch(ctx context.Context, target Target, goal Goal) Result {
	begun, _ := e.begin(target, goal.Request.Rules())
	goal.NeedsBody = true
	s := &syncStep{step: begun, goal: goal}
	return s.scheduled(s.watch(ctx))
}

func (s *syncStep) watch(ctx context.Context) Result {
	if ended := s.takeTurn(ctx, true); ended != nil {
		return *ended
	}
	if ended := s.readWhole(ctx); ended != nil {
		return *ended
	}
	decision, err := drift.Preview(s.input())
	if s.result.Decision = decision; err == nil {
		s.result.Forecast, err = drift.Forecast(s.input())
		s.noteLeftOut()
	}
	switch {
	case err != nil:
		return s.end(ctx, ReadFailed, 0, err)
	case decision.Reason == drift.ReasonReadFailed:
		return s.scrubbed(s.readFailed(ctx))
	case decision.Reason == drift.ReasonFailed:
		return s.end(ctx, OperationFailed, 0, errStateFailed)
	case decision.Action == drift.Wait, s.reading.Outcome == drift.Missing:
		return s.end(ctx, Waiting, 0, nil)
	}
	return s.end(ctx, Settled, 0, nil)
}

var errStateFailed = errors.New("the resource's provisioningState is Failed or Canceled")

// Input returns what a sync decides on, so that a preview can decide on the same.
func (g *Goal) Input(record drift.Record, observed drift.Observation, now time.Time) drift.Input {
	return drift.Input{
		Request: g.Request, Record: record, Observed: observed, Now: now,
		Period: g.Period, MaxAge: g.MaxAge, ForcePut: g.ForcePut, AsksOwnership: true, Adopt: g.Adopt, Learn: true,
		Restraints: g.Restraints, Standing: g.Standing,
	}
}

func (s *syncStep) input() drift.Input {
	in := s.goal.Input(s.result.Record, s.reading.Observation, s.now())
	in.Learn, in.Earlier = !s.NoLearning, s.earlier
	return in
}

// run carries out decisions until one has to wait for something.
func (s *syncStep) run(ctx context.Context) Result {
	for {
		decision, err := drift.Decide(s.input())
		if err != nil {
			return s.end(ctx, ReadFailed, 0, err)
		}
		s.result.Decision = decision

		var ended *Result
		switch decision.Action {
		case drift.Read:
			if s.reading.Outcome == drift.Found {
				s.earlier, s.urgency = s.reading.Observation, arm.Immediate
			}
			ended = s.readWhole(ctx)
			// A type with no GET is written unseen, so one stray 405 must not pass for that.
			record := &s.result.Record
			//safeguard:no-get-is-confirmed-for-what-was-found
			mayKeep := record.Owned.Found() && record.Void()
			//safeguard:no-get-is-confirmed
			if ended == nil && s.reading.Outcome == drift.NoGet && (!record.Owned.Owns() || mayKeep) {
				s.urgency = arm.Immediate
				ended = s.readWhole(ctx)
			}
		case drift.Poll:
			ended = s.pollPut(ctx)
		case drift.Put:
			ended = s.put(ctx, decision)
		case drift.Wait, drift.Skip:
			return s.conclude(ctx, decision)
		}
		if ended != nil {
			return *ended
		}
	}
}

func (s *syncStep) conclude(ctx context.Context, decision drift.Decision) Result {
	if decision.Reason == drift.ReasonFailed && decision.Record != nil && s.result.Record.At(drift.StageSucceeded) {
		s.noteFailedOperation() // Only its provisioningState has told of it.
	}
	if decision.Record != nil {
		s.update(*decision.Record)
	}
	s.result.Record.Owned = decision.Owned
	s.traceSecrets()
	s.noteLeftOut()
	s.Metrics.Learned(s.ID.Type(), len(decision.Learned))
	s.noteFindings(decision)
	if decision.NotApplied {
		s.Metrics.NotApplied(s.ID.Type())
	}
	switch {
	case decision.Reason == drift.ReasonReadFailed:
		if !s.result.Record.Bound() {
			s.reading.Err = s.register(ctx, s.reading.Err, gate.Write{Purpose: gate.Creation}) // Some providers refuse even the GET that comes before a creation.
		}
		return s.readFailed(ctx)
	case decision.Reason == drift.ReasonFailed:
		return s.end(ctx, OperationFailed, decision.After, errStateFailed)
	case decision.Withheld != "":
		unsettled := []drift.Reason{drift.ReasonNotFound, drift.ReasonFailed, drift.ReasonStuck}
		if decision.Reason == drift.ReasonNotAdopted || decision.Reason == drift.ReasonAlreadyExists || s.reading.Err != nil || slices.Contains(unsettled, decision.Withheld) {
			return s.end(ctx, Waiting, s.goal.Period, nil)
		}
	case decision.Reason == drift.ReasonUnchanged, decision.Reason == drift.ReasonKept:
		s.Metrics.PutSaved(s.ID.Type())
	case decision.Action == drift.Wait && decision.Reason != drift.ReasonNotDue:
		return s.end(ctx, Waiting, decision.After, nil)
	}
	return s.end(ctx, Settled, decision.After, nil)
}

// traceSecrets covers the secrets that Azure has without a PUT, as after an adoption or an upgrade. It makes no record where there is none.
func (s *syncStep) traceSecrets() {
	if record := s.result.Record; record.Bound() && (record.Sequence != 0 || s.unsaved) {
		if traced, changed := s.goal.Request.Trace(record); changed {
			s.update(traced)
		}
	}
}

func (s *syncStep) noteLeftOut() {
	in := s.input()
	if s.result.Keeps = in.Keeps(); in.Record.LastPut == nil {
		s.result.LeftOut, s.result.NotCarried = in.LeftOut()
	}
}

// noteFindings counts what a decision is the first to find, and keeps its report for the result, since later decisions may follow.
func (s *syncStep) noteFindings(decision drift.Decision) {
	if decision.Kept != nil {
		s.result.Kept = decision.Kept
		s.Metrics.UndeclaredChanged(s.ID.Type())
	}
	if decision.Deleted {
		s.Metrics.DeletedOutside(s.ID.Type())
	}
}

// readWhole returns nil if the step goes on. Only the first GET waits for quota, or the step might never get through them all.
func (s *syncStep) readWhole(ctx context.Context) *Result {
	if ended := s.read(ctx, s.urgency); ended != nil {
		return ended
	}
	s.checkList(ctx)
	s.reading = s.reading.WithParts(s.ID, s.goal.Request.Rules(), func(second observe.Second) observe.Reading {
		s.Client.Admit(second.ID, arm.Reads, arm.Immediate)
		return second.Get(ctx, s.Client, s.APIVersion)
	})
	return nil
}

// put returns nil if the step goes on.
func (s *syncStep) put(ctx context.Context, decision drift.Decision) *Result {
	if s.result.Sent != nil {
		s.result.Decision = drift.Decision{Action: drift.Wait, Reason: drift.ReasonProvisioning}
		return new(s.end(ctx, Waiting, time.Second, nil))
	}
	if queued := s.askLine(ctx, s.lines.Take); queued != nil {
		return queued
	}
	if paced := s.admit(ctx, arm.Writes, s.urgencyOf(decision.Reason)); paced != nil {
		return paced
	}
	if err := s.askGate(ctx, decision.Write, false); err != nil {
		return new(s.end(ctx, Held, 0, err))
	}
	if s.BeforePut != nil {
		if err := s.BeforePut(ctx, *decision.Record); err != nil {
			return new(s.end(ctx, Held, 0, err))
		}
	}
	s.noteLeftOut()
	before := s.result.Record
	traced, _ := s.goal.Request.Trace(before)
	s.result.Record = *decision.Record
	s.result.Record.Secrets, s.result.Record.SecretsLost = traced.Secrets, traced.SecretsLost
	//safeguard:tombstone
	if ended := s.fence(ctx, before, decision.Write); ended != nil {
		return ended
	}
	tombstone := s.result.Record
	s.result.Sent = &decision

	var when arm.Precondition
	//safeguard:condition-of-a-put
	if decision.Conditional {
		when = arm.Precondition{IfMatch: s.reading.ETag(), IfAbsent: s.reading.Outcome == drift.Missing}
	}
	s.Metrics.PutSent(s.ID.Type(), string(decision.Reason))
	// A shutdown waits for the reply: without it, the outcome is unknown and the PUT must be repeated.
	reply, err := s.write(context.WithoutCancel(ctx), decision.Body, when)
	if decision.Reason == drift.ReasonNotFound && classOf(err) == arm.PreconditionFailed {
		decision.Drift, decision.Deleted = nil, false // The resource is there, so the 404 may have been stale.
	}
	if found := decision.Drift; found != nil {
		s.Metrics.DriftFound(s.ID.Type(), len(found.Futile(found.Time)) > 0)
	}
	if s.noteFindings(decision); err != nil {
		failure, cause := s.refusal(err)
		s.update(tombstone.FailedAfter(before, failure, s.now(), s.goal.Period))
		if next, undecided := drift.Decide(s.input()); undecided == nil && (next.Reason == drift.ReasonRecorded || next.Reason == drift.ReasonAlreadyExists) {
			return nil // The refusal shows that an earlier PUT was applied, or that a soft-deleted resource has the name.
		}
		s.noteRefusal(err)
		return new(s.retryLater(ctx, WriteRefused, s.register(ctx, cause, decision.Write)))
	}
	if reply.Unfinished && reply.Operation == "" {
		reply.Body = nil
	}
	s.earlier = drift.Observation{}
	s.urgency = arm.Immediate // The sooner the baseline is read, the less likely it is to include someone else's edit.

	accepted := s.goal.Request.Accepted(tombstone, reply.Body, string(reply.Operation), s.now())
	s.update(accepted.Receipted(reply.Receipt.RequestID, reply.Receipt.CorrelationID))
	if reply.Operation != "" {
		s.result.Decision = drift.Decision{Action: drift.Poll, Reason: drift.ReasonProvisioning}
		return new(s.end(ctx, Waiting, s.pollAfter(reply.RetryAfter), nil))
	}
	if s.reading.Outcome != drift.NoGet {
		s.reading = observe.Reading{}
	}
	return nil
}

func (s *syncStep) urgencyOf(reason drift.Reason) arm.Urgency {
	switch {
	case reason == drift.ReasonAlwaysPut, reason == drift.ReasonMaxAge, reason == drift.ReasonRulesChanged, reason == drift.ReasonRetest:
		return arm.Routine // Nothing is known to be wrong.
	case s.result.Routine:
		return arm.Repair
	}
	return arm.Urgent
}

// pollPut returns nil if the step goes on.
func (s *syncStep) pollPut(ctx context.Context) *Result {
	if paced := s.admit(ctx, arm.Reads, arm.Urgent); paced != nil {
		return paced
	}
	s.urgency = arm.Immediate
	progress, err := s.poll(ctx)
	switch {
	case err != nil:
		return new(s.end(ctx, ReadFailed, retryAfter(err), s.ofEarlierRequest(err)))
	case progress.State == arm.Running:
		if record, changed := s.result.Record.StillRunning(s.now()); changed {
			s.update(record)
		}
		return new(s.end(ctx, Waiting, s.pollAfter(progress.RetryAfter), nil))
	case progress.State == arm.Succeeded:
		s.update(s.result.Record.Succeeded(s.now()))
		return nil
	case progress.State == arm.Failed:
		cause := s.ofEarlierRequest(s.withCure(progress.Failure))
		s.noteFailedOperation()
		s.update(s.result.Record.Failed(s.failureOfOperation(progress.Failure), s.now(), s.goal.Period))
		return new(s.retryLater(ctx, OperationFailed, cause))
	case progress.State == forbidden:
		s.update(s.result.Record.Unwatched(s.now()))
		return nil
	}
	if s.update(s.result.Record.Lost(s.now(), s.goal.Period)); s.result.Record.At(drift.StageSucceeded) {
		return nil
	}
	s.result.Decision = drift.Decision{Action: drift.Wait, Reason: drift.ReasonProvisioning}
	return new(s.retryLater(ctx, Waiting, nil))
}

// retryLater ends a step whose record says when the failed write is to be repeated.
func (s *syncStep) retryLater(ctx context.Context, phase Phase, cause error) Result {
	after := s.result.Record.Retry.NotBefore.Sub(s.now())
	if !s.goal.Request.WasSent(s.result.Record) {
		after = time.Second // The request has changed since, so this failure does not delay it.
	}
	return s.end(ctx, phase, after, cause)
}

// ofEarlierRequest withholds the text of an error about a request whose secrets we no longer know.
func (s *syncStep) ofEarlierRequest(err error) error {
	if s.goal.Request.WasSent(s.result.Record) {
		return err
	}
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		withheld := *azure
		withheld.Lasting = false // The new request may well be the cure.
		withheld.Message = "Azure's message is hidden, because it is about an earlier version of the request and may quote that version's secrets"
		return &withheld
	}
	return err
}

func (s *syncStep) scrubbed(result Result) Result {
	_, isCallers := errors.AsType[drift.ModifyError](result.Err)
	if result.Err != nil && result.Phase != StoreFailed && result.Phase != Held && !isCallers {
		live := result.Live
		if live == nil {
			live, _ = s.Key.OpenSnapshot(result.Record.Snapshot) // The baseline, if any, stands in for a body that was not read.
		}
		result.Err = Scrub(result.Err, s.goal.Request, result.Record, live)
	}
	return result
}
