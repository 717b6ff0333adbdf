package operator

import (
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// memory is what spares one ARMResource all API calls at rest. Losing it costs reads, never a write.
type memory struct {
	uid types.UID
	// pinned stands in for a pinAnnotation that was stripped.
	pinned atomic.Bool

	// Only the object's own sync uses these.
	generation int64
	inputs     map[dataRef]input
	compiled   *compiled // nil if there is no expression
	arrived    time.Time // in this shard
	takenOver  bool

	exports exportLog

	sharedMu sync.Mutex
	settled  bool                        // a sync has seen the resource at rest
	shared   map[v1alpha1.Pointer][]byte // JSON that others refer to; nil where Azure has none
}

// input holds those keys of a Secret or ConfigMap that the spec names.
type input struct {
	resourceVersion string
	data            map[string][]byte
}

func (a *adapter) memoryOf(obj *v1alpha1.ARMResource) *memory {
	key := client.ObjectKeyFromObject(obj)
	for {
		stored, found := a.memories.Load(key)
		if found && stored.(*memory).uid == obj.UID {
			return stored.(*memory)
		}
		fresh := &memory{uid: obj.UID}
		if found {
			a.memories.CompareAndSwap(key, stored, fresh)
		} else {
			a.memories.LoadOrStore(key, fresh)
		}
	}
}

// recall is memoryOf for an object that may have none, and needs none.
func (a *adapter) recall(obj *v1alpha1.ARMResource) *memory {
	if stored, found := a.memories.Load(client.ObjectKeyFromObject(obj)); found && stored.(*memory).uid == obj.UID {
		return stored.(*memory)
	}
	return nil
}

func (a *adapter) Forget(key types.NamespacedName) {
	a.memories.Delete(key)
	a.tenants.release(key)
}
