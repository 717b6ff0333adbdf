package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/internal/turns"
)

// parent is not ok for a resource that is no child. The members of a resource group would only hold each other up.
func (s *step) parent() (parent turns.Parent, ok bool) {
	if strings.Count(s.ID.Type(), "/") < 2 {
		return turns.Parent{}, false
	}
	return turns.Parent{Client: s.Client, Key: s.ID.Parent().Key()}, true
}

// askLine returns nil if the step goes on, and otherwise ends it for as long as a sibling is written.
func (s *step) askLine(ctx context.Context, ask func(turns.Parent, string, time.Time) time.Duration) *Result {
	if wait := s.waitInLine(ask); wait > 0 {
		return new(s.end(ctx, Paced, wait, nil))
	}
	return nil
}

func (s *step) waitInLine(ask func(turns.Parent, string, time.Time) time.Duration) (wait time.Duration) {
	if parent, ok := s.parent(); ok {
		wait = ask(parent, s.Holder.Owner(), s.now())
	}
	s.result.Queued = wait > 0
	return wait
}

// noteLine tells the siblings how a step has ended.
func (s *step) noteLine(result Result) Result {
	parent, ok := s.parent()
	if !ok || result.Queued {
		return result
	}
	refusal, _ := errors.AsType[*arm.Error](result.Err)
	provisioning := result.Phase == Waiting && result.Decision.Reason == drift.ReasonProvisioning && result.Record.At(drift.StageSucceeded)
	switch child := s.Holder.Owner(); {
	case result.FailedWrite != nil && refusal != nil && refusal.Busy:
		s.lines.Refused(parent, child, s.now())
	case result.Record.At(drift.StageRunning), result.Record.At(drift.StageDeleting), provisioning:
		s.lines.Running(parent, child, s.now(), result.After)
	default:
		s.lines.Leave(parent, child, s.now())
	}
	return result
}
