package reconciler

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
)

// Identifier is an Adapter that can tell an object's resource where Locate would wait, such as for a parent.
// The reconciler asks it about other objects than the one being synced, to find owners whose record is lost,
// and the object that waits for the resource of a deleted one. Without it, the reconciler asks Locate.
type Identifier[T client.Object] interface {
	// Identify may be called for any object at any time, and must not change it.
	// The zero ID, and an error wrapped by [Invalid] or [Waiting], mean that the object stands for no resource yet.
	Identify(ctx context.Context, obj T) (arm.ID, error)
}

// locateWait is how long another object's pass is given to locate its resource.
const locateWait = 200 * time.Millisecond

// identify returns the resource that another object names, or the zero ID.
func (r *reconciler[T]) identify(ctx context.Context, other T) (id arm.ID, err error) {
	if identifier, ok := r.adapter.(Identifier[T]); ok {
		id, err = identifier.Identify(ctx, other)
	} else {
		id, err = r.locateOther(ctx, other)
	}
	if _, marked := errors.AsType[*adapterError](err); marked {
		return arm.ID{}, nil
	}
	return id, err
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
