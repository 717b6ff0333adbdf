package engine

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe"
)

// Scrub returns the error without the secrets of a request, of the earlier ones in its record and of a live body, which may be nil.
// An *arm.Error stays one.
func Scrub(err error, request *drift.Request, record drift.Record, live []byte) error {
	if err == nil {
		return nil
	}
	if request.LostSecrets(record) {
		err = Hide(err, "it may quote an earlier secret, of which the record has no trace. The activity log has it")
	}
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		scrubbed := *azure
		scrubbed.Code, scrubbed.Message = request.Scrub(azure.Code, record, live), request.Scrub(azure.Message, record, live)
		return &scrubbed
	}
	return errors.New(request.Scrub(err.Error(), record, live))
}

// Hide returns an error of Azure's with only its code, for a caller that does not know the secrets that the message may quote.
// It spares those about the credential or the quota, which ARM gives before it looks at the resource.
func Hide(err error, because string) error {
	azure, ok := errors.AsType[*arm.Error](err)
	if !ok || azure.Status == 0 || azure.Status == http.StatusUnauthorized || azure.Unauthorized() || azure.Class == arm.Throttled {
		return err
	}
	hidden := *azure
	hidden.Message = "Azure's message is hidden, because " + because
	return &hidden
}

func (s *step) noteRefusal(err error) {
	s.result.FailedWrite = &arm.Receipt{}
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		s.result.FailedWrite = &azure.Receipt
	}
}

func (s *step) noteFailedOperation() {
	write := s.result.Record.Write
	s.result.FailedWrite = &arm.Receipt{RequestID: write.RequestID, CorrelationID: write.CorrelationID}
}

// failureOf reads the error of a PUT.
func failureOf(err error) drift.FailureKind {
	azure, answered := errors.AsType[*arm.Error](err)
	switch {
	case !answered, azure.Foreign, azure.Status != 0 && !observe.Refusal(azure.Status):
		return drift.Unknown
	case azure.Class == arm.PreconditionFailed:
		return drift.Raced
	case azure.Class == arm.Throttled:
		return drift.Throttled
	case azure.Unauthorized():
		return drift.Unauthorized
	case azure.Class == arm.Permanent:
		return drift.RefusedForGood
	}
	return drift.RefusedForNow
}

// failureOfOperation gives up on quick retries only where a rule says so, since most codes of a failed operation are unknown.
func (s *step) failureOfOperation(err *arm.Error) drift.Failure {
	failure := drift.Failure{Kind: drift.FailedLater, RetryAfter: err.RetryAfter}
	if s.rules.Cure(err.Code, err.Message) != "" {
		failure.Kind = drift.FailedForGood
	}
	return failure
}

// withCure makes an error permanent, and says what to do, if a rule knows that no retry ends it.
func (s *step) withCure(err error) error {
	if azure, ok := errors.AsType[*arm.Error](err); ok && !azure.Foreign {
		if cure := s.rules.Cure(azure.Code, azure.Message); cure != "" {
			lasting := *azure
			lasting.Lasting = true
			return explained(&lasting, arm.Permanent, cure)
		}
	}
	return err
}

func explained(err *arm.Error, class arm.Class, note string) error {
	noted := *err
	noted.Class, noted.Message = class, strings.TrimSpace(err.Message+" ("+note+")")
	return &noted
}

func classOf(err error) arm.Class {
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		return azure.Class
	}
	return arm.Transient
}

func retryAfter(err error) time.Duration {
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		return azure.RetryAfter
	}
	return 0
}
