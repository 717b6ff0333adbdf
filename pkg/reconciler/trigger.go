package reconciler

import (
	"maps"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/state"
)

// othersChanges passes the updates that call for a sync. Our own writes never do.
func othersChanges(key *fingerprint.Key, finalizer string) predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, after := e.ObjectOld, e.ObjectNew
		switch {
		case before.GetUID() != after.GetUID(),
			before.GetGeneration() != after.GetGeneration(),
			!before.GetDeletionTimestamp().Equal(after.GetDeletionTimestamp()):
			return true
		case controllerutil.ContainsFinalizer(before, finalizer) && !controllerutil.ContainsFinalizer(after, finalizer):
			return after.GetDeletionTimestamp() == nil && recordOf(key, after).Written
		case maps.Equal(before.GetAnnotations(), after.GetAnnotations()):
			return false
		}
		// We alone can make a record with a higher sequence number. Any other change to it needs undoing.
		return !maps.Equal(othersAnnotations(before), othersAnnotations(after)) || recordOf(key, after).Sequence <= recordOf(key, before).Sequence
	}}
}

func othersAnnotations(obj client.Object) map[string]string {
	annotations := maps.Clone(obj.GetAnnotations())
	for _, ours := range []string{state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation} {
		delete(annotations, ours)
	}
	return annotations
}

func recordOf(key *fingerprint.Key, obj client.Object) drift.Record {
	record, _ := state.Read(key, string(obj.GetUID()), obj.GetAnnotations()) // Unreadable or forged is as good as none.
	return record
}
