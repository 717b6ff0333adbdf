package leader

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

// started returns a running Watchdog, and a function that stops it.
func started(t *testing.T) (*Watchdog, func()) {
	w := new(Watchdog)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if err := w.Start(ctx); err != nil {
			t.Error(err)
		}
	}()
	synctest.Wait()
	return w, func() { cancel(); synctest.Wait() }
}

// freeze makes the last tick older, since a test cannot stop the process that it runs in.
func (w *Watchdog) freeze(d time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = w.seen.Add(-d)
}

func TestWatchdogRefusesWritesAfterAFreeze(t *testing.T) {
	// client-go renews a lease every two seconds, and gives up once a renewal has failed for the deadline.
	const retryPeriod = 2 * time.Second
	for name, c := range map[string]struct {
		frozen, awake time.Duration
		refuses       bool
	}{
		"never frozen":                  {0, time.Hour, false},
		"a short freeze":                {5 * time.Second, 0, false},
		"the lease may just have ended": {defaultLeaseDuration - retryPeriod, 0, true},
		"a tick comes first":            {time.Minute, tick + time.Millisecond, true},
		"client-go is still trying":     {time.Minute, defaultRenewDeadline + retryPeriod, true},
		"it must have renewed by now":   {time.Minute, defaultLeaseDuration + tick, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w, stop := started(t)
				defer stop()
				w.freeze(c.frozen)
				time.Sleep(c.awake)
				if err := w.Check(); (err != nil) != c.refuses {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

func TestWatchdogThatDoesNotRunSeesNoFreeze(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopped, stop := started(t)
		stop()
		for name, w := range map[string]*Watchdog{"before the start": new(Watchdog), "in a long shutdown": stopped} {
			time.Sleep(time.Hour)
			if err := w.Check(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}
