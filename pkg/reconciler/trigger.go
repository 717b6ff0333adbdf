package reconciler

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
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

// wakeRelatives syncs the objects that a change to another one bears on: those for the same resource, those beneath one that has gone,
// and those above whose deletion it may have held.
func (r *reconciler[T]) wakeRelatives() handler.Funcs {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	wake := func(ctx context.Context, q queue, changed client.Object, gone bool) {
		id := peers.ResourceOf(r.owned(changed.(T)))
		if id.IsZero() {
			return
		}
		// An object under each key is woken if Ready has this reason, or in any case for "".
		reasons := map[peers.Place]string{peers.At(id): ""}
		if gone {
			reasons[peers.Beneath(id)] = ""
		}
		for ancestor := range peers.Ancestors(id) {
			reasons[peers.At(ancestor)] = ownership.NotEmpty
		}
		for _, key := range slices.Sorted(maps.Keys(reasons)) {
			relatives, _ := r.peers.Local(ctx, key) // Their own timers wake them later.
			for _, obj := range relatives {
				if obj.GetUID() != changed.GetUID() && (reasons[key] == "" || reasons[key] == r.readyReason(obj)) {
					q.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
				}
			}
		}
	}
	return handler.Funcs{
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			before, _ := owned.Stored(*r.adapter.Conditions(e.ObjectOld.(T)))
			after, _ := owned.Stored(*r.adapter.Conditions(e.ObjectNew.(T)))
			if after.Owns() && before != after || e.ObjectNew.GetDeletionTimestamp() != nil && e.ObjectOld.GetDeletionTimestamp() == nil {
				wake(ctx, q, e.ObjectNew, false)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { wake(ctx, q, e.Object, true) },
	}
}

func othersAnnotations(obj client.Object) map[string]string {
	annotations := maps.Clone(obj.GetAnnotations())
	for _, ours := range goal.RecordAnnotations {
		delete(annotations, ours)
	}
	return annotations
}
