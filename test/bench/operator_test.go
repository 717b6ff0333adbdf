package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	// syncsPerSecond is the same at each size, so that the cost of a sync can be compared.
	syncsPerSecond = 250

	byList      = "--bulk-reads=always"
	bySingleGet = "--bulk-reads=never"

	// A pass that waits for a list is no sync, so putless's syncs are counted by how they end.
	putlessSyncs = `putless_puts_(saved_)?total`
	passSeries   = `controller_runtime_reconcile_total\{.*"requeue_after"`
)

// The units of the figures at rest.
const (
	putsPerSync   = "PUTs/sync"
	readsPerSync  = "reads/sync"
	writesPerSync = "kube-writes/sync"
	cpuPerSync    = "CPU-ms/sync"
	peakMemory    = "peak-MiB"
)

// limits holds the most that a figure may be, by its unit.
type limits map[string]float64

// BenchmarkOperator grows a fleet of route tables. At rest it measures putless with lists, putless with single GETs,
// and an operator that always PUTs.
func BenchmarkOperator(b *testing.B) {
	const small, medium, large = 1_000, 10_000, 30_000
	c, yardstick := newCluster(b), build(b, "./alwaysput")
	at := func(size int, name string, measure func(*testing.B)) {
		b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
			if size > small {
				long(b)
			}
			c.grow(b, size)
			measure(b)
		})
	}
	atRest := func(size int, withLists limits) {
		period := time.Duration(size/syncsPerSecond) * time.Second
		at(size, "lists", func(b *testing.B) { c.measurePutless(b, "putless, lists", period, withLists, unpaced, byList) })
		at(size, "single-gets", func(b *testing.B) {
			c.measurePutless(b, "putless, single GETs", period, limits{}, unpaced, bySingleGet)
		})
		at(size, "always-put", func(b *testing.B) {
			c.measureRest(c.start(b, period, yardstick), "always PUT", period, passSeries, nil)
		})
	}

	at(small, "plan", c.measurePlan)
	atRest(small, limits{readsPerSync: 0.1, peakMemory: 64})
	// The syncs wait either for quota or, with no pacing and a period that cannot be kept, for a worker.
	at(medium, "edit-behind-quota", func(b *testing.B) { c.measureEdits(c.startPutless(b, 5*time.Second, bySingleGet), "quota", 0) })
	at(medium, "edit-behind-workers", func(b *testing.B) {
		c.measureEdits(c.startPutless(b, 10*time.Millisecond, unpaced, bySingleGet), "a worker", 100)
	})
	atRest(large, limits{readsPerSync: 0.1})
}

// measurePutless holds putless to the limits, and to no write of any kind.
func (c *cluster) measurePutless(b *testing.B, label string, period time.Duration, most limits, args ...string) {
	most[putsPerSync], most[writesPerSync] = 0, 0
	profiles := newProfiles(b)
	c.measureRest(c.startPutless(b, period, append(args, profiles.flag())...), label, period, putlessSyncs, most)
	profiles.save()
}

// measureRest waits until each object has been synced, and then measures for a period, or for 32 seconds if that is longer.
// The syncs of a list come together, so it measures whole periods.
func (c *cluster) measureRest(p *process, label string, period time.Duration, syncSeries string, most limits) {
	window := max(period, 32*time.Second)
	await(p.B, "the first syncs", func() bool {
		time.Sleep(2 * time.Second)
		return p.scrape().sum(syncSeries) >= float64(c.size)
	})
	time.Sleep(10 * time.Second)
	before, counts := p.scrape(), c.azure.Counts()
	time.Sleep(window)
	after, requests := p.scrape(), c.azure.Counts().Since(counts)

	grown := func(pattern string) float64 { return after.sum(pattern) - before.sum(pattern) }
	syncs := grown(syncSeries)
	figures := map[string]float64{
		"syncs":       syncs,
		"passes/sync": grown(passSeries) / syncs,
		putsPerSync:   float64(requests.Puts) / syncs,
		readsPerSync:  float64(requests.Gets+requests.Lists) / syncs,
		writesPerSync: grown(`rest_client_requests_total\{.*method="(PUT|PATCH|POST|DELETE)"`) / syncs,
		cpuPerSync:    grown("process_cpu_seconds_total") * 1000 / syncs,
		peakMemory:    p.memoryMiB("VmHWM"),
		"binary-MiB":  p.memoryMiB("RssFile"),
	}
	printRow("At rest", number(c.size), label, fmt.Sprintf("%.1g", figures[putsPerSync]), fmt.Sprintf("%.1g", figures[readsPerSync]),
		fmt.Sprintf("%.1g", figures[writesPerSync]), fmt.Sprintf("%.2f ms", figures[cpuPerSync]), mebibytes(figures[peakMemory]))
	if due := float64(c.size) * window.Seconds() / period.Seconds(); syncs < 0.8*due {
		p.Errorf("%.0f syncs were due, in %v", due, figures)
	}
	for unit, figure := range figures {
		p.ReportMetric(figure, unit)
		if limit, limited := most[unit]; limited && figure > limit {
			p.Errorf("%s is over %g, in %v", unit, limit, figures) // A benchmark that fails prints no metrics.
		}
	}
}

// measureEdits times spec edits, from the patch to the PUT's arrival at ARM.
func (c *cluster) measureEdits(p *process, label string, first int) {
	await(p.B, "the syncs to be overdue", func() bool { return p.scrape()[readySeries] > 0 })
	time.Sleep(20 * time.Second)
	var delays []time.Duration
	for n := first; n < first+20; n++ {
		object, arrived := routeTable(n), make(chan time.Time, 1)
		id := testenv.Group + "/providers/" + routeTables + "/" + object.Name
		c.azure.Inject(armtest.Fault{Method: http.MethodPut, ID: id, Before: func() { arrived <- time.Now() }})
		edited := time.Now()
		check(p.B, c.client.Patch(p.Context(), object, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"body": {"tags": {"edited": "yes"}}}}`))))
		select {
		case at := <-arrived:
			delays = append(delays, at.Sub(edited))
		case <-time.After(10 * time.Minute):
			p.Fatal("the edit never reached ARM")
		}
		time.Sleep(250 * time.Millisecond)
	}
	slices.Sort(delays)
	printRow("Edits", label, fmt.Sprint(delays[len(delays)/2].Milliseconds(), " ms"), fmt.Sprint(delays[len(delays)-1].Milliseconds(), " ms"))
}

// BenchmarkChurn keeps 300 objects, and replaces five of them each second. It runs for twenty minutes,
// since client-go keeps each event for up to twelve, which in a shorter run looks like a leak.
func BenchmarkChurn(b *testing.B) {
	long(b)
	const kept = 300
	c, profiles := newCluster(b), newProfiles(b)
	p := c.startPutless(b, 10*time.Second, unpaced, profiles.flag())
	c.create(b, 0, kept)

	ticks, next := time.Tick(200*time.Millisecond), kept
	for minute := 1; minute <= 20; minute++ {
		for end := time.Now().Add(time.Minute); time.Now().Before(end); next++ {
			<-ticks
			check(b, c.client.Create(b.Context(), routeTable(next)))
			check(b, c.client.Delete(b.Context(), routeTable(next-kept)))
		}
		now := p.scrape()
		b.Logf("minute %2d: %d objects so far, %.1f MiB resident, next GC at %.1f MiB, %.0f goroutines", minute, next,
			now["process_resident_memory_bytes"]/(1<<20), now["go_memstats_next_gc_bytes"]/(1<<20), now["go_goroutines"])
	}
	profiles.save()
}
