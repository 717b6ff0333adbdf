package engine

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
)

func TestSyncsSpreadEvenlyAndKeepTheirRhythmThroughARestart(t *testing.T) {
	const resources, period = 6000, time.Hour
	created := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	stopped := created.Add(7*period + 13*time.Minute)
	started := stopped.Add(2 * time.Minute)

	var before, after [12]int
	for n := range resources {
		id, err := arm.ParseID(fmt.Sprint("/subscriptions/s/resourceGroups/g", n))
		if err != nil {
			t.Fatal(err)
		}
		last := created
		for {
			wait := nextSync(id, last, period)
			if wait < period*9/10 || wait > period*11/10 {
				t.Fatalf("%s waits %s", id, wait)
			}
			if last.Add(wait).After(stopped) {
				break
			}
			last = last.Add(wait)
		}
		first := firstSync(id, started, period)
		if gap := started.Add(first).Sub(last); gap > period*11/10 {
			t.Fatalf("%s goes unread for %s", id, gap)
		}
		before[last.Minute()/5]++
		after[first/(5*time.Minute)]++
	}

	// The first five minutes also make up for the five before the start, which the last five then lack.
	const even = resources / 12
	for _, counts := range [][]int{before[:], after[1:11], {after[0] / 2}} {
		if slices.Min(counts) < even*8/10 || slices.Max(counts) > even*12/10 {
			t.Errorf("syncs in each five minutes: %v before the restart, %v after", before, after)
		}
	}
}

func TestSyncsShareABeat(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for period, beat := range map[time.Duration]time.Duration{time.Hour: time.Second, 10 * time.Second: 100 * time.Millisecond} {
		for n := range 1000 {
			id, err := arm.ParseID(fmt.Sprint("/subscriptions/s/resourceGroups/g", n))
			if err != nil {
				t.Fatal(err)
			}
			now := start.Add(time.Duration(n) * 1234567 * time.Nanosecond)
			wait := nextSync(id, now, period)
			if offBeat := now.Add(wait).Sub(start) % beat; offBeat != 0 || wait < period*9/10 || wait > period*11/10 {
				t.Fatalf("with a period of %s, %s waits %s, and wakes %s off the beat", period, id, wait, offBeat)
			}
		}
	}
}
