package weight

import (
	"context"
	"maps"
	"sync"
	"time"
)

// These are shares of a request at its limits.
const (
	// A sync that needs no more than light never waits.
	light = 1.0 / 64
	// A heavier one waits while the others of its namespace hold perNamespace, or all others hold inAll. Its own share does not
	// count, or lighter ones could keep it out for good. A namespace stays below inAll, so it cannot keep another out by itself.
	perNamespace = 0.25
	inAll        = perNamespace + 1
)

// A sync that finds no room comes back after retryAfter. Those of one namespace come back retrySpacing apart.
const (
	retryAfter   = 500 * time.Millisecond
	retrySpacing = 100 * time.Millisecond
)

// Room bounds the weight that syncs work on at one time. It never blocks, so that a sync that waits holds no worker.
// The zero Room is empty. It is safe for concurrent use.
type Room struct {
	mu     sync.Mutex
	inside map[*visit]bool
	// lastTurn is when the last sync of a namespace that was turned away is to come back.
	lastTurn map[string]time.Time
}

// Habit is what an object has needed lately. A sync asks for at least that, so it waits before it has spent anything.
type Habit float32

type visit struct {
	room      *Room
	namespace string
	// These are under the room's lock, since an adapter may send several requests at once.
	habit, needed, held float64
	turnedAway          bool
}

type visitKey struct{}

// Enter begins a sync, which must end with leave.
func (r *Room) Enter(ctx context.Context, namespace string, habit *Habit) (_ context.Context, leave func()) {
	v := &visit{room: r, namespace: namespace, habit: float64(*habit)}
	return context.WithValue(ctx, visitKey{}, v), func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.inside, v)
		if !v.turnedAway {
			v.habit /= 2 // It fades slowly, since not every sync reads the resource.
		}
		*habit = Habit(max(v.needed, v.habit))
	}
}

// Need says that the sync is about to work on so much. Unless the result is zero, it should end, and come back then.
// Outside of a Room it is always zero.
func Need(ctx context.Context, w Weight) (wait time.Duration) {
	v, inRoom := ctx.Value(visitKey{}).(*visit)
	if !inRoom {
		return 0
	}
	Used(ctx, w)
	return v.take()
}

// Used tells of work that could not be asked for beforehand, such as that on a reply. The next sync then asks for it.
func Used(ctx context.Context, w Weight) {
	if v, inRoom := ctx.Value(visitKey{}).(*visit); inRoom {
		v.room.mu.Lock()
		defer v.room.mu.Unlock()
		v.needed = max(v.needed, min(w.share(), 1))
	}
}

func (v *visit) take() (wait time.Duration) {
	r := v.room
	r.mu.Lock()
	defer r.mu.Unlock()
	share := max(v.needed, v.habit)
	if share <= max(light, v.held) {
		return 0
	}
	if r.inside == nil {
		r.inside, r.lastTurn = map[*visit]bool{}, map[string]time.Time{}
	}
	var near, all float64
	for other := range r.inside {
		if other == v {
			continue
		}
		if all += other.held; other.namespace == v.namespace {
			near += other.held
		}
	}
	if near < perNamespace && all < inAll {
		v.held, r.inside[v] = share, true
		return 0
	}
	now := time.Now()
	maps.DeleteFunc(r.lastTurn, func(_ string, turn time.Time) bool { return turn.Before(now) })
	wait = max(retryAfter, r.lastTurn[v.namespace].Add(retrySpacing).Sub(now))
	r.lastTurn[v.namespace], v.turnedAway = now.Add(wait), true
	return wait
}
