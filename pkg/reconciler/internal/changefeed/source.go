package changefeed

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/metrics"
)

const (
	// A row bears the time of its change and shows later, behind any cursor. So each poll overlaps the last by shortOverlap,
	// and one every longEvery by longOverlap, which is three times the lag that Azure documents.
	shortOverlap = 2 * time.Minute
	longOverlap  = 15 * time.Minute
	longEvery    = time.Minute
	// maxLookBack bounds the window after an outage.
	maxLookBack = time.Hour
	maxBackoff  = 5 * time.Minute

	// maxRemembered bounds the rows and the own writes that a source remembers. Past it, they cost spare GETs.
	maxRemembered = 100_000

	// A storm of rows gets a quarter of the default read rate for each subscription, and no more.
	wakesPerSecond, wakeBurst = 5, 100
)

// source is the feed of one client.
type source struct {
	feed    *Feed
	client  *arm.Client
	quota   *quota
	metrics *metrics.Metrics
	stop    func()

	subscriptions map[string]*subscription // by ID, in lower case
	watches       map[string][]*watch      // by holderOf
	// seen has the times of the rows that have been acted on, by ID.
	seen   map[uint64]time.Time
	writes map[string]*write // by correlation ID
	health health
}

// subscription is what the watches in one have in common.
type subscription struct {
	watches map[string]int // by table
	wakes   *rate.Limiter
}

func (f *Feed) newSource(client *arm.Client) *source {
	q := f.quotas[client.Principal()]
	if q == nil {
		q = &quota{limiter: rate.NewLimiter(queriesPerSecond, queryBurst)}
		f.quotas[client.Principal()] = q
	}
	q.users++
	s := &source{
		feed: f, client: client, quota: q, metrics: f.opts.Metrics,
		subscriptions: map[string]*subscription{}, watches: map[string][]*watch{}, seen: map[uint64]time.Time{}, writes: map[string]*write{},
	}
	f.sources[client], s.stop = s, f.start(s.run)
	return s
}

func (s *source) add(w *watch) {
	holder, id := holderOf(w.id), strings.ToLower(w.id.Subscription())
	s.watches[holder] = append(s.watches[holder], w)
	if s.subscriptions[id] == nil {
		s.subscriptions[id] = &subscription{watches: map[string]int{}, wakes: rate.NewLimiter(wakesPerSecond, wakeBurst)}
	}
	w.in = s.subscriptions[id]
	w.in.watches[tableOf(w.id)]++
}

func (s *source) remove(w *watch) {
	w.endWrite(time.Now())
	holder := holderOf(w.id)
	if s.watches[holder] = slices.DeleteFunc(s.watches[holder], func(other *watch) bool { return other == w }); len(s.watches[holder]) == 0 {
		delete(s.watches, holder)
	}
	if w.in.watches[tableOf(w.id)]--; w.in.watches[resourceChanges]+w.in.watches[containerChanges] == 0 {
		delete(s.subscriptions, strings.ToLower(w.id.Subscription()))
	}
}

func (s *source) run(ctx context.Context) {
	defer func() { s.metrics.FeedMoved(s.health.state, "") }()
	interval := s.feed.opts.Interval
	// These are the starts of the last poll that worked, and of the last long one.
	var polled, polledLong time.Time
	for wait := interval; sleep(ctx, wait) == nil; {
		now := time.Now()
		since, long := polled.Add(-shortOverlap), now.Sub(polledLong) >= longEvery
		if polledLong.IsZero() {
			since = now.Add(-longOverlap)
		} else if long {
			since = polledLong.Add(-longOverlap)
		}
		whole, err := s.poll(ctx, later(since, now.Add(-maxLookBack)))
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			s.reportFailure(err)
			wait = max(min(2*wait, maxBackoff), interval)
		default:
			if polled, wait = now, interval; long {
				polledLong = now
			}
			s.reportSuccess(now, whole, long)
		}
		if long {
			s.forgetBefore(later(polledLong.Add(-longOverlap), now.Add(-maxLookBack)))
		}
	}
}

func later(a, b time.Time) time.Time {
	return slices.MaxFunc([]time.Time{b, a}, time.Time.Compare)
}

// poll reads every subscription. A refusal of some does not keep the others from being read, and counts only if it is all that came.
func (s *source) poll(ctx context.Context, since time.Time) (whole bool, err error) {
	var refusal error
	whole, answered := true, false
	for _, table := range []string{resourceChanges, containerChanges} {
		for subscriptions := range slices.Chunk(s.subscriptionsIn(table), maxSubscriptions) {
			switch all, err := s.read(ctx, table, subscriptions, since); {
			case err == nil:
				whole, answered = whole && all, true
			case stateAfter(err) == metrics.FeedRefused:
				refusal = err
			default:
				return false, err
			}
		}
	}
	if answered {
		return whole, nil
	}
	return whole, refusal
}

func (s *source) subscriptionsIn(table string) (subscriptions []string) {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	for id, in := range s.subscriptions {
		if in.watches[table] > 0 {
			subscriptions = append(subscriptions, id)
		}
	}
	slices.Sort(subscriptions)
	return subscriptions
}

// take acts on a row.
func (s *source) take(r wireRow) {
	target, at, ok := r.subject()
	if !ok {
		return
	}
	holder, id := holderOf(target), r.id()
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	s.health.noteProgress(at)
	// A row that nobody watches for is not remembered: after a start, its object may come up while it is still in the window.
	watches := s.watches[holder]
	if _, repeat := s.seen[id]; repeat || len(watches) == 0 {
		return
	}
	if len(s.seen) < maxRemembered {
		s.seen[id] = at
	}
	now := time.Now()
	if !at.Before(watches[0].began) {
		s.metrics.FeedLag(now.Sub(at))
		s.health.noteLag(at, now)
	}
	own := s.isOwn(r, holder, at)
	if s.metrics.FeedRow(own); own {
		return
	}
	kept := r.keep(target, at)
	for _, w := range watches {
		w.tell(kept, now)
	}
}

// forgetBefore drops what no later window can bring up again.
func (s *source) forgetBefore(start time.Time) {
	start = start.Add(-time.Second) // A query's time is in whole seconds.
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	maps.DeleteFunc(s.seen, func(_ uint64, at time.Time) bool { return at.Before(start) })
	maps.DeleteFunc(s.writes, func(_ string, w *write) bool { return !w.ended.IsZero() && w.ended.Add(clockSkew).Before(start) })
}
