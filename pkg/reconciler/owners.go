package reconciler

import (
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/arm"
)

// owners is what a Syncer remembers between calls. Nobody tells it that an owner is gone, so it forgets those that it has not heard of
// for a while. That costs nothing: their records are on the objects.
type owners struct {
	mu    sync.Mutex
	byUID map[types.UID]*knownOwner
	swept time.Time
}

// knownOwner's lock guards its resources, and the caller's object.
type knownOwner struct {
	sync.Mutex
	resources map[string]*knownResource
	used      time.Time
}

// knownResource is touched only by the call that has the resource.
type knownResource struct {
	memory
	// key is that of its record in the store, and of its gauges.
	key string
	// last is what the caller was last told, for that generation of the owner.
	last       summary
	generation int64
}

func (o *owners) of(uid types.UID, c *core) *knownOwner {
	o.mu.Lock()
	defer o.mu.Unlock()
	if now, kept := c.now(), max(3*c.opts.SyncPeriod, time.Hour); now.Sub(o.swept) > kept/4 {
		o.swept = now
		maps.DeleteFunc(o.byUID, func(_ types.UID, owner *knownOwner) bool {
			if now.Sub(owner.used) <= kept {
				return false
			}
			owner.forget(c, func(string) bool { return true })
			return true
		})
	}
	if o.byUID == nil {
		o.byUID = map[types.UID]*knownOwner{}
	}
	if o.byUID[uid] == nil {
		o.byUID[uid] = &knownOwner{resources: map[string]*knownResource{}}
	}
	o.byUID[uid].used = c.now()
	return o.byUID[uid]
}

func (o *owners) forget(uid types.UID, c *core, chosen func(id string) bool) {
	o.of(uid, c).forget(c, chosen)
}

func (o *knownOwner) forget(c *core, chosen func(id string) bool) {
	o.Lock()
	defer o.Unlock()
	for id, resource := range o.resources {
		if chosen(id) {
			c.engine.Forget(resource.key)
			c.opts.Metrics.Untrack(resource.key)
			delete(o.resources, id)
		}
	}
}

func (o *knownOwner) resource(id arm.ID) *knownResource {
	if o.resources[id.Key()] == nil {
		o.resources[id.Key()] = &knownResource{}
	}
	return o.resources[id.Key()]
}
