package bench

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	routeTables = "Microsoft.Network/routeTables"
	unpaced     = "--read-rate=0"
	// syncsPerSecond is the same at each size, so that the cost of a sync can be compared.
	syncsPerSecond = 250

	readySeries = `putless_resources{state="ready"}`
	syncSeries  = `controller_runtime_reconcile_total\{.*"requeue_after"`
)

// cluster is a real API server and an emulated Azure, for operators that run as processes of their own.
type cluster struct {
	client    client.Client
	azure     *armtest.Server
	variables []string
	putless   string
	size      int
}

func newCluster(b *testing.B) *cluster {
	c := &cluster{azure: armtest.Start(b, armtest.Options{}), putless: build(b, "../../cmd/putless")}
	c.azure.Define(routeTables, func(behavior *armtest.Behavior) {
		behavior.Create, behavior.Update, behavior.Delete = armtest.Synchronous, armtest.Synchronous, armtest.Synchronous
	})
	check(b, c.azure.Put(testenv.Group, `{"location": "westus2"}`))
	variables, err := c.azure.Environment(filepath.Join(b.TempDir(), "ca.pem"))
	check(b, err)

	kubeconfig := testenv.Cluster(b)
	c.variables = slices.Concat(variables, []string{"KUBECONFIG=" + kubeconfig, "POD_NAMESPACE=default"})
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	check(b, err)
	config.QPS = -1
	scheme := runtime.NewScheme()
	check(b, v1alpha1.AddToScheme(scheme))
	c.client, err = client.New(config, client.Options{Scheme: scheme})
	check(b, err)
	return c
}

func (c *cluster) start(b *testing.B, period time.Duration, program string, args ...string) *process {
	return startProcess(b, slices.Concat(c.variables, []string{"AZURE_SYNC_PERIOD=" + period.String()}), program, args...)
}

func (c *cluster) startPutless(b *testing.B, period time.Duration, args ...string) *process {
	return c.start(b, period, c.putless, append([]string{"operator", "--health-probe-bind-address=0"}, args...)...)
}

func routeTable(n int) *v1alpha1.ARMResource {
	return &v1alpha1.ARMResource{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("routes-", n)},
		Spec: v1alpha1.ARMResourceSpec{
			Type: routeTables, APIVersion: "2024-05-01", Parent: &v1alpha1.Parent{ID: testenv.Group},
			Body: runtime.RawExtension{Raw: []byte(`{"location": "westus2", "tags": {"team": "shop"}, "properties": {"disableBgpRoutePropagation": true}}`)},
		},
	}
}

func (c *cluster) create(b *testing.B, from, to int) {
	const writers = 4
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			for n := from + writer; n < to; n += writers {
				if err := c.client.Create(b.Context(), routeTable(n)); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
}

// grow brings the fleet up to a size, and reports the memory that putless takes to create it.
func (c *cluster) grow(b *testing.B, size int) {
	if c.size >= size {
		return
	}
	creator := c.startPutless(b, time.Hour, unpaced)
	c.create(b, c.size, size)
	c.size = size
	await(b, "the objects to be Ready", func() bool { return creator.scrape()[readySeries] == float64(size) })
	b.ReportMetric(creator.peakMiB(), "peak-MiB-creating")
	creator.stop()
}

// BenchmarkOperator grows a fleet of route tables, and measures both operators at rest at each size.
func BenchmarkOperator(b *testing.B) {
	const small, large = 1_000, 10_000
	c, yardstick := newCluster(b), build(b, "./alwaysput")
	at := func(size int, name string, measure func(*testing.B)) {
		b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
			c.grow(b, size)
			measure(b)
		})
	}
	for _, size := range []int{small, large} {
		period := time.Duration(size/syncsPerSecond) * time.Second
		at(size, "putless", func(b *testing.B) {
			pprof := testenv.ReserveAddress(b)
			c.measureRest(c.startPutless(b, period, unpaced, "--pprof-bind-address="+pprof), period)
			saveProfiles(b, pprof)
		})
		if size == small {
			at(size, "putless-paced", func(b *testing.B) { c.measureRest(c.startPutless(b, time.Minute), time.Minute) })
		}
		at(size, "always-put", func(b *testing.B) { c.measureRest(c.start(b, period, yardstick), period) })
	}
	// The syncs wait either for quota or, with no pacing and a period that cannot be kept, for a worker.
	at(large, "edit-behind-quota", func(b *testing.B) { c.measureEdits(c.startPutless(b, 5*time.Second), 0) })
	at(large, "edit-behind-workers", func(b *testing.B) { c.measureEdits(c.startPutless(b, 10*time.Millisecond, unpaced), 100) })
}

// measureRest lets a first period pass, and then measures for one more, or for half a minute if that is longer.
func (c *cluster) measureRest(p *process, period time.Duration) {
	time.Sleep(period + 10*time.Second)
	before, counts := p.scrape(), c.azure.Counts()
	time.Sleep(max(period, 30*time.Second))
	after, requests := p.scrape(), c.azure.Counts().Since(counts)

	grown := func(pattern string) float64 { return after.sum(pattern) - before.sum(pattern) }
	syncs := grown(syncSeries)
	p.ReportMetric(syncs, "syncs")
	p.ReportMetric(float64(requests.Puts)/syncs, "PUTs/sync")
	p.ReportMetric(float64(requests.Gets)/syncs, "GETs/sync")
	p.ReportMetric(grown(`rest_client_requests_total\{.*method="(PUT|PATCH|POST|DELETE)"`)/syncs, "kube-writes/sync")
	p.ReportMetric(grown("process_cpu_seconds_total")*1000/syncs, "CPU-ms/sync")
	p.ReportMetric(p.peakMiB(), "peak-MiB")
}

// measureEdits times spec edits, from the patch to the PUT's arrival at ARM.
func (c *cluster) measureEdits(p *process, first int) {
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
	p.ReportMetric(delays[len(delays)/2].Seconds()*1000, "median-ms")
	p.ReportMetric(delays[len(delays)-1].Seconds()*1000, "slowest-ms")
}

// BenchmarkChurn keeps 300 objects, and replaces five of them each second. It runs for twenty minutes,
// since client-go keeps each event for up to twelve, which in a shorter run looks like a leak.
func BenchmarkChurn(b *testing.B) {
	const kept = 300
	c, pprof := newCluster(b), testenv.ReserveAddress(b)
	p := c.startPutless(b, 10*time.Second, unpaced, "--pprof-bind-address="+pprof)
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
	saveProfiles(b, pprof)
}
