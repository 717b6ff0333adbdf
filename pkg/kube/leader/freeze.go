package leader

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	// longFreeze is shorter than the lease less the time between renewals, so a leader that was frozen for less still leads.
	longFreeze = 10 * time.Second
	// recovery is longer than client-go tries to renew a lease. By then the process either leads again, or has stopped.
	recovery = defaultLeaseDuration
	tick     = 2 * time.Second
)

var errJustWoken = errors.New("this replica was frozen a moment ago, so another one may be the leader now")

// Watchdog fences a leader whose lease it cannot see, by noticing that the process has been frozen.
// It relies on controller-runtime's default times for leader election. Until it is started, it allows everything.
type Watchdog struct {
	mu          sync.Mutex
	seen, woken time.Time
}

// Start runs until ctx ends. A manager starts it together with its controllers.
func (w *Watchdog) Start(ctx context.Context) error {
	ticks := time.Tick(tick)
	for ctx.Err() == nil {
		w.mu.Lock()
		w.look(time.Now())
		w.seen = time.Now()
		w.mu.Unlock()
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = time.Time{} // A shutdown may take long, and still has records to store.
	return nil
}

// look notes a freeze that has just ended.
func (w *Watchdog) look(now time.Time) {
	if !w.seen.IsZero() && elapsed(w.seen, now) >= longFreeze+tick {
		w.seen, w.woken = now, now
	}
}

// Check fails if the process may have lost its lease without knowing it yet.
func (w *Watchdog) Check() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.look(time.Now()); !w.woken.IsZero() && time.Since(w.woken) < recovery {
		return errJustWoken
	}
	return nil
}

// elapsed asks the wall clock too, since the monotonic one may stand still while a virtual machine is paused.
func elapsed(since, now time.Time) time.Duration {
	return max(now.Sub(since), now.Sub(since.Round(0)))
}
