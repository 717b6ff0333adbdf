package bulk

import (
	"math"
	"time"

	"github.com/putless/putless/pkg/drift"
)

const (
	// pressingShare is the part of a quota that single GETs may take before lists are worth their risk.
	pressingShare = 0.25
	// wholeListShare is the most that a list by subscription may cost, as a part of what the lists by group do.
	// Those are spread over the period, and a restart loses little of them.
	wholeListShare = 0.8
)

// plan is what holds for all of a family. It takes a walk over every list, so it is made afresh only now and then.
type plan struct {
	made time.Time
	// changes counts the members that have come or gone since.
	changes int
	// pressing says that single GETs would take too much of a quota.
	pressing       bool
	bySubscription bool
}

// assign chooses the list for a member's next sync, and reports whether there is one.
func (r *Reader) assign(m *member, res Resource, now time.Time) bool {
	m.join(r.choose(m, now))
	m.slot, m.counted, m.ahead = time.Time{}, time.Time{}, false
	if m.list == nil {
		m.hasher, m.item = nil, drift.Item{}
		return false
	}
	m.hasher = res.Request.ItemHasher(m.hasher)
	return true
}

func (r *Reader) choose(m *member, now time.Time) *list {
	f := m.home.family
	if !m.listable || f.trust.lost != "" {
		return nil
	}
	if f.plan.changes > f.size/10 || now.Sub(f.plan.made) > f.period/100 {
		f.plan = plan{made: now, pressing: f.pressing(), bySubscription: f.wholeListPays(now)}
	}
	switch wider := m.home.wider; {
	case !r.always && !f.plan.pressing:
		return nil
	case f.plan.bySubscription && wider != nil && wider.pays(now):
		return wider
	case m.home.pays(now):
		return m.home
	}
	return nil
}

// pressing reports whether the account's resources, read one by one, would take too much of a quota that this family draws on.
func (f *family) pressing() bool {
	for name, perSecond := range f.quotas.Gets {
		demand := 0.0
		for _, other := range f.account.families {
			if _, shares := other.quotas.Gets[name]; shares {
				demand += float64(other.size) / other.period.Seconds()
			}
		}
		if demand > perSecond*pressingShare {
			return true
		}
	}
	return false
}

func (f *family) wholeListPays(now time.Time) bool {
	if f.whole == nil {
		return false
	}
	byGroup := 0.0
	for _, home := range f.homes {
		if home.wider != nil {
			byGroup += min(home.cost(now), float64(home.listable))
		}
	}
	return f.whole.cost(now) < byGroup*wholeListShare
}

func (l *list) pays(now time.Time) bool { return l.cost(now) < float64(l.listable) }

// cost is what a period of the list and of its audits takes of the quotas, in GETs.
func (l *list) cost(now time.Time) float64 {
	if now.Before(l.restUntil) {
		return math.Inf(1)
	}
	return l.price(l.length(now)) + float64(l.listable)/auditEvery
}

// price converts pages to GETs. A page is dearer where the provider allows fewer lists than GETs.
func (f *family) price(pages int) float64 { return float64(pages) * f.getsPerSecond / f.quotas.Pages }
