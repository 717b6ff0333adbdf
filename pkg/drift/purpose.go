package drift

import (
	"cmp"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/ownership"
)

// Standing is what an object's conditions said before this sync. They outlast the record.
type Standing struct {
	// Applied says that the object was Ready with the spec that it has now.
	Applied bool
	Drifted bool
}

// Unsure notes how things stood when a PUT was first withheld with no record that could be trusted.
// Whatever differs from it later is known to be new.
type Unsure struct {
	// Force is the digest of the force-put value, or of none.
	Force string `json:"force"`
	// Request is the digest of the request, if the conditions said that Azure had it.
	Request string `json:"request,omitempty"`
	// Drifted says that the conditions told of a drift which no declared value shows.
	Drifted bool `json:"drifted,omitempty"`
}

// write describes a PUT of the request to the gate.
func (in *Input) write() gate.Write {
	purpose := in.purposeOfRequest()
	if !purpose.Asked() && in.hasOtherForce() && in.forceIsKnownNew() {
		purpose = gate.Forced
	}
	// The interception has no ownership for a 404 to lower.
	gone := !in.AsksOwnership && in.Observed.Outcome == Missing
	return gate.Write{Purpose: purpose, Adopted: in.Record.HasAdopted(in.AsksOwnership) && !gone}
}

// refusal is the gate's answer to a PUT of the request.
func (in *Input) refusal() gate.Refusal { return gate.Ask(in.Restraints, in.write()) }

// bars reports whether the gate refuses a PUT of this purpose, and will still do so once any pause has ended.
func (in *Input) bars(purpose gate.Purpose) bool {
	lasting := in.Restraints
	lasting.Paused = false
	return gate.Ask(lasting, gate.Write{Purpose: purpose, Adopted: in.Record.HasAdopted(in.AsksOwnership)}) != ""
}

func (in *Input) barred() bool { return in.bars(in.write().Purpose) }

// purposeOfRequest is the purpose of a PUT that no force-put value asks for.
func (in *Input) purposeOfRequest() gate.Purpose {
	record, digest := &in.Record, in.Request.digest
	accepted, unfinished, sent := record.lastAccepted(), record.unfinished(), in.Request.WasSent(*record)
	switch {
	case in.createsFirst():
		return gate.Creation
	case in.resendIsHarmless:
		return gate.Edit // The request before it may have landed since, so the edit is not complete.
	case in.Request.Vouched(*record):
		return gate.Repair
	case record.Restored && !in.asBackedUp:
		return gate.Unknown // Azure may have accepted this request after the backup was taken.
	case sent && record.At(StageSucceeded) && record.unattended(in.Now):
		return gate.Repair // The write ended long ago, so what differs now is someone's change.
	case sent && unfinished != "":
		return unfinished
	case accepted == digest && !record.mayHaveApplied(digest):
		return gate.Repair
	case accepted != "":
		return gate.Edit
	case unfinished.Asked():
		return unfinished
	case cmp.Or(orZero(record.Unsure).Request, digest) != digest:
		return gate.Edit
	}
	return gate.Unknown
}

// createsFirst reports whether a PUT would make a resource that the object has never had. The first PUT to one that
// always exists counts too, unless there is consent to adopt: then the resource may have been managed, and changed, before.
func (in *Input) createsFirst() bool {
	owned, missing := in.Record.Owned, in.Observed.Outcome == Missing
	switch {
	case in.Record.lastAccepted() != "" && !in.AsksOwnership:
		return false
	case owned.Reason == ownership.Configured:
		return !owned.Written && in.Record.lastAccepted() == "" && (missing || !in.Adopt)
	case in.AsksOwnership:
		return owned.Reason == ownership.Creating && !owned.HasOwned()
	}
	return missing
}

// lastAccepted is the digest of the last request that Azure accepted or was found to have, or "" if that is not known.
func (r *Record) lastAccepted() string { return cmp.Or(r.Request, r.LastAccepted) }

// unfinished is the purpose of the last PUT, if no baseline has followed it.
func (r *Record) unfinished() gate.Purpose {
	last := orZero(r.LastPut)
	if last.Purpose == "" && r.lastAccepted() == "" {
		return purposeOfReason[last.Reason]
	}
	return last.Purpose
}

// purposeOfReason serves a record that 0.2.0 or earlier stored in the middle of a write, which names no purpose.
var purposeOfReason = map[Reason]gate.Purpose{ReasonRequestChanged: gate.Edit, ReasonForced: gate.Forced, ReasonDrift: gate.Repair}

// mayHaveApplied reports whether a PUT of another request than this one got no answer.
func (r *Record) mayHaveApplied(digest string) bool {
	unanswered := r.Voided().Unanswered
	return unanswered != nil && unanswered.Request != digest
}

// HasAdopted reports whether the resource has been found as the holder declares it, or has been written for it.
// The interception does not ask who owns a resource.
func (r *Record) HasAdopted(asksOwnership bool) bool {
	known := r.lastAccepted() != "" || r.Owned.Written && r.LastPut != nil
	return known && !r.HandedOver && (r.Owned.Owns() || !asksOwnership)
}

// forced reports whether the force-put value asks for a PUT. One that may be old does so only where that can do no harm.
func (in *Input) forced() bool {
	return in.hasOtherForce() && (in.forceIsKnownNew() || !in.bars(gate.Unknown))
}

func (in *Input) hasOtherForce() bool {
	return in.ForcePut != "" && in.forceDigest() != in.Record.Forced
}

func (in *Input) forceIsKnownNew() bool {
	//safeguard:old-force-put
	known := !in.unsure() || in.Record.Unsure != nil && in.Record.Unsure.Force != in.forceDigest()
	return known
}

func (in *Input) forceDigest() string { return forceDigest(in.Request.key, in.ForcePut) }

func forceDigest(key *fingerprint.Key, value string) string { return key.Digest("force-put", value) }

// unsure reports whether the record may have missed some of this object's writes and force-put values.
func (in *Input) unsure() bool {
	return in.Record.Restored || in.Record.HandedOver || in.purposeOfRequest() == gate.Unknown
}

// noted returns Record.Unsure as it is, or as this sync would store it.
func (f *facts) noted() *Unsure {
	if f.Record.Unsure != nil {
		return f.Record.Unsure
	}
	noted := &Unsure{Force: f.forceDigest()}
	// Drift that shows in no declared value lies in an undeclared one, and with the baseline gone nothing can show that it has ended.
	noted.Drifted = f.Standing.Drifted && f.Observed.Outcome == Found && f.showsDeclared()
	if f.Standing.Applied && !f.Record.Restored {
		noted.Request = f.Request.digest
	}
	return noted
}

// Doubted returns the record without its baseline, for a resource that another process may have written since.
func (r *Record) Doubted() Record {
	record := r.Voided()
	if record.LastAccepted, record.LastPut = "", clone(r.LastPut); record.LastPut != nil {
		record.LastPut.Purpose = gate.Unknown
	}
	return record
}

// Superseded returns the record without its baseline, once its own sender has changed or deleted the resource by another
// request. Whichever PUT comes next is an edit.
func (r *Record) Superseded() Record {
	record := r.Voided()
	if record.LastAccepted, record.LastPut = "other", clone(r.LastPut); record.LastPut != nil {
		record.LastPut.Purpose = ""
	}
	return record
}
