package reconciler

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/engine"
)

type reconciler[T client.Object] struct {
	kind    T
	adapter Adapter[T]
	opts    Options

	client    client.Client
	apiReader client.Reader
	events    events.EventRecorder
	engine    *engine.Engine
	claims    *claims

	mu       sync.Mutex
	memories map[types.NamespacedName]*memory
}

// memory is what is kept of an object between syncs. Only the worker that has the object touches it.
type memory struct {
	uid types.UID
	// resourceVersion is the newest that we have seen or written.
	resourceVersion string
	// setbacks counts the syncs in a row that did not get anywhere.
	setbacks int
	// conflicts counts those that lost to another writer of the object.
	conflicts int
}

// Reconcile takes one step for an object, tells its status, and schedules the next.
func (r *reconciler[T]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	obj, mem, err := r.fetch(ctx, req.NamespacedName)
	if apierrors.IsNotFound(err) {
		r.forget(req.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	defer func() { mem.resourceVersion = obj.GetResourceVersion() }()

	p := &pass[T]{reconciler: r, obj: obj, holder: &holder{client: r.client, obj: obj, finalizer: r.opts.Finalizer}}
	p.period = r.opts.SyncPeriod
	if obj.GetDeletionTimestamp() == nil {
		p.err = p.sync(ctx)
	} else {
		p.err = p.finalize(ctx)
	}
	p.announcePut(ctx)

	switch cause := p.cause(); {
	case p.released, errors.Is(ctx.Err(), context.Canceled):
		return reconcile.Result{}, nil
	case ctx.Err() != nil:
		return reconcile.Result{}, fmt.Errorf("the reconciliation timed out: %w", ctx.Err())
	case p.result.Phase == engine.StoreFailed && apierrors.IsNotFound(cause):
		return reconcile.Result{}, nil
	case apierrors.IsConflict(cause):
		return mem.afterConflict(), nil
	}

	mem.count(p.setBack(), p.result.Phase)
	if err := p.writeStatus(ctx, mem.setbacks); apierrors.IsConflict(err) {
		return mem.afterConflict(), nil
	} else if err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	mem.conflicts = 0
	return p.next(mem.setbacks), nil
}

// fetch reads the object from the cache, unless the cache has yet to see our own last write.
func (r *reconciler[T]) fetch(ctx context.Context, key types.NamespacedName) (T, *memory, error) {
	obj := r.kind.DeepCopyObject().(T)
	if err := r.client.Get(ctx, key, obj); err != nil {
		return obj, nil, err
	}
	mem := r.recall(key)
	if mem != nil {
		if order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), mem.resourceVersion); err == nil && order < 0 {
			obj = r.kind.DeepCopyObject().(T)
			if err := r.apiReader.Get(ctx, key, obj); err != nil {
				return obj, nil, err
			}
		}
		if mem.uid == obj.GetUID() {
			return obj, mem, nil
		}
		r.forget(key)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.memories == nil {
		r.memories = map[types.NamespacedName]*memory{}
	}
	r.memories[key] = &memory{uid: obj.GetUID()}
	return obj, r.memories[key], nil
}

func (r *reconciler[T]) recall(key types.NamespacedName) *memory {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.memories[key]
}

func (r *reconciler[T]) forget(key types.NamespacedName) {
	if mem := r.recall(key); mem != nil {
		r.engine.Store.Forget(string(mem.uid))
	}
	r.mu.Lock()
	delete(r.memories, key)
	r.mu.Unlock()

	r.claims.release(key)
	if forgetter, ok := r.adapter.(Forgetter); ok {
		forgetter.Forget(key)
	}
}
