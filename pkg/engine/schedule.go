package engine

import (
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/slot"
)

// Occasion is why a step is taken.
type Occasion int

// The occasions. They matter only for a resource that is at rest, as far as its record knows.
const (
	// Prompted means that something has happened, and somebody may be waiting.
	Prompted Occasion = iota
	// Due means that the period is over. The read goes behind all others.
	Due
	// Startup means that the process has just started. The read is left for the resource's own slot.
	Startup
	// Hinted means that a change feed has told of a change. The read is a real GET, as when Prompted.
	// It goes ahead of periodic reads and behind those that somebody waits for, so a storm of changes holds up no edit.
	Hinted
)

// nextSync returns the wait before a settled resource's next sync: the period, moved by up to a tenth towards its slot.
func nextSync(id arm.ID, now time.Time, period time.Duration) time.Duration {
	shift := (slot.Until(id.Key(), now, period)+period/2)%period - period/2
	shift = max(min(shift, period/100*9), -period/100*9)
	steps := int64(xxhash.Sum64String(id.Key()+now.String())%101) - 50
	noise := period / 10000 * time.Duration(steps)
	// Waking an idle process costs more than a sync does, so due times are rounded, and nearby syncs share one wake-up.
	beat := min(period/100, time.Second)
	return now.Add(period + shift + noise).Round(beat).Sub(now)
}

// firstSync returns the wait before the first sync after a start.
func firstSync(id arm.ID, now time.Time, period time.Duration) time.Duration {
	_, serveAt := slot.First(id.Key(), now, period)
	return max(serveAt.Sub(now), time.Millisecond)
}
