// Package bulk reads resources at rest by listing their collections. It decides which lists are worth their pages,
// gives the members of a list one slot in the period, and keeps a digest of what each page showed of them.
//
// Nothing runs in the background. The syncs that wait for a list read its pages, as far as the quota allows.
// docs/reference/bulk-reads.md describes the whole.
package bulk

import (
	"context"
	"sync"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// Reader knows the resources of one process. It is safe for concurrent use, as long as no resource has two steps at once.
// Forget may be called at any time.
type Reader struct {
	// always lists wherever that is cheaper, and not only where single GETs would press on a quota.
	always bool
	now    func() time.Time

	mu       sync.Mutex
	members  map[string]*member // by owner
	accounts map[accountKey]*account
	types    map[string]*trust // by type, in lower case
	// lastCounted is when the latest resource was found at rest after a start.
	lastCounted time.Time
}

// NewReader returns a Reader that knows no resource yet.
func NewReader(always bool, now func() time.Time) *Reader {
	return &Reader{always: always, now: now, members: map[string]*member{}, accounts: map[accountKey]*account{}, types: map[string]*trust{}}
}

// Resource is one that is synced periodically.
type Resource struct {
	// Owner names the object that stands for it.
	Owner      string
	Client     *arm.Client
	ID         arm.ID
	APIVersion string
	Period     time.Duration
	// Request is nil if only a GET will do for the resource's next sync.
	Request *drift.Request
}

// patience is how far past its period a sync may be kept waiting for a list.
func (res *Resource) patience() time.Duration { return res.Period / 5 }

// Schedule notes that a resource is settled, and whether a list had said so. It returns the time to the next sync,
// or 0 if that is a GET in the resource's own slot.
func (r *Reader) Schedule(res Resource, listed bool) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, now := r.enroll(res), r.now()
	if m == nil {
		return 0
	}
	m.spent, m.catchesUp = true, false
	if listed && m.page != nil {
		m.sinceGet++
		m.page.round.served++
		m.home.trust.borneOut = true
	} else {
		m.sinceGet = 0
	}
	if !r.assign(m, res, now) {
		return 0
	}
	m.deadline = now.Add(res.Period + res.patience())
	return m.expectIn(m.takeSlot(now), now)
}

// Answer is what a list has to say about a periodic sync. The zero Answer leaves the sync to a GET.
type Answer struct {
	// Wait, if set, is when to ask again. Paced says that it is a wait for quota.
	Wait  time.Duration
	Paced bool

	// Began is when the list began that has shown the Item, and zero if none has.
	Began time.Time
	Item  drift.Item
	// Audit says that it is the resource's turn for a GET, whatever the item shows.
	Audit bool

	// Broken says that the list has failed, as in an outage. CatchesUp says that this answer is about the round that repeats the failed one.
	Broken, CatchesUp bool

	// Pages is how many were read meanwhile.
	Pages int
}

// Look answers a periodic sync of a resource at rest. It reads pages of the resource's list, if they are due.
func (r *Reader) Look(ctx context.Context, res Resource) Answer {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, now := r.members[res.Owner], r.now()
	if m == nil || !m.is(res) || res.Request == nil {
		return Answer{}
	}
	m.arrive(now)
	answer := r.answer(ctx, m, res, now)
	m.expectIn(answer.Wait, r.now())
	if answer.CatchesUp = m.catchesUp; answer.Wait == 0 && answer.Began.IsZero() && !m.slot.IsZero() && m.list != nil {
		answer.Broken = m.list.round != nil && m.list.round.broken
	}
	return answer
}

func (r *Reader) answer(ctx context.Context, m *member, res Resource, now time.Time) Answer {
	if !m.counted.IsZero() {
		if wait := r.scheduleFirst(m, res, now); wait > 0 {
			return Answer{Wait: wait}
		}
	}
	if m.slot.IsZero() || m.home.trust.lost != "" {
		return Answer{}
	}
	if early := m.slot.Sub(now); early > res.Period/100 {
		return Answer{}
	} else if early > 0 {
		return Answer{Wait: early} // Timers do not follow the wall clock.
	}
	return r.await(ctx, m, res)
}

// Void keeps every list from answering for a resource until it is scheduled again.
func (r *Reader) Void(owner string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m := r.members[owner]; m != nil {
		m.slot, m.counted, m.catchesUp = time.Time{}, time.Time{}, false
	}
}

// Forget drops a resource that is no longer synced.
func (r *Reader) Forget(owner string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.remove(owner)
}
