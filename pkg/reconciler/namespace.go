package reconciler

import (
	"context"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// namespaceEdits wakes the objects in a Namespace whose annotations change.
func (r *reconciler[T]) namespaceEdits(config *rest.Config) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		r.namespaces.Changed = func(ctx context.Context, namespace string) {
			objects, err := r.peers.list(ctx, r.peers.own, client.InNamespace(namespace))
			if err != nil {
				log.FromContext(ctx).Error(err, "Cannot find the objects to wake", "namespace", namespace)
			}
			for _, obj := range objects {
				queue.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
			}
		}
		if config == nil {
			return nil // With no server to watch, the cache reads each Namespace again now and then.
		}
		return r.namespaces.Watch(ctx, config)
	})
}

// inherited returns the annotations of the object's Namespace. The watch may lag, so the API server is asked
// before a deletion, and for a new object, which may have been applied together with its Namespace.
//
//safeguard:policy-of-the-namespace
func (p *pass[T]) inherited(ctx context.Context) (map[string]string, error) {
	if p.obj.GetDeletionTimestamp() != nil || p.memory.wakeAt.IsZero() && !p.wasReady() {
		return p.namespaces.Fresh(ctx, p.obj.GetNamespace())
	}
	return p.namespaces.Annotations(ctx, p.obj.GetNamespace())
}
