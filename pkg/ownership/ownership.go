// Package ownership decides which of several objects that name one resource manages it.
//
// It is not part of the library that the manual describes, and may change in any release.
package ownership

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/drift"
)

// Strength ranks the evidence that an object manages a resource. What is harder to forge ranks higher.
type Strength int

// The strengths, weakest first.
const (
	// None is that of an object that has written nothing, or has lost to another.
	None Strength = iota
	// Finalizer rests on a finalizer alone, which anyone who may edit the object can add.
	Finalizer
	// Status rests on the conditions, which outlive the record, and which users do not write.
	Status
	// Writing is that of an object that has been let in, and whose first write is not known to have landed.
	Writing
	// Owner rests on a verified record of a write or an adoption.
	Owner
)

// Evidence is what an object shows of itself.
type Evidence struct {
	// Record is the zero Record unless it has been verified.
	Record       drift.Record
	HasFinalizer bool
	// Synced and Duplicate are what the conditions last said.
	Synced, Duplicate bool
}

// Strength goes by the record, and by the rest only if the record is lost.
func (e *Evidence) Strength() Strength {
	switch {
	case e.Record.Owns():
		return Owner
	case e.Record.MayHaveWritten():
		return Writing
		//safeguard:claim-without-a-record
	case e.Record.Sequence != 0, e.Duplicate:
		return None
	case e.Synced:
		return Status
	case e.HasFinalizer:
		return Finalizer
	}
	return None
}

// ConditionFinalizerCopied is on an object that was created with a finalizer, until it owns its resource.
const ConditionFinalizerCopied = "FinalizerCopied"

// DoubtsFinalizer reports whether the conditions keep a finalizer from proving ownership.
// An object that had earned one and then lost its record would have had a sync.
func DoubtsFinalizer(conditions []metav1.Condition) bool {
	return meta.FindStatusCondition(conditions, "Ready") == nil || meta.IsStatusConditionTrue(conditions, ConditionFinalizerCopied)
}

// Claim is one object's claim to a resource.
type Claim struct {
	Strength Strength
	Deleting bool
	Created  time.Time
	UID      string
}

// Beats reports whether c keeps the other object from the resource. Of equal claims the older object's wins.
func (c Claim) Beats(other Claim) bool {
	switch {
	case c.Strength == None || c.Strength != other.Strength:
		return c.Strength > other.Strength
	case c.Strength == Owner && c.Deleting != other.Deleting:
		return other.Deleting // Both are owners in the middle of a handover.
	}
	return cmp.Or(c.Created.Compare(other.Created), cmp.Compare(c.UID, other.UID)) < 0
}
