// Jitter comes from math/rand, which each world seeds so that a history repeats.
//go:debug randseednop=0

package simulation

import (
	"flag"
	"math/rand"
	"os"
	"runtime/debug"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/fingerprint"
)

// TestMain fixes the seed and the number of histories. Flags given to go test still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	debug.SetGCPercent(800) // The heap is tiny, and nearly all of it garbage.
	time.Local = time.UTC
	log.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

func TestAzureEndsUpAsUnderAlwaysPut(t *testing.T) {
	startCompressors(t)
	ours := []contender{theReconciler, theInterception}
	var histories, theirPuts int
	tallies := make([]tally, len(ours))
	rapid.Check(t, func(t *rapid.T) {
		h := drawHistory(t)
		yardstick := live(t, h, theYardstick, nil)
		for i, c := range ours {
			tallies[i].add(live(t, h, c, &yardstick), yardstick)
		}
		histories, theirPuts = histories+1, theirPuts+yardstick.puts
	})
	t.Logf("%d histories: always-PUT sent %d PUTs before the rest", histories, theirPuts)
	for i, c := range ours {
		t.Logf("%s sent %d, which was more in %d histories, by at most %d", c.name, tallies[i].puts, tallies[i].behind, tallies[i].furthest)
	}
}

// live takes a contender through a history, and holds it to the yardstick's outcome, if there is one.
func live(t *rapid.T, h history, c contender, yardstick *outcome) (result outcome) {
	rapid.SyncTest(t, func(t *rapid.T) {
		rand.Seed(1) //nolint:staticcheck // The jitter of k8s.io/apimachinery has no other source.
		w := newWorld(t, h.setting, c)
		w.endure(h)
		result = w.conclude(yardstick)
	})
	return result
}

// startCompressors has the snapshots' compressors make their channels. Made in one bubble, those would panic in the next.
func startCompressors(t *testing.T) {
	key, err := fingerprint.NewKey(make([]byte, fingerprint.KeySize))
	if err == nil {
		_, err = key.OpenSnapshot(key.Snapshot([]byte("{}")))
	}
	if err != nil {
		t.Fatal(err)
	}
}

// tally sums up the PUTs before the rest.
type tally struct{ puts, behind, furthest int }

func (t *tally) add(ours, yardstick outcome) {
	t.puts += ours.puts
	if extra := ours.puts - yardstick.puts; extra > 0 {
		t.behind, t.furthest = t.behind+1, max(t.furthest, extra)
	}
}
