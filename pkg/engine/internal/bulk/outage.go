package bulk

import "time"

// After a round has failed in an outage, the wait for the next doubles from firstCatchUp to longestCatchUp.
// It is never more than a third of the period.
const firstCatchUp, longestCatchUp = 30 * time.Second, 5 * time.Minute

// inOutage reports whether GETs have failed along with the round. The fault is then ARM's, and says nothing about the list.
func (rd *round) inOutage() bool {
	return rd.broken && rd.list.account.getFailed.After(rd.began.Add(-time.Minute))
}

// CatchUp is for a sync whose Answer was Broken, and whose GET has failed or has to wait for quota. In an outage, it lets
// another round of the list answer that sync, and returns the time to it. Otherwise it returns 0.
//
// Without that round, every resource that fell due during the outage would need a GET, which for a large fleet takes many periods.
func (r *Reader) CatchUp(res Resource, getFailed bool) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	m, now := r.members[res.Owner], r.now()
	if m == nil || m.list == nil || m.list.round == nil || res.Request == nil {
		return 0
	}
	l := m.list
	if getFailed {
		l.account.getFailed = now
	}
	if l.round.inOutage() && !l.catchUp.After(l.round.slot) {
		l.catchUp = now.Add(min(firstCatchUp<<min(l.outages, 10), longestCatchUp, l.period/3)).Truncate(time.Millisecond)
		l.outages++
	}
	if !l.catchUp.After(now) {
		return 0
	}
	m.slot, m.deadline, m.catchesUp = l.catchUp, l.catchUp.Add(res.patience()), true
	return m.expectIn(l.catchUp.Sub(now)+m.offset(), now)
}
