package intercept

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

const (
	// forgetAfter is longer than any sync period in use.
	forgetAfter = 7 * 24 * time.Hour
	// dropRequestAfter bounds how long a body, with its secrets, is kept for a baseline that may never come.
	dropRequestAfter = time.Hour
	sweepEvery       = 10 * time.Minute
)

// tracker serializes the writes to each resource, and remembers what the records cannot.
type tracker struct {
	mu        sync.Mutex
	resources map[string]*resource
	swept     time.Time

	// pendingBytes is the size of all pending requests.
	pendingBytes atomic.Int64
}

type resource struct {
	tracker *tracker
	id      arm.ID
	turn    chan struct{}

	// These are guarded by the tracker's mutex.
	users int
	used  time.Time
	// distrusted is set once a write has reached Azure without voiding the record.
	distrusted bool

	// These are guarded by the turn.
	// owner is the holder in which the last record was kept. Any other holder has missed a write.
	owner string
	// cached is the holder whose record was last loaded, and so is in the store's memory.
	cached  string
	pending *pendingRequest
	// unanswered is the last write of unknown outcome that this process forwarded.
	unanswered drift.Unanswered
}

// lock waits for the resource's turn, or for the caller to give up.
func (t *tracker) lock(ctx context.Context, id arm.ID, now time.Time) (*resource, error) {
	t.mu.Lock()
	r := t.resources[id.Key()]
	if r == nil {
		r = &resource{tracker: t, id: id, turn: make(chan struct{}, 1)}
		t.resources[id.Key()] = r
	}
	r.users, r.used = r.users+1, now
	t.mu.Unlock()

	select {
	case r.turn <- struct{}{}:
		return r, nil
	case <-ctx.Done():
		r.leave()
		return nil, ctx.Err()
	}
}

func (r *resource) unlock() {
	<-r.turn
	r.leave()
}

func (r *resource) leave() {
	r.tracker.mu.Lock()
	defer r.tracker.mu.Unlock()
	r.users--
}

func (r *resource) setDistrusted(distrusted bool) {
	r.tracker.mu.Lock()
	defer r.tracker.mu.Unlock()
	r.distrusted = distrusted
}

// trusts reports whether the owner's record has seen every write that this process has.
func (r *resource) trusts(owner string) bool {
	r.tracker.mu.Lock()
	defer r.tracker.mu.Unlock()
	return !r.distrusted && (r.owner == "" || r.owner == owner)
}

// distrustWithin stops trusting the records of a resource and of all beneath it, wherever they are kept.
func (t *tracker) distrustWithin(id arm.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for key, r := range t.resources {
		r.distrusted = r.distrusted || id.Contains(key)
	}
}

// sweep returns the resources that it has dropped. It calls abandon with the key of each whose operation, if any, nobody follows.
func (t *tracker) sweep(now time.Time, abandon func(key string)) (dropped []*resource) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.swept) < sweepEvery {
		return nil
	}
	t.swept = now
	for key, r := range t.resources {
		idle := now.Sub(r.used)
		if r.users > 0 || idle <= dropRequestAfter {
			continue
		}
		r.dropPending()
		abandon(key)
		if idle > forgetAfter {
			delete(t.resources, key)
			dropped = append(dropped, r)
		}
	}
	return dropped
}
