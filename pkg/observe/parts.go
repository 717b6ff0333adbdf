package observe

import (
	"errors"
	"net/http"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/rules"
)

// WithParts adds to a resource that was found the second GETs that its rules ask for. If one fails, Err says why.
func (r Reading) WithParts(id arm.ID, set *rules.Set, get func(arm.ID) Reading) Reading {
	if r.Outcome != drift.Found {
		return r
	}
	for _, rule := range set.SecondReads() {
		child, err := arm.ParseID(id.String() + "/" + rule.Get)
		part := Failure(id, &arm.Error{Code: "InvalidResourceID", Message: "the rule alsoRead makes no ARM ID", Class: arm.Permanent}, nil)
		if err == nil {
			part = get(child)
		}
		if azure, ok := errors.AsType[*arm.Error](part.Err); ok && azure.Status >= http.StatusInternalServerError {
			part.Outcome = drift.Unavailable // It will pass, so no baseline should do without the part.
		}
		if r.Parts = append(r.Parts, drift.Part{At: rule.Path, Outcome: part.Outcome, Body: part.Body}); part.Err != nil {
			r.Err = part.Err
			break
		}
	}
	return r
}
