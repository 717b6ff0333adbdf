package drift

import (
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
)

// HasBlindSpot reports whether a write could change a declared value and leave the GET matching the baseline.
func (r *Record) HasBlindSpot() bool { return len(r.Known) > 0 || len(r.Learned()) > 0 }

// TellsPurpose reports whether the record says anything by which the next PUT would count as an edit, a repair or a retry.
func (r *Record) TellsPurpose() bool {
	return r.lastAccepted() != "" || r.LastPut != nil && r.LastPut.Purpose != gate.Unknown
}

// Unfollowed returns the record of an accepted PUT that no baseline can follow. To repeat that PUT is a repair.
func (r *Record) Unfollowed() Record {
	record := r.Voided()
	record.LastPut = clone(r.LastPut)
	record.LastPut.Purpose = ""
	return record
}

// Unjudged describes to the gate someone else's write that cannot be compared with the last, such as a PATCH.
func (r *Record) Unjudged(key *fingerprint.Key, forcePut string) gate.Write {
	write, digest := gate.Write{Purpose: gate.Unknown, Adopted: r.HasAdopted(false)}, forceDigest(key, forcePut)
	if knownNew := r.lastAccepted() != "" || r.Unsure != nil && r.Unsure.Force != digest; knownNew && forcePut != "" && digest != r.Forced {
		write.Purpose = gate.Forced
	}
	return write
}

// AwaitingApproval returns the record to store when such a write is withheld, or nil if a new force-put value can be told already.
func (r *Record) AwaitingApproval(key *fingerprint.Key, forcePut string) *Record {
	if r.lastAccepted() != "" || r.Unsure != nil {
		return nil
	}
	record := *r
	record.Unsure = &Unsure{Force: forceDigest(key, forcePut)}
	return &record
}

// BeforeUnjudged returns the record to store before such a write leaves. That uses up the force-put value.
func (r *Record) BeforeUnjudged(key *fingerprint.Key, forcePut string) Record {
	record := r.Doubted()
	if forcePut != "" {
		record.Forced, record.Unsure = forceDigest(key, forcePut), nil
	}
	return record
}
