package owned

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/state"
)

// Object is an object of any kind, with the key that protects its record.
type Object struct {
	metav1.Object
	Conditions []metav1.Condition
	Key        *fingerprint.Key
	// Vouched says that the adapter knows the resource to be the object's own, from before putless managed the object.
	Vouched bool
	// Watches says that the policy is skip, under which Ready is no sign that the object has ever written.
	Watches bool
}

// Record returns the record in the annotations, with the object's ownership in it. One that is unreadable or forged counts as none.
func (o Object) Record() drift.Record { return o.Complete(drift.Record{}) }

// Complete is Record for a caller that may have a newer record in memory. The zero Record stands for none.
func (o Object) Complete(record drift.Record) drift.Record {
	annotations := o.GetAnnotations()
	if record.Sequence == 0 {
		record, _ = state.Recall(o.Key, string(o.GetUID()), o.GetNamespace()+"/"+o.GetName(), annotations)
	}
	if record.Sequence == 0 {
		record.SecretsLost = state.Unverified(annotations).Secrets != "" // A forgery can only hide more.
	}
	//safeguard:ownership-outlives-the-record
	conditions := o.Conditions
	stored, id := Stored(conditions)
	switch _, adopts := annotations[annotation.Adopt]; {
	case IsStored(o.Conditions):
	case record.Owned.Reason == ownership.Created && adopts:
		// Earlier releases did not note whether the first PUT created the resource.
		stored = Inherited
	case record.Owned.MayWrite():
		stored = record.Owned
	case o.Vouched:
		stored = Inherited
	case o.Watches || o.editedSinceReady():
		stored = ownership.State{}
	}
	if id != "" && record.ID != "" && !strings.EqualFold(id, record.ID) {
		// The address was corrected between the two writes. The one that has led to nothing is the old one.
		if record.Bound() {
			return record
		}
		record = drift.Record{Sequence: record.Sequence}
	}
	record.Owned, record.ID = stored.RaisedBy(record.Owned), cmp.Or(record.ID, id)
	if record.Sequence == 0 && record.Owned.MayWrite() {
		return state.AfterUnknownWrites(record, annotations)
	}
	return record
}

// editedSinceReady reports whether the spec may name another resource than the one that Ready speaks of.
func (o Object) editedSinceReady() bool {
	generation := o.GetGeneration()
	if o.GetDeletionTimestamp() != nil {
		generation-- // The deletion has raised it.
	}
	ready := meta.FindStatusCondition(o.Conditions, "Ready")
	return ready != nil && ready.ObservedGeneration != 0 && ready.ObservedGeneration < generation
}

// Standing returns what the conditions say of the last sync.
func (o Object) Standing() drift.Standing {
	return drift.Standing{
		Applied: meta.IsStatusConditionTrue(o.Conditions, "Ready") && !o.editedSinceReady(),
		Drifted: meta.IsStatusConditionTrue(o.Conditions, "Drifted"),
	}
}

// Describe returns the object as the decisions about ownership see it.
func (o Object) Describe(record drift.Record, settings ownership.Settings) *ownership.Object {
	described := &ownership.Object{
		Namespace: o.GetNamespace(), Name: o.GetName(), UID: string(o.GetUID()), CreatedAt: o.GetCreationTimestamp().Time,
		Resource: strings.ToLower(record.ID), Address: ownership.Detached{ID: record.ID, APIVersion: record.APIVersion},
		State: record.Owned, Sequence: record.Sequence, Writing: record.Write != nil || record.Unanswered != nil, HasAdopted: record.HasAdopted(true),
		Detached: parseNotes(o.Notes()), Settings: settings,
	}
	if deleted := o.GetDeletionTimestamp(); deleted != nil {
		described.Deleting, described.DeletedAt = true, deleted.Time
	}
	return described
}

// SettingsOf takes what goal.PermissionsOf returns.
func SettingsOf(may goal.Permissions, err error) ownership.Settings {
	return ownership.Settings{
		Restraints: may.Restraints, Detaches: may.Policy == goal.DetachOnDelete, Protected: may.Protected, Unreadable: err != nil,
	}
}
