package bulk

import (
	"slices"
	"time"

	"github.com/putless/putless/pkg/internal/slot"
)

// Count notes a resource at rest after a start, and returns when to Look for it. It returns 0 if no list could serve this one.
func (r *Reader) Count(res Resource) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.enroll(res)
	if m == nil || !m.listable {
		return 0
	}
	r.lastCounted = r.now()
	m.counted, m.hasher = r.lastCounted, res.Request.ItemHasher(m.hasher)
	return res.lull()
}

// lull is how long no further resource must have been counted, for the count to be taken as complete.
func (res *Resource) lull() time.Duration {
	return max(min(res.Period/100, 5*time.Second), time.Millisecond)
}

// scheduleFirst returns the wait before the first sync after a start. It is asked again after each wait, since the plan changes as lists are tried.
func (r *Reader) scheduleFirst(m *member, res Resource, now time.Time) time.Duration {
	if m.counted.After(now) {
		m.counted = now // The clock has been set back.
	}
	// The plan depends on how many resources there are, and a page is of use only to those that have been counted.
	if wait := min(r.lastCounted.Add(res.lull()).Sub(now), m.counted.Add(res.Period/20).Sub(now)); wait > 0 {
		return min(wait, res.lull())
	}
	if wait := m.firstDue(res, r.choose(m, now), now).Sub(now); wait > 0 {
		return wait
	}
	start := m.counted
	if !r.assign(m, res, now) {
		return 0
	}
	l := m.list
	at, _ := l.firstSlot(start, now)
	m.slot, m.deadline = at, now.Add(l.duration(l.latency, now)+res.patience())
	// All who come ahead of the list's slot share one round.
	if m.ahead = now.Before(at); m.ahead {
		if m.slot = now; l.hasBegun(start, now) {
			m.slot = l.round.slot
		}
	}
	return 0
}

// firstDue returns the time of the first sync by the given list, which may be nil.
//
// The last process may have found that list useless, and synced the member in another slot. To wait for the list's slot would then
// leave up to two periods between two syncs, so the member comes at the earliest slot that it may have had.
// That costs an extra round of the list. There can be too many lists of siblings for that, so those are trusted once one has served.
func (m *member) firstDue(res Resource, l *list, now time.Time) time.Time {
	_, own := slot.First(res.ID.Key(), m.counted, res.Period)
	if l == nil {
		return own
	}
	_, ofList := l.firstSlot(m.counted, now)
	if l == m.home && l.trust.borneOut {
		return ofList
	}
	_, ofSiblings := m.home.firstSlot(m.counted, now)
	return slices.MinFunc([]time.Time{own, ofSiblings, ofList}, time.Time.Compare)
}

// firstSlot is slot.First for a list. A round that the restart has cut short begins again, or the members of its last pages would miss a period.
func (l *list) firstSlot(start, now time.Time) (at, serveAt time.Time) {
	return slot.First(l.key, start.Add(-l.duration(slowPage, now)), l.period)
}
