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
	// It is still set for an owner: after a rollback, 0.2.0 would otherwise drop the finalizer and strand the resource.
	Written bool `json:"written,omitempty"`
	// Presumed: the resource was missing after the last PUT that Azure accepted, if any. WasOurs: there was one.
	Presumed bool `json:"presumed,omitempty"`
	WasOurs  bool `json:"wasOurs,omitempty"`
	// Patched: the last write was a PATCH.
	Patched bool `json:"patched,omitempty"`
}

func formatRecord(record *drift.Record) ([]byte, error) {
	return json.Marshal(storedRecord{Record: *record, Written: record.Owned.Owns() && record.Owned.Reason != ownership.Configured})
}

func parseRecord(text []byte) (drift.Record, error) {
	var stored storedRecord
	if err := json.Unmarshal(text, &stored); err != nil {
		return drift.Record{}, err
	}
	if stored.Owned == (ownership.State{}) {
		var old struct{ Write struct{ MayHaveExisted bool } }
		_ = json.Unmarshal(text, &old) // It has just been parsed.
		stored.Owned = stored.ownership(old.Write.MayHaveExisted)
	}
	return stored.Record, nil
}

func (r *storedRecord) ownership(mayHaveExisted bool) ownership.State {
	owner := ownership.State{Reason: ownership.Created, Written: r.LastPut != nil}
	if r.Patched {
		owner.Reason = ownership.Configured
	} else if r.LastPut == nil {
		owner.Reason = ownership.Adopted
	}
	unconfirmed := r.Void() && !r.Readable && (r.Write == nil || r.At(drift.StageSent))
	switch {
	case r.Presumed && (r.WasOurs || !r.Void()):
		return ownership.State{Reason: ownership.Creating, Before: owner.Reason, Written: owner.Written}
	case r.Presumed, !r.Written && r.At(drift.StageSent) && !mayHaveExisted && r.LastPut != nil && r.LastPut.Reason == drift.ReasonNotFound:
		return ownership.State{Reason: ownership.Creating}
	case r.Written && unconfirmed && r.LastPut != nil && r.LastPut.Reason == drift.ReasonNoRecord:
		return ownership.State{Reason: ownership.Creating} // 0.1.0 set Written after any PUT of unknown outcome.
	case r.Written:
		return owner
	case r.Restored:
		return owner.Restored()
	}
	return ownership.State{}
}
