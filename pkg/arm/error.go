package arm

import (
	"fmt"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm/armwire"
)

// Class says what a failure means for the next attempt.
type Class string

const (
	// NotFound is a 404. On a write it is the parent that is missing.
	NotFound = Class(armwire.NotFound)
	// Conflict means that this resource is busy, locked or in use. It covers
	// every 409, and the 429s that stand for a lock rather than a quota.
	Conflict = Class(armwire.Conflict)
	// PreconditionFailed is a 412: read again and decide again.
	PreconditionFailed = Class(armwire.PreconditionFailed)
	// Throttled means that a quota has run out.
	Throttled = Class(armwire.Throttled)
	// Transient covers 5xx, 408, a missing token, and the 400s that clear once
	// a dependency catches up. A write that got a 5xx may have been applied.
	Transient = Class(armwire.Transient)
	// Permanent is unlikely to clear until the request or Azure is changed.
	Permanent = Class(armwire.Permanent)
)

// Error is a failure that ARM reported, or a refusal to send a request. Any
// other error from a Client leaves the outcome of a write unknown.
type Error struct {
	// Status is the HTTP status, or 0 if the request was not sent. For a failed
	// operation it is the status of the poll, which is usually 200.
	Status int
	// Code is ARM's error code. It is never empty, but may be a number.
	Code string
	// Message holds ARM's message and those of its details, 4 KiB at most. ARM
	// may quote values from the request in it, secrets included.
	Message string
	// RetryAfter is the wait that ARM asked for: 0 if none, an hour at most.
	RetryAfter time.Duration
	Class      Class
	// Busy says that another operation is in progress, on the resource or on one that it shares a lock with.
	Busy bool
	// Foreign is set for an answer that is not ARM's own, such as a gateway's 404. It says nothing of the resource.
	Foreign bool
	// Lasting is set where a rule knows that no retry ends the error. The class Permanent is only a guess from the code.
	Lasting bool
	// Unregistered is the provider that ARM names when it asks for one to be registered, or "". It need not be the resource's own.
	Unregistered string
	// Receipt is that of the request which has failed. It is no part of the error's text, which would then differ at each attempt.
	Receipt Receipt
}

func (e *Error) Error() string {
	text := e.Code
	if e.Status >= 300 {
		text = fmt.Sprintf("%s (HTTP %d)", text, e.Status)
	}
	if e.Message != "" {
		text += ": " + e.Message
	}
	return text
}

// NeedsRegistration reports whether the cure is [Client.RegisterProvider].
func (e *Error) NeedsRegistration() bool { return armwire.NeedsRegistration(e.Code) }

// Unauthorized reports whether the credential lacks a role. One that has just been assigned takes minutes to spread.
func (e *Error) Unauthorized() bool { return strings.HasSuffix(e.Code, "AuthorizationFailed") }

// ErrorIn returns the *Error that a response reports, or nil for a 2xx.
func ErrorIn(resp armwire.Response) error {
	failure := fromWire(resp.Failure())
	if failure == nil {
		return nil
	}
	failure.Foreign, failure.Receipt = resp.Foreign(), receiptIn(resp.Header)
	return failure
}

func fromWire(f *armwire.Failure) *Error {
	if f == nil {
		return nil
	}
	return &Error{Status: f.Status, Code: f.Code, Message: f.Message, RetryAfter: f.RetryAfter, Class: Class(f.Class), Busy: f.Busy, Unregistered: f.Unregistered}
}

func refusal(code string, cause error) *Error {
	return &Error{Code: code, Message: cause.Error(), Class: Permanent}
}
