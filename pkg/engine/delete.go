package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// unsureGrace is how long a PUT that got no clear answer is given to land, before a second DELETE settles the matter.
const unsureGrace = 15 * time.Second

// Delete takes one step towards the resource being gone. It knows no request, so the caller must Scrub its error.
func (e *Engine) Delete(ctx context.Context, target Target) Result {
	s, _ := e.begin(target)
	record := s.result.Record
	if !record.Voided().Written {
		return s.end(ctx, Abandoned, 0, nil)
	}

	// A PUT of ours is seen to its end first: a resource that is still being created may deny that it exists.
	if deleting := record.At(drift.StageDeleting); deleting || record.At(drift.StageRunning) {
		if paced := s.admit(ctx, arm.Reads, arm.Urgent); paced != nil {
			return *paced
		}
		progress, err := s.poll(ctx)
		switch {
		case err != nil:
			return s.end(ctx, ReadFailed, retryAfter(err), err)
		case progress.State == arm.Running:
			return s.end(ctx, Deleting, s.pollAfter(progress.RetryAfter), nil)
		case deleting && progress.State == arm.Succeeded:
			return s.end(ctx, Deleted, 0, nil)
		}
		s.update(record.Voided())
		if deleting && progress.State == arm.Failed {
			return s.end(ctx, OperationFailed, progress.Failure.RetryAfter, progress.Failure)
		}
	}

	if paced := s.admit(ctx, arm.Deletes, arm.Urgent); paced != nil {
		return *paced
	}
	reply, err := s.Client.Delete(ctx, s.ID, s.APIVersion)
	switch {
	case outcomeOf(err) == drift.NoGet:
		// Some children, such as settings, cannot be deleted. They go with their parent.
		return s.end(ctx, Abandoned, 0, nil)
	case s.subscriptionMissing(err):
		return s.end(ctx, WriteRefused, 0, err)
	case outcomeOf(err) == drift.Missing, err == nil && reply.Operation == "":
		if left := unsureGrace - s.now().Sub(record.UnsureSince()); left > 0 {
			return s.end(ctx, Deleting, left, nil)
		}
		return s.end(ctx, Deleted, 0, nil)
	case err != nil:
		return s.end(ctx, WriteRefused, retryAfter(err), err)
	}
	s.update(s.result.Record.Deleting(s.Key, string(reply.Operation), s.now()))
	return s.end(ctx, Deleting, s.pollAfter(reply.RetryAfter), nil)
}

// subscriptionMissing is what a credential of the wrong tenant gets. Service Bus has the same code for its own subscriptions.
func (s *step) subscriptionMissing(err error) bool {
	azure, ok := errors.AsType[*arm.Error](err)
	return ok && azure.Code == "SubscriptionNotFound" && !strings.Contains(strings.ToLower(s.ID.Type()), "/subscriptions")
}
