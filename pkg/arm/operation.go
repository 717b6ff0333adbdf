package arm

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm/armwire"
)

// Operation is a long-running operation, as opaque text that any Client for the
// same endpoint can poll later. It holds a signed URL: keep it out of logs.
type Operation string

// State is how far an operation has come.
type State string

const (
	// Running means poll again.
	Running = State(armwire.Running)
	// Succeeded means that ARM reported success.
	Succeeded = State(armwire.Succeeded)
	// Failed means that the operation failed or was cancelled.
	Failed = State(armwire.Failed)
	// Lost means that the outcome will never be known: the operation's URL is
	// dead or unreadable, or is not on the client's endpoint.
	Lost = State(armwire.Lost)
)

// Progress is the result of one poll.
type Progress struct {
	State State
	// Failure is set exactly when State is Failed.
	Failure *Error
	// RetryAfter is the wait that ARM suggests before the next poll, or 0.
	RetryAfter time.Duration
}

// Poll asks once how far op has come. An error means that the status could not
// be read, says nothing about the operation, and calls for another poll.
func (c *Client) Poll(ctx context.Context, op Operation) (Progress, error) {
	operation := armwire.DecodeOperation(string(op))
	target, ok := operation.URLOn(c.endpoint)
	if !ok {
		return Progress{State: Lost}, nil
	}
	resp, err := c.send(ctx, request{id: providerOf(target.Path), method: http.MethodGet, url: target.String()})
	if err != nil {
		return Progress{}, err
	}
	state, failure := resp.Progress(operation.Style)
	if state == armwire.Unread {
		return Progress{}, fromWire(failure)
	}
	return Progress{State: State(state), Failure: fromWire(failure), RetryAfter: resp.RetryAfter()}, nil
}

// providerOf returns an ID with the subscription and provider whose quotas a polling URL uses. It is zero if the path names none.
func providerOf(path string) ID {
	segments := strings.Split(path, "/")
	if len(segments) < 3 || !strings.EqualFold(segments[1], "subscriptions") {
		return ID{}
	}
	id := ID{path: strings.Join(segments[:3], "/"), subscription: segments[2], resourceType: "Microsoft.Resources/operations"}
	for i, segment := range segments[:len(segments)-1] {
		if strings.EqualFold(segment, "providers") {
			id.resourceType = segments[i+1] + "/operations"
		}
	}
	return id
}
