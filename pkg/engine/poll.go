package engine

import (
	"context"
	"time"

	"github.com/putless/putless/pkg/arm"
)

const (
	// giveUpUnreadable ends the polling of an operation whose status we cannot read, as when a role covers the resource alone.
	giveUpUnreadable = 30 * time.Minute
	// giveUpRunning is as long as ARM promises to remember an operation.
	giveUpRunning = 24 * time.Hour
)

// poll asks after the operation in the record. One that is given up on is reported as lost.
func (s *step) poll(ctx context.Context) (arm.Progress, error) {
	lost := arm.Progress{State: arm.Lost}
	operation, opened := s.result.Record.Operation(s.Key)
	if !opened {
		return lost, nil
	}
	progress, err := s.Client.Poll(ctx, arm.Operation(operation))
	switch age := s.now().Sub(s.result.Record.Write.Since); {
	case err != nil && age > giveUpUnreadable && classOf(err) != arm.Throttled && ctx.Err() == nil,
		err == nil && progress.State == arm.Running && age > giveUpRunning:
		return lost, nil
	}
	return progress, err
}

// pollAfter follows Azure's advice. Without any, it polls less often as an operation drags on.
func (s *step) pollAfter(advice time.Duration) time.Duration {
	if advice > 0 {
		return advice
	}
	return min(max(s.now().Sub(s.result.Record.Write.Since)/4, time.Second), time.Minute)
}
