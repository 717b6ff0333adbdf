package peers

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Start makes the kind a source of its controller, so that the other kinds can wake its objects.
func (k *Kind) Start(_ context.Context, q queue) error {
	k.queue.Store(&q)
	return nil
}

// Wake syncs this shard's objects that the option selects, other than the cause, which may be nil.
// With reasons, it syncs only those whose condition Ready has one of them.
func (k *Kind) Wake(ctx context.Context, cause client.Object, which client.ListOption, reasons ...string) {
	q := k.queue.Load()
	if q == nil {
		return // The controller has yet to start, and will then sync every object.
	}
	objects, _ := k.list(ctx, k.caches[0], which) // Their own timers wake them later.
	for _, obj := range objects {
		ready := meta.FindStatusCondition(*k.Conditions(obj), "Ready")
		if (cause == nil || obj.GetUID() != cause.GetUID()) && (reasons == nil || ready != nil && slices.Contains(reasons, ready.Reason)) {
			(*q).Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
		}
	}
}

// WakeRelatives syncs the objects of every kind that a change to one of this kind bears on.
func (k *Kind) WakeRelatives() handler.Funcs {
	return handler.Funcs{
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, _ queue) {
			before, _ := owned.Stored(*k.Conditions(e.ObjectOld))
			after, _ := owned.Stored(*k.Conditions(e.ObjectNew))
			switch {
			case k.isDone(e.ObjectNew) && !k.isDone(e.ObjectOld):
				k.wakeAround(ctx, e.ObjectNew)
			case after.Owns() && before != after, e.ObjectNew.GetDeletionTimestamp() != nil && e.ObjectOld.GetDeletionTimestamp() == nil:
				// Objects beneath that do not own their resources have to tell a new owner so.
				k.wakeAround(ctx, e.ObjectNew, "Watching", string(ownership.AlreadyExists), string(drift.ReasonNotAdopted))
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ queue) { k.wakeAround(ctx, e.Object) },
	}
}

// isDone reports whether only other controllers' finalizers keep a deleted object. It then counts as gone.
func (k *Kind) isDone(obj client.Object) bool {
	return obj.GetDeletionTimestamp() != nil && !k.HasFinalizer(obj)
}

// wakeAround syncs the objects for the same resource, those above whose deletion is held, and those beneath that have one of the reasons.
func (k *Kind) wakeAround(ctx context.Context, changed client.Object, reasons ...string) {
	id := resourceOf(k.Owned(changed))
	if id.IsZero() {
		return
	}
	for _, kind := range k.kinds() {
		kind.Wake(ctx, changed, At(id).selector())
		kind.Wake(ctx, changed, beneath(id).selector(), reasons...)
		for _, place := range above(id) {
			kind.Wake(ctx, changed, place.selector(), ownership.NotEmpty, ownership.Handover)
		}
	}
}
