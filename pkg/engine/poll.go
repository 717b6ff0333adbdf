package engine

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/putless/putless/pkg/arm"
)

const (
	// minPollInterval applies even if Retry-After is shorter, since polls spend the whole subscription's quota.
	minPollInterval = time.Second
	// giveUpForbidden ends the polling of an operation that we may not read, as when a role covers the resource alone.
	giveUpForbidden = 3 * time.Second
	// giveUpUnreadable ends the polling of an operation whose status keeps failing to load.
	giveUpUnreadable = 30 * time.Minute
	// giveUpRunning is as long as ARM promises to remember an operation.
	giveUpRunning = 24 * time.Hour
)

// forbidden is the state of an operation that the credential may not poll.
const forbidden arm.State = "Forbidden"

// poll reads the status of the record's operation. One that we give up on is reported as lost.
func (s *step) poll(ctx context.Context) (arm.Progress, error) {
	lost := arm.Progress{State: arm.Lost}
	operation, opened := s.result.Record.Operation(s.Key)
	if !opened {
		return lost, nil
	}
	progress, err := s.Client.Poll(ctx, arm.Operation(operation))
	azure, _ := errors.AsType[*arm.Error](err)
	switch age := s.now().Sub(s.result.Record.Write.Since).Abs(); {
	case azure != nil && azure.Status == http.StatusForbidden && age < giveUpForbidden:
		return arm.Progress{State: arm.Running}, nil
	case azure != nil && azure.Status == http.StatusForbidden:
		return arm.Progress{State: forbidden}, nil
	case err != nil && age > giveUpUnreadable && classOf(err) != arm.Throttled && ctx.Err() == nil,
		err == nil && progress.State == arm.Running && age > giveUpRunning:
		return lost, nil
	}
	return progress, err
}

// pollAfter follows Azure's advice. Without any, it polls less often as an operation drags on.
func (s *step) pollAfter(advice time.Duration) time.Duration {
	if advice > 0 {
		return max(advice, minPollInterval)
	}
	return min(max(s.now().Sub(s.result.Record.Write.Since)/4, minPollInterval), time.Minute)
}
