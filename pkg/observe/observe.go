// Package observe is the one reader: it says what an answer from ARM proves about a resource.
// The engine, the interception and putless diff all go by it, so they cannot disagree.
//
// It is not part of the library that the manual describes, and may change in any release.
package observe

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/rules"
)

// Reading is what one look at a resource has shown.
type Reading struct {
	drift.Observation
	// Err is set unless the resource and all its parts were found. It may quote secrets.
	Err error
}

// Forbidden reports whether the absence rests on a 403, which a lost permission gives as well.
func (r Reading) Forbidden() bool {
	azure, answered := errors.AsType[*arm.Error](r.Err)
	return r.Outcome == drift.Missing && answered && azure.Status == http.StatusForbidden
}

// Get reads a resource. Here and below, the rules may be nil.
func Get(ctx context.Context, client *arm.Client, id arm.ID, apiVersion string, set *rules.Set) Reading {
	return get(ctx, client, id, apiVersion, nil, set)
}

func get(ctx context.Context, client *arm.Client, id arm.ID, apiVersion string, query map[string]string, set *rules.Set) Reading {
	resource, err := client.GetWith(ctx, id, apiVersion, query)
	reading := Reading{Observation: drift.Observation{Outcome: drift.Found, Body: resource.Body, Tagged: resource}}
	switch {
	case resource.Foreign:
		//safeguard:foreign-reply-to-a-get
		reading = Failure(id, foreign(resource.Status), set)
	case err != nil:
		reading = Failure(id, err, set)
	default:
		reading.CheckID = true
	}
	return reading.unlessTombstone(set)
}

// unlessTombstone takes a body for a 404 where a rule says that the provider shows a deleted resource in that way.
func (r Reading) unlessTombstone(set *rules.Set) Reading {
	if r.Outcome != drift.Found || !set.ShowsAbsence(r.Body) {
		return r
	}
	return Reading{
		Observation: drift.Observation{Outcome: drift.Missing},
		Err:         &arm.Error{Status: http.StatusOK, Code: "Deleted", Message: "the resource does not exist", Class: arm.NotFound},
	}
}

// Reply reads the answer to a GET that another client has sent.
func Reply(id arm.ID, response armwire.Response, set *rules.Set) Reading {
	if err := arm.ErrorIn(response); err != nil {
		return Failure(id, err, set)
	}
	if response.Foreign() {
		return Failure(id, foreign(response.Status), set)
	}
	return Reading{Observation: drift.Observation{Outcome: drift.Found, Body: response.Body, CheckID: true, Tagged: response}}.unlessTombstone(set)
}

// Failure reads the error of a GET, or of a DELETE, whose 404 and 405 mean the same.
func Failure(id arm.ID, err error, set *rules.Set) Reading {
	err = unlessForeign(err)
	if absent := absence(err, set); absent != nil {
		return Reading{Observation: drift.Observation{Outcome: drift.Missing}, Err: absent}
	}
	return Reading{Observation: drift.Observation{Outcome: outcomeOf(id, err)}, Err: err}
}

// absence returns nil unless a rule takes the answer for a 404. A 204 has no body by which to tell that it is ARM's own.
func absence(err error, set *rules.Set) error {
	azure, answered := errors.AsType[*arm.Error](err)
	switch {
	case !answered, !set.Absent(azure.Status, azure.Code):
		return nil
	case azure.Status == http.StatusNoContent:
		return &arm.Error{Status: azure.Status, Code: "NoContent", Message: "the resource does not exist", Class: arm.NotFound}
	case azure.Foreign:
		return nil
	}
	return err
}

// Written takes the results of a PUT or a DELETE, and makes an error of any answer that is not ARM's own.
func Written(reply arm.Reply, err error) (arm.Reply, error) {
	//safeguard:foreign-reply-to-a-put
	if reply.Foreign {
		return arm.Reply{}, foreign(http.StatusOK)
	}
	return reply, unlessForeign(err)
}

// Refusal reports whether ARM's status proves that a write was not applied. After any other failure the write may still land.
func Refusal(status int) bool { return status/100 == 4 && status != http.StatusRequestTimeout }

// unlessForeign keeps a gateway's 404 or 405 from being taken for a fact about the resource.
func unlessForeign(err error) error {
	if azure, ok := errors.AsType[*arm.Error](err); ok && azure.Foreign && (azure.Status == http.StatusNotFound || azure.Status == http.StatusMethodNotAllowed) {
		return foreign(azure.Status)
	}
	return err
}

// ErrAnotherResource is the cause when the decision rejects a body that was found.
var ErrAnotherResource error = foreign(http.StatusOK)

// foreign quotes none of the body, which could be anybody's.
func foreign(status int) *arm.Error {
	return &arm.Error{
		Status: status, Code: "InvalidResponse", Class: arm.Transient, Foreign: true,
		Message: "the response did not come from ARM, or is about another resource, so putless ignored it. Check for a gateway or a proxy between putless and ARM",
	}
}

func outcomeOf(id arm.ID, err error) drift.Outcome {
	azure, answered := errors.AsType[*arm.Error](err)
	switch {
	case !answered:
		return drift.Unavailable
	//safeguard:foreign-404
	case azure.Foreign:
		return drift.Unavailable
	case azure.Status == http.StatusNotFound && !misaddressed(id, azure):
		return drift.Missing
	case azure.Status == http.StatusMethodNotAllowed:
		return drift.NoGet
	case azure.Status < http.StatusBadRequest, azure.Status == http.StatusUnauthorized, azure.Class == arm.Throttled, azure.Class == arm.Conflict:
		return drift.Unavailable
	}
	return drift.Refused
}

// misaddressed tells a 404 about the type, the api-version or the subscription from one about the resource, which may well exist.
func misaddressed(id arm.ID, err *arm.Error) bool {
	switch err.Code {
	case "InvalidResourceType", "InvalidResourceNamespace", "InvalidApiVersionParameter", "NoRegisteredProviderFound":
		return true
	case "SubscriptionNotFound":
		// A credential of the wrong tenant gets this. Service Bus has the same code for its own subscriptions.
		return !strings.Contains(strings.ToLower(id.Type()), "/subscriptions")
	}
	return false
}
