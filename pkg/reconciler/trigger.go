package reconciler

import (
	"maps"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/putless/putless/pkg/engine/goal"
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
			r.readyReason(after) == reasonDuplicate: // It has been handed the resource.
			return true
		}
		// We alone can make a record with a higher sequence number. Any other change to it needs undoing.
		//safeguard:restoring-the-record
		return r.owned(after.(T)).Record().Sequence <= r.owned(before.(T)).Record().Sequence
	}}
}

// lostFinalizer reports an update that took away a finalizer which the object needs.
func (r *reconciler[T]) lostFinalizer(before, after client.Object) bool {
	if after.GetDeletionTimestamp() != nil || !r.holderOf(before).hasFinalizer() || r.holderOf(after).hasFinalizer() {
		return false
	}
	record := r.owned(after.(T)).Record()
	//safeguard:restoring-the-finalizer
	return record.Bound()
}

func (r *reconciler[T]) readyReason(obj client.Object) string {
	if ready := meta.FindStatusCondition(*r.adapter.Conditions(obj.(T)), conditionReady); ready != nil {
		return ready.Reason
	}
	return ""
}

func othersAnnotations(obj client.Object) map[string]string {
	annotations := maps.Clone(obj.GetAnnotations())
	for _, ours := range goal.RecordAnnotations {
		delete(annotations, ours)
	}
	return annotations
}
