package bulk

import (
	"cmp"
	"time"

	"github.com/putless/putless/pkg/arm"
)

const (
	// usualPageSize stands in for a list's length until it has been read. Providers choose their own.
	usualPageSize = 50
	// slowPage stands in for a page's latency after a start, when nothing says how long the last process took.
	slowPage = 2 * time.Second
	// longestRest is also how many periods a list's length is remembered for.
	longestRest = 64
)

// rests are the periods for which a list is left alone after its first, second and later rounds in a row that did not pay.
// A single one may be bad luck.
var rests = [...]int{0, 8, longestRest}

// list is one collection, as one family reads it.
type list struct {
	*family
	collection arm.Collection
	key        string
	// wider is the list by subscription that covers this one, if any.
	wider *list
	// residents counts the members whose home this is, and listable those that the list could serve.
	residents, listable int

	// round is the latest, and measured the number of pages of the one before.
	round    *round
	measured int
	// latency is what a page usually takes.
	latency time.Duration

	strikes   int
	restUntil time.Time

	// catchUp is the slot of the latest round that was called for by an outage, and outages counts those in a row.
	catchUp time.Time
	outages int
}

// length is the number of pages that a round is expected to take.
func (l *list) length(now time.Time) int {
	guess := max((l.listable+usualPageSize-1)/usualPageSize, 1)
	if l.round == nil || now.Sub(l.round.began) > longestRest*l.period {
		return guess
	}
	return max(cmp.Or(l.measured, guess), l.round.pages)
}

// spacing is the time between two pages. A list that was read at once would leave the items of its
// last pages to grow old, while their syncs wait for the quota of the next round.
func (l *list) spacing(latency time.Duration, now time.Time) time.Duration {
	byQuota := time.Duration(1.25 * float64(time.Second) / l.quotas.Pages) // The pacer uses four fifths.
	return min(max(byQuota, latency*3/2), l.period*4/5/time.Duration(l.length(now)))
}

func (l *list) duration(latency time.Duration, now time.Time) time.Duration {
	return l.spacing(latency, now) * time.Duration(l.length(now))
}

// hasBegun reports whether the latest round can answer for a slot. One from the future was read before the clock was set back.
func (l *list) hasBegun(slot, now time.Time) bool {
	return l.round != nil && !l.round.slot.Before(slot) && !l.round.began.After(now)
}

// roundFor returns the round that answers for a slot, or nil if the list is resting.
func (l *list) roundFor(slot, now time.Time) *round {
	if l.hasBegun(slot, now) {
		return l.round
	}
	if last := l.round; last != nil && !last.judged {
		l.judge(last, now)
	}
	if now.Before(l.restUntil) {
		return nil
	}
	l.round = &round{list: l, slot: slot, began: now, spacing: l.spacing(l.latency, now)}
	return l.round
}

// judge stops using a list for a while if its pages cost more requests than the GETs they replace.
// That happens when the list fails, or when too few of its items match their GETs.
func (l *list) judge(past *round, now time.Time) {
	if past.judged = true; past.inOutage() {
		return
	}
	if l.measured = past.pages; past.slot.Equal(l.catchUp) && !past.broken {
		return // It was only for the members that had fallen behind.
	}
	if float64(past.served) > l.price(past.pages+past.failures) {
		l.strikes = 0
		return
	}
	l.restUntil = now.Add(time.Duration(rests[min(l.strikes, len(rests)-1)]) * l.period)
	l.strikes++
}
