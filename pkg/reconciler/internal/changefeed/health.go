package changefeed

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/metrics"
)

const (
	// lateAfter is the lag within which Azure says that rows show, and the time that it takes to look that far back.
	lateAfter = 5*time.Minute + 2*longEvery
	// troubleLasts is how long a trouble must have been absent to be over, unless something shows that sooner.
	troubleLasts = time.Hour
)

var (
	errLate    = fmt.Errorf("a change has taken over %s to show in Resource Graph", lateAfter)
	errOverrun = fmt.Errorf("a window has more rows than %d pages hold", maxPages)
)

// health is what a source knows of its own use. Its state is the poller's alone, and the rest is guarded by Feed.mu.
type health struct {
	state metrics.FeedState
	// failed is when a poll last failed. refused and overrun are when that last happened.
	failed, refused, overrun time.Time
	// late is when a row was last found late or missing, unless one has come promptly since.
	late time.Time
	// awaited is the oldest write of ours that must give a row, unless the row of that or a later change has come.
	// A feed that lags by hours answers every query, with no rows, and nothing else would show it.
	awaited time.Time
	newest  time.Time
}

// noteProgress takes the row of any resource, since the one that is awaited may no longer be watched when it comes.
func (h *health) noteProgress(changed time.Time) {
	if h.newest = later(h.newest, changed); !changed.Before(h.awaited.Add(-clockSkew)) {
		h.awaited = time.Time{}
	}
}

func (h *health) noteLag(changed, now time.Time) {
	h.late = time.Time{}
	if now.Sub(later(changed, h.failed.Add(maxBackoff))) > lateAfter { // A row that an outage kept from us is not late.
		h.late = now
	}
}

func (h *health) await(written time.Time) {
	if h.awaited.IsZero() && h.newest.Before(written.Add(-clockSkew)) {
		h.awaited = written
	}
}

func stateAfter(err error) metrics.FeedState {
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		switch azure.Status {
		case http.StatusUnauthorized, http.StatusForbidden:
			return metrics.FeedRefused
		case http.StatusTooManyRequests:
			return metrics.FeedThrottled
		}
	}
	return metrics.FeedDown
}

func (s *source) reportFailure(err error) {
	s.feed.mu.Lock()
	s.health.failed = time.Now()
	s.feed.mu.Unlock()
	s.report(stateAfter(err), err)
}

func (s *source) reportSuccess(began time.Time, whole, long bool) {
	s.feed.mu.Lock()
	h := &s.health
	if !whole {
		h.overrun = began
	} else if long {
		h.overrun = time.Time{}
	}
	if long && !h.awaited.IsZero() && began.Sub(h.awaited) > lateAfter {
		h.late, h.awaited = began, time.Time{}
	}
	overrun, late := !h.overrun.IsZero(), began.Sub(h.late) < troubleLasts
	s.feed.mu.Unlock()

	switch {
	case overrun:
		s.report(metrics.FeedLate, errOverrun)
	case late:
		s.report(metrics.FeedLate, errLate)
	default:
		s.report(metrics.FeedOK, nil)
	}
}

// report logs a trouble once, however it comes and goes. A refusal is one credential's to cure, and any other trouble is Azure's.
func (s *source) report(state metrics.FeedState, cause error) {
	s.metrics.FeedMoved(s.health.state, state)
	if s.health.state = state; cause == nil {
		return
	}
	now := time.Now()
	s.feed.mu.Lock()
	last := s.feed.troubles[state]
	if s.feed.troubles[state] = now; state == metrics.FeedRefused {
		last, s.health.refused = s.health.refused, now
	}
	s.feed.mu.Unlock()
	if now.Sub(last) > troubleLasts {
		s.feed.opts.Logger.Info("The change feed is "+string(state)+", so drift may wait for the periodic sync. Watch putless_change_feeds",
			"cause", cause.Error(), "clientID", s.client.Principal())
	}
}
