package reconciler

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/weight"
)

// memory is what is kept of an object between syncs. Only the worker that has the object touches it.
type memory struct {
	uid types.UID
	// resourceVersion is the newest that we have seen or written.
	resourceVersion string
	memo            goal.Memo
	// unknownAnnotations are those that the object has been warned of.
	unknownAnnotations []string
	// exportsReadBody says that the last export asked for the resource's body, which no list keeps.
	exportsReadBody bool
	habit           weight.Habit

	// graceEnds is until when a PUT of the request with the digest graceFor waits for the objects of children.
	graceEnds time.Time
	graceFor  string

	// failedPasses counts the syncs in a row that failed or had to wait.
	failedPasses int
	// conflicts counts the syncs whose write to the object conflicted with someone else's.
	conflicts int

	// wakeAt is when the next pass is scheduled. One that comes earlier was prompted by an event.
	wakeAt time.Time
	// due is wakeAt as it was before any wait for quota.
	due time.Time
	// settledAt is the end of the last complete sync, and paced says that quota has held up the next.
	settledAt time.Time
	paced     bool
}

type memories struct {
	mu    sync.Mutex
	byKey map[types.NamespacedName]*memory
}

func (m *memories) get(key types.NamespacedName) *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byKey[key]
}

func (m *memories) add(key types.NamespacedName, uid types.UID) *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byKey == nil {
		m.byKey = map[types.NamespacedName]*memory{}
	}
	m.byKey[key] = &memory{uid: uid}
	return m.byKey[key]
}

func (m *memories) remove(key types.NamespacedName) *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	removed := m.byKey[key]
	delete(m.byKey, key)
	return removed
}
