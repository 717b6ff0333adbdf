// Package slot gives each name a fixed point in every period, by the wall clock. So syncs are spread evenly,
// and keep their rhythm through a restart, with nothing stored.
package slot

import (
	"time"

	"github.com/cespare/xxhash/v2"
)

// Until returns the time to the name's next slot, which is less than a period.
func Until(name string, now time.Time, period time.Duration) time.Duration {
	slot := time.Duration(xxhash.Sum64String(name) % uint64(period))
	return (slot + period - time.Duration(now.UnixNano())%period) % period
}

// First returns the name's first slot after a start, and when to serve it. Slots that have only just passed were
// probably missed during the restart, so they are served from the start on, at their usual spacing.
func First(name string, start time.Time, period time.Duration) (slot, serveAt time.Time) {
	missed := min(period/10, 5*time.Minute)
	slot = start.Add(Until(name, start.Add(-missed), period) - missed)
	if slot.Before(start) {
		return slot, slot.Add(missed)
	}
	return slot, slot
}
