package reconciler

import (
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/state"
)

// othersChanges passes the updates that call for a sync, and not those that a sync makes.
func (r *reconciler[T]) othersChanges() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld, e.ObjectNew
		switch {
		case before.GetUID() != after.GetUID(),
			before.GetGeneration() != after.GetGeneration(),
			!before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp()),
			r.lostFinalizer(before, after):
			return true
		case maps.Equal(before.GetAnnotations(), after.GetAnnotations()):
			return false
		case !maps.Equal(othersAnnotations(before), othersAnnotations(after)),
			r.isDuplicate(after.(T)): // It has been handed the resource.
			return true
		}
		// We alone can make a record with a higher sequence number. Any other change to it needs undoing.
		//safeguard:restoring-after-kubectl-replace
		return recordOf(r.opts.Key, after).Sequence <= recordOf(r.opts.Key, before).Sequence
	}}
}

// lostFinalizer reports an update that took away a finalizer which the object needs. The record says which one that is.
// If the record was already lost, the finalizer that the object had is needed, since a deletion has nothing else to go by.
func (r *reconciler[T]) lostFinalizer(before, after client.Object) bool {
	if after.GetDeletionTimestamp() != nil || slices.Equal(before.GetFinalizers(), after.GetFinalizers()) {
		return false
	}
	holder, record := r.holderOf(after), recordOf(r.opts.Key, after)
	if record.Sequence == 0 && recordOf(r.opts.Key, before).Sequence == 0 {
		return r.holderOf(before).has(holder.finalizer) && !holder.hasFinalizer()
	}
	wanted := holder.finalizerFor(record)
	return wanted != "" && !holder.has(wanted)
}

func othersAnnotations(obj client.Object) map[string]string {
	annotations := maps.Clone(obj.GetAnnotations())
	for _, ours := range goal.RecordAnnotations {
		delete(annotations, ours)
	}
	return annotations
}

// recordOf counts a record that is unreadable or forged as none.
func recordOf(key *fingerprint.Key, obj client.Object) drift.Record {
	record, _ := state.Recall(key, string(obj.GetUID()), client.ObjectKeyFromObject(obj).String(), obj.GetAnnotations())
	return record
}
