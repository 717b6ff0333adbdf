package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/arm"
)

// register asks for the provider to be registered, if that is what a PUT failed for. The PUT's own backoff does the waiting.
func (s *syncStep) register(ctx context.Context, cause error) error {
	refused, ok := errors.AsType[*arm.Error](cause)
	if !ok || refused.Code != "MissingSubscriptionRegistration" {
		return cause
	}
	explained := *refused
	explained.Message = fmt.Sprintf("the subscription is being registered for %s, and the PUT will be tried again", s.ID.Provider())
	s.Client.Admit(s.ID, arm.Writes, arm.Immediate)
	if err := s.Client.Register(ctx, s.ID); err != nil {
		explained.Message = fmt.Sprintf("the subscription is not registered for %[1]s: run `az provider register --namespace %[1]s`, since our own attempt failed: %[2]v", s.ID.Provider(), err)
	}
	return &explained
}
