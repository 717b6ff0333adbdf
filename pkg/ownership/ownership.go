// Package ownership answers the first question before any write: is the resource ours? It does no I/O.
//
// It is not part of the library that the manual describes, and may change in any release.
package ownership

// Reason is that of the condition Owned.
type Reason string

// The reasons. docs/reference/ownership.md says what each allows.
const (
	Creating      Reason = "Creating"
	Created       Reason = "Created"
	Adopted       Reason = "Adopted"
	Configured    Reason = "Configured"
	AlreadyExists Reason = "AlreadyExists"
	Duplicate     Reason = "DuplicateResource"
)

// State is what an object knows of whose its resource is. The zero State has not looked yet.
// Its JSON form is stored in the record, so names and meanings are fixed.
type State struct {
	Reason Reason `json:"reason,omitempty"`
	// Before is the reason that the object had before its resource went missing, or before it was restored from a backup.
	Before Reason `json:"before,omitempty"`
	// Written says that Azure has accepted a PUT from the object.
	Written bool `json:"written,omitempty"`
}

// Owns reports whether the condition Owned is true.
func (s State) Owns() bool {
	return s.Reason == Created || s.Reason == Adopted || s.Reason == Configured
}

// MayWrite reports whether the object may send a PUT.
func (s State) MayWrite() bool { return s.Owns() || s.Reason == Creating }

// HasOwned reports whether the object owns the resource, or did before.
func (s State) HasOwned() bool { return s.Owns() || s.Before != "" }

// Found reports whether the resource that the object owns, or did before, was there without it.
func (s State) Found() bool { return s.earlier() == Adopted || s.earlier() == Configured }

// earlier returns the reason that the object last had as an owner, or "".
func (s State) earlier() Reason {
	if s.Owns() {
		return s.Reason
	}
	return s.Before
}

// Restored returns what a backup still proves. Anything may have happened since, so the object owns nothing until Azure bears it out.
func (s State) Restored() State {
	if s.Before == Adopted && !s.HasAccess() {
		return State{} // It may only have set out to recover the resource, and must not come back as an adopter.
	}
	return State{Before: s.earlier(), Written: s.Written}
}

// RaisedBy returns the state of the condition, or that of a verified record if it says more.
// The two are stored by separate writes, and a crash can come between them.
func (s State) RaisedBy(record State) State {
	switch {
	case record.Owns() && !s.Owns(), record.MayWrite() && !s.MayWrite():
		return record
	case s.MayWrite():
		s.Written = s.Written || record.Written
		return s
	}
	record.Reason = s.Reason // The record of an object that may not write is not kept up to date.
	return record
}
