package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/gate"
)

// register asks for the provider to be registered, if that is what a request failed for and the gate allows the write that it serves.
// The request's own backoff does the waiting.
func (s *syncStep) register(ctx context.Context, cause error, serves gate.Write) error {
	refused, ok := errors.AsType[*arm.Error](cause)
	if !ok || !refused.NeedsRegistration() || gate.Ask(s.goal.Restraints, serves) != "" {
		return cause
	}
	// The refused request may have taken long. As before any write, storing the record shows that the object has not changed since.
	stored, err := s.Store.Commit(ctx, s.Holder, s.result.Record)
	if err != nil {
		return cause
	}
	if s.result.Record, s.unsaved = stored, false; s.askGate(ctx, serves, true) != nil {
		return cause
	}
	provider := cmp.Or(refused.Unregistered, s.ID.Provider())
	outcome := fmt.Sprintf("the subscription is being registered for %s, and the PUT will be tried again", provider)
	s.Client.Admit(s.ID, arm.Writes, arm.Immediate)
	if err := s.Client.RegisterProvider(ctx, s.ID, provider); err != nil {
		outcome = fmt.Sprintf("run `az provider register --namespace %s`, because putless could not register the resource provider: %v", provider, err)
	}
	return explained(refused, refused.Class, outcome)
}
