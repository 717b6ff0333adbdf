package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// FeedState is how the change feed of one credential is doing.
type FeedState string

// The states of a feed.
const (
	FeedOK FeedState = "ok"
	// FeedLate means that queries work, and rows come late, not at all, or faster than they can be read.
	FeedLate      FeedState = "late"
	FeedRefused   FeedState = "refused"
	FeedThrottled FeedState = "throttled"
	FeedDown      FeedState = "down"
)

// The origins of the change feed's rows.
const (
	ownRow     = "own"
	outsideRow = "outside"
)

type feedMetrics struct {
	states           *prometheus.GaugeVec
	queries          prometheus.Counter
	rows             *prometheus.CounterVec
	lag, repairDelay prometheus.Observer
}

func newFeedMetrics(p *parts) feedMetrics {
	f := feedMetrics{
		states:  p.gauge("putless_change_feeds", "Change feeds, one for each credential, by state. In any but ok, drift waits for the periodic sync.", "state"),
		queries: p.counter("putless_change_feed_queries_total", "Pages asked of Resource Graph, whatever the answer.").WithLabelValues(),
		rows:    p.counter("putless_change_feed_rows_total", "Rows about managed resources, by whose write they are: own or outside.", "origin"),
		lag: p.histogram("putless_change_feed_lag_seconds", "The time from a change of a managed resource until the feed had its row.",
			[]float64{5, 10, 20, 30, 45, 60, 90, 120, 180, 300, 600, 900}).WithLabelValues(),
		repairDelay: p.histogram("putless_drift_repair_delay_seconds", "The time from an outside change to the PUT that repairs it, where the feed or systemData dates the change.",
			[]float64{5, 15, 30, 45, 60, 90, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400}).WithLabelValues(),
	}
	for _, state := range []FeedState{FeedOK, FeedLate, FeedRefused, FeedThrottled, FeedDown} {
		f.states.WithLabelValues(string(state))
	}
	f.rows.WithLabelValues(ownRow)
	f.rows.WithLabelValues(outsideRow)
	return f
}

// FeedMoved moves a feed from one state to another. One that has not started, or has ended, has the state "".
func (m *Metrics) FeedMoved(from, to FeedState) {
	if m == nil || from == to {
		return
	}
	if from != "" {
		m.c.feed.states.WithLabelValues(string(from)).Dec()
	}
	if to != "" {
		m.c.feed.states.WithLabelValues(string(to)).Inc()
	}
}

type feedQueryKey struct{}

// FeedQuery counts a query of the change feed. A request with the context that it returns is left out of
// the requests to ARM, whose alerts are about syncs.
func (m *Metrics) FeedQuery(ctx context.Context) context.Context {
	if m == nil {
		return ctx
	}
	m.c.feed.queries.Inc()
	return context.WithValue(ctx, feedQueryKey{}, true)
}

// FeedRow counts a row about a managed resource.
func (m *Metrics) FeedRow(own bool) {
	if m == nil {
		return
	}
	origin := outsideRow
	if own {
		origin = ownRow
	}
	m.c.feed.rows.WithLabelValues(origin).Inc()
}

// FeedLag notes how long after a change its row was read.
func (m *Metrics) FeedLag(lag time.Duration) {
	if m != nil {
		m.c.feed.lag.Observe(max(lag, 0).Seconds())
	}
}

// RepairDelay notes how long after an outside change its repair was sent.
func (m *Metrics) RepairDelay(delay time.Duration) {
	if m != nil {
		m.c.feed.repairDelay.Observe(max(delay, 0).Seconds())
	}
}
