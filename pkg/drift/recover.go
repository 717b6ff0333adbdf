package drift

import "github.com/putless/putless/pkg/internal/jsonutil"

// Reasons to PUT a resource that was soft-deleted.
const (
	// ReasonRecover means that Azure refused the creation with an error that a recover rule names.
	ReasonRecover Reason = "Recover"
	// ReasonRecovered means that the resource is back with its old settings, since a recovery ignores those of the request.
	ReasonRecovered Reason = "Recovered"
)

// MayRecover reports whether a soft-deleted resource may be brought back. That is an adoption, unless it was the object's own.
func (in *Input) MayRecover() bool { return in.Adopt && !in.AdoptOnly || in.Record.Owned.HasOwned() }

// recoveryIsNext reports whether a creation has been refused for a soft-deleted resource that may be recovered. There is nothing to wait for then.
func (in *Input) recoveryIsNext() bool {
	return in.Record.retry().Recover != "" && in.Record.LastPut.Reason != ReasonRecover && in.MayRecover()
}

// recovery returns the body of a recovering PUT, or nil if none is due.
func (f *facts) recovery() []byte {
	code := f.Record.retry().Recover
	if code == "" || !f.retrying() || f.AsksOwnership && !f.MayRecover() {
		return nil
	}
	values, err := jsonutil.Decode(f.Request.rules.Recovery(code))
	if err != nil {
		return nil // The rule has been removed.
	}
	body, err := jsonutil.Merge(f.Request.desired.Body, values)
	f.fail(err)
	return body
}

// create prepares the PUT of a resource that is missing.
func (f *facts) create() *Decision {
	body := f.recovery()
	if body == nil {
		return f.put(ReasonNotFound, nil)
	}
	decision := f.put(ReasonRecover, nil)
	if decision.Action == Put {
		// The resource is not new, so If-None-Match could refuse it.
		decision.Body, decision.Conditional = body, false
	}
	return decision
}

// reasonToRepeat is the reason of a PUT that follows the last one. Only create sends a recovery.
func (s *Sent) reasonToRepeat() Reason {
	if s.Reason == ReasonRecover {
		return ReasonRecovered
	}
	return s.Reason
}
