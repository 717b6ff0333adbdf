package bulk

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/slot"
)

const (
	// pagesPerStep keeps one sync from holding its worker for the whole of a long list.
	pagesPerStep = 8
	// maxFailures is how many pages of a round may fail.
	maxFailures = 3
)

// round is one reading of a list.
type round struct {
	list        *list
	slot, began time.Time
	spacing     time.Duration

	// next leads to the next page, and followed holds the digests of the links that led to the others.
	next     string
	followed map[uint64]bool
	// over says that no further page is read.
	over bool
	// broken says that it is over because ARM did not answer, or answered with errors that may pass.
	broken   bool
	inFlight bool
	retryAt  time.Time

	// barren counts the last pages that showed no new member.
	pages, barren, failures int
	// seen counts the members that were shown, and served those whose syncs then needed no GET.
	seen, served int
	judged       bool
}

// page is one page of one round.
type page struct {
	round *round
	index int
	link  string
}

// await reads on until a page shows the member, it has to wait, or it gives the list up for this sync.
func (r *Reader) await(ctx context.Context, m *member, res Resource) (answer Answer) {
	for ; ; answer.Pages++ {
		if m.list == nil {
			return answer // It was forgotten while it read a page.
		}
		now := r.now()
		rd := m.list.roundFor(m.slot, now)
		switch {
		case m.shownIn(rd) && m.spent:
			return answer
		case m.shownIn(rd):
			answer.Began, answer.Item, answer.Audit = rd.began, m.item, m.isAudited(res)
			return answer
		case rd == nil, rd.over, now.After(m.deadline), ctx.Err() != nil:
			return answer
		}
		wait := rd.untilTurnOf(m, now)
		if wait == 0 && answer.Pages < pagesPerStep {
			// Pages go ahead of routine GETs: each serves many syncs.
			if wait = res.Client.AdmitPage(rd.list.collection, arm.Repair); wait == 0 {
				r.readNext(ctx, rd)
				continue
			}
			answer.Paced = true
		}
		if left := m.deadline.Sub(now); wait < left {
			answer.Wait = min(wait+rd.spread(m, res.Owner, now), left)
		}
		return answer
	}
}

// pagesBefore is how many pages are left before the one that showed the member last time. It is negative if that one
// has been read, or if the member has never been shown.
func (rd *round) pagesBefore(m *member) int {
	if m.page == nil {
		return -1
	}
	return m.page.index - rd.pages
}

// untilTurnOf returns the time until the member may read the next page. Only one that knows its place may run ahead of the spacing.
func (rd *round) untilTurnOf(m *member, now time.Time) time.Duration {
	wait := max(rd.retryAt.Sub(now), 0)
	if rd.inFlight {
		wait = cmp.Or(rd.list.latency, time.Millisecond)
	}
	if rd.pagesBefore(m) < 0 {
		wait = max(wait, rd.slot.Add(rd.spacing*time.Duration(rd.pages)).Sub(now))
	}
	return wait
}

// spread is added to a member's wait, so that not all who wait come back for every page.
func (rd *round) spread(m *member, owner string, now time.Time) time.Duration {
	period := rd.list.period
	window := rd.spacing * time.Duration(max(rd.unseen(), 0)/usualPageSize+1)
	if pages := rd.pagesBefore(m); pages >= 0 {
		window = rd.spacing * time.Duration(pages+1)
	}
	window = max(min(window, period/20), period/1000, time.Millisecond)
	return slot.Until(owner, now, window) + max(period/10000, time.Millisecond)
}

func (rd *round) unseen() int { return rd.list.listable - rd.seen }

// readNext gives up the lock while it waits for ARM, and while it hashes.
func (r *Reader) readNext(ctx context.Context, rd *round) {
	l, at, sent := rd.list, &page{round: rd, index: rd.pages, link: rd.next}, r.now()
	rd.inFlight = true
	defer func() { rd.inFlight = false }()
	read, err := r.fetch(ctx, at)
	if err != nil {
		rd.fail(err, r.now())
		return
	}
	took := r.now().Sub(sent)
	l.outages = 0
	l.latency = (cmp.Or(l.latency, took)*7 + took) / 8

	sightings := l.membersIn(read)
	r.unlocked(func() {
		for i := range sightings {
			sightings[i].digest()
		}
	})
	before := rd.seen
	for _, s := range sightings {
		// The lock was given up, so the member may have left, or the round may have been replaced.
		if m := s.member; m.hasher == s.hasher && m.awaits(l) && l.round == rd {
			if !m.shownIn(rd) {
				rd.seen++
			}
			m.page, m.leads = at, rd.seen == before+1
			m.item, m.raw, m.spent = s.item, s.raw, false
		}
	}
	rd.turnPage(read.Next, rd.seen > before)
}

func (r *Reader) fetch(ctx context.Context, at *page) (read arm.Page, err error) {
	l := at.round.list
	r.unlocked(func() { read, err = l.account.client.ReadPage(ctx, l.collection, l.apiVersion, at.link) })
	return read, err
}

func (r *Reader) unlocked(do func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	do()
}

// sighting is a member's item on a page. It starts out with what the member has from the last round.
type sighting struct {
	member *member
	body   []byte
	hasher *drift.ItemHasher
	item   drift.Item
	raw    uint64
}

// membersIn takes the first of the items that a page repeats, as an audit does.
func (l *list) membersIn(read arm.Page) (sightings []sighting) {
	sighted := map[*member]bool{}
	for i, id := range read.IDs {
		if m := l.members[keyOf(strings.ToLower(id))]; m != nil && m.awaits(l) && !sighted[m] {
			sighted[m] = true
			sightings = append(sightings, sighting{m, read.Items[i], m.hasher, m.item, m.raw})
		}
	}
	return sightings
}

// digest does not parse an item that is byte for byte the last one.
func (s *sighting) digest() {
	if raw := maphash.Bytes(seed, s.body); raw != s.raw || !s.item.HashedBy(s.hasher) {
		s.item, s.raw = s.hasher.Hash(s.body), raw
	}
}

// turnPage ends the round at the last page, in a loop, and once GETs would have been cheaper. So no list is endless.
func (rd *round) turnPage(next string, fruitful bool) {
	l := rd.list
	if rd.pages, rd.barren = rd.pages+1, rd.barren+1; fruitful {
		rd.barren = 0
	}
	tooDear := l.price(rd.pages) >= float64(l.listable) || rd.barren > 0 && l.price(rd.barren) >= float64(rd.unseen())
	if next == "" || tooDear || rd.followed[keyOf(next)] {
		rd.over, rd.next, rd.followed = true, "", nil
		return
	}
	if rd.followed == nil {
		rd.followed = map[uint64]bool{}
	}
	rd.next, rd.followed[keyOf(next)] = next, true
}

// noSuchList are ARM's answers where a type has no list at a scope.
var noSuchList = []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}

func (rd *round) fail(err error, now time.Time) {
	l, pause := rd.list, min(time.Second, rd.list.period/100)
	rd.failures++
	rd.over = rd.failures >= maxFailures
	rd.broken = rd.over
	if refusal, ok := errors.AsType[*arm.Error](err); ok && !refusal.Foreign {
		pause = max(pause, refusal.RetryAfter)
		rd.broken = rd.broken && refusal.Class == arm.Transient
		rd.over = rd.over || refusal.Class != arm.Transient && refusal.Class != arm.Throttled
		if rd.pages == 0 && slices.Contains(noSuchList, refusal.Status) {
			rd.over, l.strikes = true, max(l.strikes, 1)
			l.judge(rd, now)
		}
	}
	rd.retryAt = now.Add(pause)
}
