package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/observe"
)

// write sends a body in the way that the type's rules ask for.
func (s *syncStep) write(ctx context.Context, body []byte, when arm.Precondition) (arm.Reply, error) {
	send := s.Client.Put
	if s.rules.Patched() {
		send = s.Client.Patch
	}
	return observe.Written(send(ctx, s.ID, s.APIVersion, s.withETag(body), when))
}

// withETag prefers the etag that the live body has in the same place, since the header's may be quoted differently.
func (s *syncStep) withETag(body []byte) []byte {
	path := slices.Collect(jsontext.Pointer(s.rules.ETagInBody()).Tokens())
	if len(path) == 0 || s.reading.Outcome != drift.Found {
		return body
	}
	value, _ := jsonutil.Decode(s.reading.Body) // The decision has parsed both bodies.
	for _, name := range path {
		object, _ := value.(map[string]any)
		value = object[jsonutil.Spelling(object, name)]
	}
	if value == nil {
		value = s.reading.ETag()
	}
	if value == "" {
		return body
	}
	for _, name := range slices.Backward(path) {
		value = map[string]any{name: value}
	}
	body, _ = jsonutil.Merge(body, value)
	return body
}

// refusal classifies the error of a PUT, and adds to it the advice of any rule that matches it.
func (s *syncStep) refusal(err error) (drift.Failure, error) {
	failure := drift.Failure{Kind: failureOf(err), RetryAfter: retryAfter(err)}
	azure, answered := errors.AsType[*arm.Error](err)
	if !answered || failure.Kind == drift.Unknown {
		return failure, err
	}
	record := &s.result.Record
	switch creating := s.reading.Outcome == drift.Missing && record.LastPut.Reason != drift.ReasonRecover; {
	case creating && s.rules.Recovers(azure.Code, azure.Message):
		failure.Kind, failure.Recover = drift.RefusedForNow, azure.Code
		if in := s.input(); !in.MayRecover() {
			failure.Kind = drift.RefusedForGood
		}
		return failure, explained(azure, arm.Conflict, "a recover rule matches this error, so the next PUT will recover the soft-deleted resource")
	case record.Unanswered != nil && record.Unanswered.MayLand(s.now()):
		return failure, err // The conflict may be with our own unanswered PUT, whose result a GET will soon show.
	}
	err = s.withCure(err)
	failure.Kind = failureOf(err)
	return failure, err
}
