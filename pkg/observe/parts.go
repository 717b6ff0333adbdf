package observe

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/rules"
)

// Second is a GET that an alsoRead rule asks for.
type Second struct {
	ID arm.ID
	// Query holds its parameters besides the api-version, unescaped.
	Query map[string]string
}

// Get sends it.
func (s Second) Get(ctx context.Context, client *arm.Client, apiVersion string) Reading {
	return get(ctx, client, s.ID, apiVersion, s.Query, nil)
}

// WithParts adds to a resource that was found the second GETs that its rules ask for. If one fails, Err says why.
func (r Reading) WithParts(id arm.ID, set *rules.Set, send func(Second) Reading) Reading {
	if r.Outcome != drift.Found {
		return r
	}
	var total weight.Weight
	for i, rule := range set.SecondReads() {
		child, err := arm.ParseID(strings.TrimSuffix(id.String()+"/"+rule.Get, "/"))
		part := Failure(id, &arm.Error{Code: "InvalidResourceID", Message: "the path in the rule alsoRead does not form a valid ARM ID when added to this resource's ID", Class: arm.Permanent}, nil)
		if err == nil {
			part = send(Second{child, rule.Query})
		}
		if i == 0 {
			total = weight.Of(r.Body)
		}
		total = total.Plus(weight.Of(part.Body))
		if err := total.Check(weight.Reply); err != nil && part.Err == nil {
			part = Failure(id, &arm.Error{Status: http.StatusOK, Code: "ResponseTooLarge", Message: "with what alsoRead adds, ARM's response " + err.Error(), Class: arm.Permanent}, nil)
		}
		if azure, ok := errors.AsType[*arm.Error](part.Err); ok && azure.Status >= http.StatusInternalServerError {
			part.Outcome = drift.Unavailable // The error is temporary, so wait for the part rather than take a baseline without it.
		}
		if r.Parts = append(r.Parts, drift.Part{At: rule.Path, Outcome: part.Outcome, Body: part.Body}); part.Err != nil {
			r.Err = part.Err
			break
		}
	}
	return r
}
