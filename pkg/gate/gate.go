// Package gate answers the last question before any write: is it allowed now? It does no I/O.
//
// It is not part of the library that the manual describes, and may change in any release.
package gate

// Restraints are the settings that hold writes back. The zero value holds back none.
type Restraints struct {
	// Paused stands for a pause at any level, and Watches for the policy skip.
	Paused, Watches bool
	// AdoptOnly stands for putless.dev/adopt: "only", and ReportOnly for putless.dev/on-drift: report.
	AdoptOnly, ReportOnly bool
}

// Write is a PUT, a PATCH, a DELETE or a provider's registration that is about to be sent.
type Write struct {
	Purpose Purpose
	// Adopted says that the object has adopted its resource, or has written it itself.
	Adopted bool
}

// Purpose is what a write is for. One that completes an earlier write, such as a retry, has the purpose of that write.
// Purposes are stored in records, so their values are fixed.
type Purpose string

// The purposes.
const (
	// Creation makes a resource that the object has never had.
	Creation Purpose = "creation"
	// Edit sends a request that has changed since the last one that Azure accepted.
	Edit Purpose = "edit"
	// Forced answers a value of putless.dev/force-put that is known to be new.
	Forced   Purpose = "forced"
	Deletion Purpose = "deletion"
	// Repair repeats a request that Azure has accepted, and so undoes whatever others have changed since.
	Repair Purpose = "repair"
	// Unknown is either an Edit or a Repair: no record says which request Azure accepted last.
	Unknown Purpose = "unknown"
)

// Asked reports whether a user has asked for a write of this purpose.
func (p Purpose) Asked() bool { return p == Creation || p == Edit || p == Forced || p == Deletion }

// Refusal names the restraint that forbids a write. It is the reason in the object's conditions.
type Refusal string

// The refusals.
const (
	Paused     Refusal = "Paused"
	Watching   Refusal = "Watching"
	NotAdopted Refusal = "NotAdopted"
	Reported   Refusal = "Reported"
)

// rows is the policy: each must allow the write. docs/reference/gate.md has the same rows in the same order.
var rows = []struct {
	name    string
	refusal Refusal
	forbids func(Restraints, Write) bool
}{
	{"a pause", Paused, func(r Restraints, _ Write) bool {
		//safeguard:gate-pause
		return r.Paused
	}},
	{"skip", Watching, func(r Restraints, _ Write) bool {
		//safeguard:gate-skip
		return r.Watches
	}},
	{"adopt only", NotAdopted, func(r Restraints, w Write) bool {
		//safeguard:gate-adopt-only
		return r.AdoptOnly && !w.Adopted
	}},
	{"report", Reported, func(r Restraints, w Write) bool {
		//safeguard:gate-report
		return r.ReportOnly && !w.Purpose.Asked()
	}},
}

// Ask returns the refusal of the first row that forbids the write, or "" if the write may be sent.
func Ask(restraints Restraints, write Write) Refusal {
	for _, row := range rows {
		if row.forbids(restraints, write) {
			return row.refusal
		}
	}
	return ""
}
