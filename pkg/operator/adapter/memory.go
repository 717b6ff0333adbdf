package adapter

import (
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/export"
)

// memory is what spares one ARMResource all API calls at rest. Losing it costs reads, never a write.
type memory struct {
	uid types.UID
	// pinned stands in for a pinAnnotation that was stripped.
	pinned atomic.Bool

	// Only the object's own sync uses these.
	generation int64
	inputs     map[armresource.DataRef]input
	compiled   *compiled // nil if there is no expression
	arrived    time.Time // in this shard
	takenOver  bool

	exports export.Log

	sharedMu sync.Mutex
	settled  bool                             // a sync has seen the resource at rest
	awaited  bool                             // a referrer has asked for a sync, to judge what it has read
	shared   map[v1alpha1.Pointer]sharedValue // what others refer to
}

// input holds those keys of a Secret or ConfigMap that the spec names.
type input struct {
	resourceVersion string
	// data is shared by all objects, so that many which name one Secret take no more memory than one.
	data    map[string]unique.Handle[string]
	drifted armresource.DriftedKeys
}

// memories are in a plain map, since a sync.Map takes more room for an entry than the entry itself.
type memories struct {
	mu    sync.Mutex
	byKey map[types.NamespacedName]*memory
}

func (a *adapter) memoryOf(obj *v1alpha1.ARMResource) *memory {
	a.memories.mu.Lock()
	defer a.memories.mu.Unlock()
	key := client.ObjectKeyFromObject(obj)
	if m := a.memories.byKey[key]; m != nil && m.uid == obj.UID {
		return m
	}
	if a.memories.byKey == nil {
		a.memories.byKey = map[types.NamespacedName]*memory{}
	}
	a.memories.byKey[key] = &memory{uid: obj.UID}
	return a.memories.byKey[key]
}

// recall is memoryOf for an object that may have none, and needs none.
func (a *adapter) recall(obj *v1alpha1.ARMResource) *memory {
	a.memories.mu.Lock()
	defer a.memories.mu.Unlock()
	if m := a.memories.byKey[client.ObjectKeyFromObject(obj)]; m != nil && m.uid == obj.UID {
		return m
	}
	return nil
}

func (a *adapter) Forget(key types.NamespacedName) {
	a.memories.mu.Lock()
	delete(a.memories.byKey, key)
	a.memories.mu.Unlock()
	a.tenants.release(key)
}
