package bulk

import (
	"hash/maphash"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/slot"
)

// member is what is kept of a resource.
type member struct {
	key uint64
	// home is the list of its siblings, and list the one that it waits for, if any.
	home, list *list
	listable   bool
	hasher     *drift.ItemHasher

	// counted is when the member was first seen after a start, until its first sync has been scheduled.
	counted time.Time
	// slot is that of the round that may answer the next sync. If it is zero, the sync needs a GET. So it does after the deadline.
	slot, deadline time.Time
	// expected is when the member was told to come back, and zero once it has been left to its GET.
	expected time.Time
	// ahead says that the first sync after a start has come before the slot of its list.
	ahead bool
	// catchesUp says that the slot is that of a round after an outage.
	catchesUp bool
	// sinceGet counts the syncs in a row that a list has answered.
	sinceGet int

	// page is where the member was last seen, and leads says that no other came before it there.
	page  *page
	leads bool
	// item is what was shown, and raw the digest of its very bytes.
	item drift.Item
	raw  uint64
	// spent says that a sync has ended since the item was shown. It would tell the next nothing new.
	spent bool
}

// seed is random, so that nobody can give a resource a name whose digest is another's.
var seed = maphash.MakeSeed()

func keyOf(text string) uint64 { return maphash.String(seed, text) }

func (m *member) is(res Resource) bool {
	f := m.home.family
	return f.account.client == res.Client && f.apiVersion == res.APIVersion && f.period == res.Period && m.key == keyOf(res.ID.Key())
}

// awaits reports whether the list's item is of use to the member. One that has only been counted may yet join any list.
func (m *member) awaits(l *list) bool {
	return m.hasher != nil && (m.list == l || !m.counted.IsZero())
}

// join has the member wait for a list, which may be nil, and no longer for its former one.
func (m *member) join(l *list) {
	if m.list = l; m.page != nil && m.page.round.list != l {
		m.page = nil
	}
}

// shownIn reports whether the member's item is from the round, which may be nil.
func (m *member) shownIn(rd *round) bool { return m.page != nil && m.page.round == rd }

// expectIn notes when the member is to come back, and returns the wait.
func (m *member) expectIn(wait time.Duration, now time.Time) time.Duration {
	if m.expected = (time.Time{}); wait > 0 {
		m.expected = now.Add(wait)
	}
	return wait
}

// arrive extends the deadline by however late the sync is. An operator that is behind would otherwise turn to GETs, and fall further behind.
func (m *member) arrive(now time.Time) {
	if !m.expected.IsZero() && now.After(m.expected) {
		m.deadline = m.deadline.Add(now.Sub(m.expected))
	}
}

// takeSlot chooses the round of the member's list that is to answer its next sync, and returns the time to that sync.
func (m *member) takeSlot(now time.Time) time.Duration {
	period, soon := m.list.period, now.Add(time.Millisecond)
	m.slot = soon.Add(slot.Until(m.list.key, soon, period))
	wait, longest := m.slot.Sub(now)+m.offset(), period+period/10
	if wait <= longest {
		return wait
	}
	// The sync has come ahead of the member's turn in a long list, so its turn in the next round would be too late.
	switch current := m.slot.Add(-period); {
	case !m.list.hasBegun(current, now):
		m.slot = time.Time{}
	case m.shownIn(m.list.round):
		return longest // This round has nothing newer to show, so the member will run ahead in the next.
	default:
		m.slot = current
	}
	return wait - period
}

// offset is when the member's sync comes after its list's slot. The first member of a page reads it,
// and the others come once that is done.
func (m *member) offset() time.Duration {
	if m.page == nil {
		return 0
	}
	turn := m.page.index + 1
	if m.leads {
		turn--
	}
	return m.list.round.spacing * time.Duration(turn)
}

func (m *member) setListable(listable bool) {
	if m.listable == listable {
		return
	}
	change := 1
	if m.listable = listable; !listable {
		change = -1
	}
	for l := m.home; l != nil; l = l.wider {
		l.listable += change
	}
	m.home.plan.changes++
}
