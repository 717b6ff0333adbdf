package state

import (
	"encoding/json"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/ownership"
)

// storedRecord is a record as any release has stored it. Up to 0.2.0 it had no ownership, but these fields, from which that followed.
type storedRecord struct {
	drift.Record
	// Written: a PUT was accepted, the resource was adopted, or a PUT of unknown outcome followed a 404.
	Written bool `json:"written"`
	// Presumed: the resource was missing after the last PUT that Azure accepted, if any. WasOurs: there was one.
	Presumed bool `json:"presumed"`
	WasOurs  bool `json:"wasOurs"`
	// Patched: the last write was a PATCH.
	Patched bool `json:"patched"`
}

func parseRecord(text []byte) (drift.Record, error) {
	var stored storedRecord
	if err := json.Unmarshal(text, &stored); err != nil {
		return drift.Record{}, err
	}
	if stored.Owned == (ownership.State{}) {
		stored.Owned = stored.ownership()
	}
	return stored.Record, nil
}

func (r *storedRecord) ownership() ownership.State {
	owner := ownership.State{Reason: ownership.Created, Written: r.LastPut != nil}
	if r.Patched {
		owner.Reason = ownership.Configured
	} else if r.LastPut == nil {
		owner.Reason = ownership.Adopted
	}
	inFlight, unconfirmed := r.Write != nil && !r.At(drift.StageSent), r.Void() && !r.Readable && (r.Write == nil || r.At(drift.StageSent))
	switch {
	case r.Presumed && (r.WasOurs || !r.Void()):
		return ownership.State{Reason: ownership.Creating, Before: owner.Reason, Written: owner.Written}
	case r.Presumed, !r.Written && r.At(drift.StageSent) && r.LastPut != nil && r.LastPut.Reason == drift.ReasonNotFound:
		return ownership.State{Reason: ownership.Creating}
	case r.Written && unconfirmed && r.LastPut != nil && r.LastPut.Reason == drift.ReasonNoRecord:
		return ownership.State{Reason: ownership.Creating} // 0.1.0 set Written after any PUT of unknown outcome.
	case r.Written || inFlight:
		return owner
	case r.Restored:
		return owner.Restored()
	}
	return ownership.State{}
}
