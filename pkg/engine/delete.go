package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/rules"
)

// Removal is what a deletion may know of the object. Request and Period are as in drift.DeletionInput.
type Removal struct {
	// Request, if set, is called only when a GET has found the resource, since building a request reads Secrets. An error ends the step.
	Request func() (*drift.Request, error)
	Period  time.Duration
	Rules   *rules.Set
	// BeforeDelete, if set, is called just before each DELETE. An error keeps it from being sent.
	BeforeDelete func(context.Context) error
}

// Remove takes one step towards the resource being gone. It sends at most one DELETE. The caller must Scrub its error.
func (e *Engine) Remove(ctx context.Context, target Target, removal Removal) Result {
	s, _ := e.begin(target, removal.Rules)
	if queued := s.askLine(ctx, s.lines.Waits); queued != nil {
		return *queued
	}
	return s.noteLine(s.remove(ctx, removal))
}

func (s *step) remove(ctx context.Context, removal Removal) Result {
	for sent := false; ; {
		var request *drift.Request
		if s.reading.Outcome == drift.Found && removal.Request != nil {
			var err error
			if request, err = removal.Request(); err != nil {
				return s.end(ctx, Held, 0, err)
			}
		}
		decision := drift.DecideDeletion(drift.DeletionInput{
			Record: s.result.Record, Observed: s.reading.Observation, Now: s.now(),
			Request: request, Period: removal.Period,
			NoDelete: s.rules.AlwaysExists(), NeedsETag: s.rules.DeleteIfMatch(), Forbidden: s.reading.Forbidden(),
		})
		s.result.Decision = decision

		var ended *Result
		switch action := decision.Action; {
		case action == drift.Read:
			ended = s.read(ctx, arm.Urgent)
		case action == drift.Poll:
			ended = s.pollBeforeDeletion(ctx)
		case action == drift.Delete && !sent:
			ended, sent = s.sendDelete(ctx, *decision.Record, removal.BeforeDelete), true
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
		s.noteFailedOperation()
		s.update(record.DeleteFailed())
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
func (s *step) sendDelete(ctx context.Context, record drift.Record, guard func(context.Context) error) *Result {
	if queued := s.askLine(ctx, s.lines.Take); queued != nil {
		return queued
	}
	if paced := s.admit(ctx, arm.Deletes, arm.Urgent); paced != nil {
		return paced
	}
	if guard != nil {
		if err := guard(ctx); err != nil {
			return new(s.end(ctx, Held, 0, err))
		}
	}
	before := s.result.Record
	s.result.Record = record
	//safeguard:fence-of-a-delete
	if ended := s.fence(ctx, before, gate.Write{Purpose: gate.Deletion, Adopted: before.HasAdopted(true)}); ended != nil {
		return ended
	}
	reply, err := observe.Written(s.Client.Delete(ctx, s.ID, s.APIVersion, s.deleteOptions()))
	answer := drift.DeleteDone
	refused := observe.Failure(s.ID, err, s.rules)
	switch outcome := refused.Outcome; {
	case reply.Operation != "":
		deleting := s.result.Record.Deleting(s.Key, string(reply.Operation), s.now())
		s.update(deleting.Receipted(reply.Receipt.RequestID, reply.Receipt.CorrelationID))
		return new(s.end(ctx, Deleting, s.pollAfter(reply.RetryAfter), nil))
	case reply.Unfinished:
		answer = drift.DeleteAccepted
	case refused.Forbidden():
		return s.afterForbidden(ctx, err)
	case outcome == drift.Missing, s.reading.Outcome == drift.Missing && classOf(err) == arm.PreconditionFailed:
		answer = drift.DeleteMissing
	case outcome == drift.NoGet:
		answer = drift.DeleteDenied
	case err != nil:
		if azure, ok := errors.AsType[*arm.Error](err); ok && azure.Status/100 == 4 {
			s.update(s.result.Record.DeleteFailed())
		}
		s.noteRefusal(err)
		return new(s.end(ctx, WriteRefused, retryAfter(err), s.withCure(err)))
	}
	s.update(s.result.Record.DeleteAnswered(answer))
	s.reading = observe.Reading{}
	return nil
}

// afterForbidden reads the resource, since the 403 of a DELETE is a missing permission unless the GET finds nothing either.
func (s *step) afterForbidden(ctx context.Context, cause error) *Result {
	if paced := s.read(ctx, arm.Immediate); paced != nil {
		return paced
	}
	if s.reading.Outcome != drift.Missing {
		s.noteRefusal(cause)
		return new(s.end(ctx, WriteRefused, retryAfter(cause), cause))
	}
	s.update(s.result.Record.DeleteAnswered(drift.DeleteForbidden))
	return nil
}

// deleteOptions starts from the built-in parameters whatever rules the caller has, since they keep other resources alive.
func (s *step) deleteOptions() arm.DeleteOptions {
	opts := arm.DeleteOptions{Query: rules.Builtin().For(s.ID.Type(), s.APIVersion).DeleteQuery()}
	for name, value := range s.rules.DeleteQuery() {
		maps.DeleteFunc(opts.Query, func(builtin, _ string) bool { return strings.EqualFold(builtin, name) })
		opts.Query[name] = value
	}
	if s.rules.DeleteIfMatch() {
		opts.IfMatch = cmp.Or(s.reading.ETag(), "*") // The header is required even where there is no etag to read.
	}
	return opts
}
