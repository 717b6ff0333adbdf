package engine

import (
	"context"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/azure/observe"
)

// Removal is what a deletion may know of the object. Its fields are those of drift.DeletionInput.
type Removal struct {
	Request *drift.Request
	Period  time.Duration

	trustPresumed bool
}

// Delete is Remove with an empty Removal. It assumes that a resource is ours if the PUT that created it got no answer.
func (e *Engine) Delete(ctx context.Context, target Target) Result {
	return e.Remove(ctx, target, Removal{trustPresumed: true})
}

// Remove takes one step towards the resource being gone. It sends at most one DELETE. The caller must Scrub its error.
func (e *Engine) Remove(ctx context.Context, target Target, removal Removal) Result {
	s, _ := e.begin(target)
	for sent := false; ; {
		decision := drift.DecideDeletion(drift.DeletionInput{
			Record: s.result.Record, Observed: s.reading.Observation, Now: s.now(),
			Request: removal.Request, TrustPresumed: removal.trustPresumed, Period: removal.Period,
		})
		s.result.Decision = decision

		var ended *Result
		switch action := decision.Action; {
		case action == drift.Read:
			ended = s.read(ctx, arm.Urgent)
		case action == drift.Poll:
			ended = s.pollBeforeDeletion(ctx)
		case action == drift.Delete && !sent:
			ended, sent = s.sendDelete(ctx, *decision.Record), true
		case action == drift.Delete:
			return s.end(ctx, Deleting, minPollInterval, nil)
		default:
			return s.concludeDeletion(ctx, decision)
		}
		if ended != nil {
			return *ended
		}
	}
}

func (s *step) concludeDeletion(ctx context.Context, decision drift.Decision) Result {
	if decision.Action == drift.Release {
		s.unsaved = false // The record goes with its object.
	} else if decision.Record != nil {
		s.update(*decision.Record)
	}
	switch {
	case decision.Reason == drift.ReasonDeleted:
		return s.end(ctx, Deleted, 0, nil)
	case decision.Action == drift.Release:
		return s.end(ctx, Abandoned, 0, nil)
	case decision.Reason == drift.ReasonReadFailed:
		return s.readFailed(ctx)
	}
	return s.end(ctx, Deleting, decision.After, nil)
}

// pollBeforeDeletion follows the operation of a PUT or of a DELETE. It returns nil if the step goes on.
func (s *step) pollBeforeDeletion(ctx context.Context) *Result {
	if paced := s.admit(ctx, arm.Reads, arm.Urgent); paced != nil {
		return paced
	}
	record := s.result.Record
	progress, err := s.poll(ctx)
	switch deleting := record.At(drift.StageDeleting); {
	case err != nil:
		return new(s.end(ctx, ReadFailed, retryAfter(err), err))
	case progress.State == arm.Running:
		return new(s.end(ctx, Deleting, s.pollAfter(progress.RetryAfter), nil))
	case deleting && progress.State == arm.Failed:
		s.update(record.Voided())
		return new(s.end(ctx, OperationFailed, progress.Failure.RetryAfter, progress.Failure))
	case deleting && progress.State == arm.Succeeded:
		s.update(record.DeleteAnswered(drift.DeleteDone))
	case deleting:
		s.update(record.DeleteAnswered(drift.DeleteAccepted))
	case progress.State == arm.Succeeded, progress.State == arm.Failed:
		s.update(record.Voided())
	default:
		s.update(record.Unwatched(s.now()))
	}
	return nil
}

// sendDelete returns nil if the step goes on.
func (s *step) sendDelete(ctx context.Context, record drift.Record) *Result {
	if paced := s.admit(ctx, arm.Deletes, arm.Urgent); paced != nil {
		return paced
	}
	if ended := s.fence(ctx, record); ended != nil {
		return ended
	}
	reply, err := observe.Written(s.Client.Delete(ctx, s.ID, s.APIVersion))
	answer := drift.DeleteDone
	switch outcome := observe.Failure(s.ID, err).Outcome; {
	case reply.Operation != "":
		s.update(s.result.Record.Deleting(s.Key, string(reply.Operation), s.now()))
		return new(s.end(ctx, Deleting, s.pollAfter(reply.RetryAfter), nil))
	case reply.Unfinished:
		answer = drift.DeleteAccepted
	case outcome == drift.Missing:
		answer = drift.DeleteMissing
	case outcome == drift.NoGet:
		answer = drift.DeleteDenied
	case err != nil:
		return new(s.end(ctx, WriteRefused, retryAfter(err), err))
	}
	s.update(s.result.Record.DeleteAnswered(answer))
	s.reading = observe.Reading{}
	return nil
}
