package reconciler

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

type reconciler[T client.Object] struct {
	core    *core
	kind    T
	adapter Adapter[T]
	client  client.Client

	feed  *changefeed.Feed // nil unless one is asked for
	peers *peers.Kind
	turns sync.Map // types.NamespacedName to *turn

	room      weight.Room
	memories  memories
	stretched stretchLog
	// started counts the objects that were found Ready when first seen.
	started atomic.Int64
}

// Reconcile takes one step for an object, writes its status, and schedules the next step.
func (r *reconciler[T]) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	turn := r.turnOf(req.NamespacedName)
	turn.Lock()
	defer turn.Unlock()
	obj, mem, err := r.fetch(ctx, req.NamespacedName)
	switch {
	case apierrors.IsNotFound(err):
		r.forget(req.NamespacedName)
		r.turns.Delete(req.NamespacedName)
		return reconcile.Result{}, nil
	case errors.Is(err, errNotCached):
		return reconcile.Result{RequeueAfter: recheck}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	p := r.newPass(obj, mem, turn)
	ctx = arm.WithCounter(ctx, p.opts.Metrics.Request)
	hadBaseline := r.feed != nil && p.record().Hash != ""
	result, err := p.run(ctx)
	p.reportToFeed(hadBaseline)
	mem.resourceVersion = obj.GetResourceVersion()
	p.track(ctx, result.RequeueAfter)
	p.followLists(ctx)
	return result, err
}

func (p *pass[T]) run(ctx context.Context) (reconcile.Result, error) {
	mem := p.memory
	ctx, leave := p.room.Enter(ctx, p.obj.GetNamespace(), &mem.habit)
	defer leave()
	take := p.sync
	if p.deleting {
		take = p.finalize
	}
	err := take(ctx)
	if _, paced := errors.AsType[pacedError](err); errors.Is(err, peers.ErrCacheBehind) {
		p.conclude(Paced(time.Second))
	} else if !paced || !p.refreshing() || p.owesBody() {
		// An export that is merely being refreshed keeps its place in the queue for a later sync, and does not hold up the look for drift.
		p.conclude(err)
	}
	p.releaseUnlessWritten()
	p.attribute(ctx)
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

	mem.count(p.needsBackoff(), p.result.Phase)
	if err := p.writeStatus(ctx); apierrors.IsConflict(err) {
		return mem.afterConflict(), nil
	} else if apierrors.IsNotFound(err) {
		log.FromContext(ctx).Info("Cannot write the status: the object is gone, or its CRD has no status subresource")
	} else if err != nil {
		return reconcile.Result{}, err
	}
	mem.conflicts = 0
	return p.next(), nil
}

// errNotCached is for an object that was made again under its name, while the cache still has the old one.
// The cache may then lack other objects' claims to the resource as well.
var errNotCached = errors.New("the cache has yet to see the object")

// fetch reads the object from the cache, unless the cache has yet to see our own last write.
func (r *reconciler[T]) fetch(ctx context.Context, key types.NamespacedName) (T, *memory, error) {
	obj := r.kind.DeepCopyObject().(T)
	if err := r.client.Get(ctx, key, obj); err != nil {
		return obj, nil, err
	}
	if mem := r.memories.get(key); mem != nil {
		if order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), mem.resourceVersion); err == nil && order < 0 {
			cached := obj.GetUID()
			obj = r.kind.DeepCopyObject().(T)
			if err := r.core.apiReader.Get(ctx, key, obj); err != nil {
				return obj, nil, err
			}
			if obj.GetUID() != cached {
				return obj, nil, errNotCached
			}
		}
		if mem.uid == obj.GetUID() {
			return obj, mem, nil
		}
		r.forget(key)
	}
	return obj, r.memories.add(key, obj.GetUID()), nil
}

func (r *reconciler[T]) forget(key types.NamespacedName) {
	if mem := r.memories.remove(key); mem != nil {
		r.core.engine.Forget(string(mem.uid))
		r.core.opts.Metrics.Untrack(string(mem.uid))
		r.peers.Release(mem.uid)
	}
	if r.feed != nil {
		r.feed.Forget(key)
	}
	if forgetter, ok := r.adapter.(Forgetter); ok {
		forgetter.Forget(key)
	}
}
