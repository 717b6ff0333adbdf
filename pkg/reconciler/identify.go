package reconciler

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
)

// Identifier is an Adapter that can tell an object's resource where Locate would wait, such as for a parent.
// A deletion asks it about the other objects in the namespace that have not been synced, to find one that waits for the resource
// or names one beneath it. Without it, the reconciler asks Locate.
type Identifier[T client.Object] interface {
	// Identify may be called for any object at any time, and must not change it.
	// The zero ID or an error means that the resource is not known yet. Unless the error is wrapped by [Invalid],
	// the object may then be a new name for any that is being deleted, which waits for it. See [Matcher].
	Identify(ctx context.Context, obj T) (arm.ID, error)
}

// Matcher is an Adapter that can rule out a resource for an object whose own is not known yet, such as by its type and name.
// Deletions of other resources then need not wait for that object.
type Matcher[T client.Object] interface {
	// MayName may be called for any object at any time, and must not change it.
	MayName(obj T, id arm.ID) bool
}

// locateWait is how long another object's pass is given to locate its resource.
const locateWait = 200 * time.Millisecond

// identify returns the resource that another object names. If that is not known, relevant says whether it may be one of the resources.
func (r *reconciler[T]) identify(ctx context.Context, other T, resources []arm.ID) (id arm.ID, relevant bool, err error) {
	if identifier, ok := r.adapter.(Identifier[T]); ok {
		id, err = identifier.Identify(ctx, other)
	} else {
		id, err = r.locateOther(ctx, other)
	}
	if _, busy := errors.AsType[pacedError](err); busy || err == nil && !id.IsZero() {
		return id, true, err
	}
	matcher, matches := r.adapter.(Matcher[T])
	marked, _ := errors.AsType[*adapterError](err)
	return arm.ID{}, slices.ContainsFunc(resources, func(id arm.ID) bool {
		return matches && matcher.MayName(other, id) || !matches && (marked == nil || !marked.stalled)
	}), nil
}

func (r *reconciler[T]) locateOther(ctx context.Context, other T) (arm.ID, error) {
	turn := r.turnOf(client.ObjectKeyFromObject(other))
	if last := turn.located.Load(); last != nil && last.uid == other.GetUID() && last.generation == other.GetGeneration() {
		return last.id, nil
	}
	if !turn.TryLock() {
		return arm.ID{}, Paced(locateWait)
	}
	defer turn.Unlock()
	address, err := r.adapter.Locate(ctx, other.DeepCopyObject().(T))
	if err == nil {
		turn.note(other, address.ID)
	}
	return address.ID, err
}

// turn is a lock on one object, since an Adapter is never called concurrently for the same one.
type turn struct {
	sync.Mutex
	located atomic.Pointer[location]
}

// location is the resource that one generation of an object names.
type location struct {
	uid        types.UID
	generation int64
	id         arm.ID
}

func (t *turn) note(obj client.Object, id arm.ID) {
	t.located.Store(&location{obj.GetUID(), obj.GetGeneration(), id})
}

func (r *reconciler[T]) turnOf(key types.NamespacedName) *turn {
	if _, identifies := r.adapter.(Identifier[T]); identifies {
		return &turn{} // No other object's pass will ask for it, so it need not be kept.
	}
	stored, _ := r.turns.LoadOrStore(key, &turn{})
	return stored.(*turn)
}
