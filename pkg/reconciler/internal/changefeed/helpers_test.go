package changefeed_test

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/go-logr/logr/funcr"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/reconciler/internal/changefeed"
)

const (
	group    = "/subscriptions/" + armtest.Subscription + "/resourceGroups/g"
	widgets  = group + "/providers/Example.Test/widgets/"
	widget   = widgets + "w"
	network  = group + "/providers/Microsoft.Network/virtualNetworks/network"
	plain    = `{"location": "westus2", "tags": {"team": "shop"}}`
	interval = 10 * time.Second
)

// rig is a feed and the emulator on a fake clock. Objects are named after their resources.
type rig struct {
	*testing.T
	azure    *armtest.Server
	client   *arm.Client
	feed     *changefeed.Feed
	registry *prometheus.Registry

	mu     sync.Mutex
	woken  []string
	delays []time.Duration
	log    []string
	edits  int
}

// run has a widget watched, which existed before the tables began.
func run(t *testing.T, tables armtest.ChangeTables, test func(*rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, azure: armtest.New(armtest.Options{}), registry: prometheus.NewRegistry()}
		r.must(r.azure.Put(widget, plain))
		r.must(r.azure.Put(network, `{"location": "westus2", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}, "subnets": [
			{"name": "a", "properties": {"addressPrefix": "10.0.1.0/24"}}, {"name": "b", "properties": {"addressPrefix": "10.0.2.0/24"}}]}}`))
		r.azure.RecordChanges(tables)
		counted, err := metrics.New(r.registry)
		r.must(err)
		r.client = r.connect("operator")
		r.feed = changefeed.New(t.Context(), changefeed.Options{
			Interval: interval, Metrics: counted,
			Logger: funcr.New(func(_, line string) {
				r.mu.Lock()
				defer r.mu.Unlock()
				r.log = append(r.log, line)
			}, funcr.Options{}),
			Wake: func(object types.NamespacedName, after time.Duration) {
				r.mu.Lock()
				defer r.mu.Unlock()
				r.woken, r.delays = append(r.woken, object.Name), append(r.delays, after)
			},
		})
		r.sync(widget)
		r.pass(time.Second)
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) connect(principal string) *arm.Client {
	client, err := arm.NewClient(armtest.Credential{Principal: principal},
		arm.Options{Endpoint: r.azure.URL(), Transport: r.azure.ClientOptions().Transport, Principal: principal})
	r.must(err)
	return client
}

func (r *rig) parse(id string) arm.ID {
	parsed, err := arm.ParseID(id)
	r.must(err)
	return parsed
}

func (r *rig) begin(id string) *changefeed.Sync {
	return r.feed.Begin(types.NamespacedName{Name: path.Base(id)}, r.client, r.parse(id))
}

// sync finds nothing to do, and reports whether a row had asked for it.
func (r *rig) sync(id string) bool {
	s := r.begin(id)
	s.End(changefeed.Outcome{Settled: true})
	return s.Hinted
}

func (r *rig) put(s *changefeed.Sync, id, body string) {
	ctx := policy.WithHTTPHeader(context.Background(), http.Header{"X-Ms-Correlation-Request-Id": {s.Correlation}})
	_, err := r.client.Put(ctx, r.parse(id), "2024-05-01", []byte(body), arm.Precondition{})
	r.must(err)
}

func (r *rig) as(name string) armtest.Outsider { return r.azure.As(armtest.Actor{Name: name}) }

func (r *rig) edit(id string) {
	r.edits++
	r.must(r.as("ann").Edit(id, fmt.Sprintf(`{"tags": {"edit": "%d"}}`, r.edits)))
}

func (r *rig) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// wantWoken lets time pass, and checks who has been woken since the last check.
func (r *rig) wantWoken(within time.Duration, want ...string) {
	r.Helper()
	r.pass(within)
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Sort(r.woken); !slices.Equal(r.woken, want) {
		r.Errorf("woken are %q, want %q", r.woken, want)
	}
	r.woken = nil
}

// value is that of the counter or the gauge with a label of this value.
func (r *rig) value(name, label string) float64 {
	families, err := r.registry.Gather()
	r.must(err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == name && series.GetLabel()[0].GetValue() == label {
				return series.GetGauge().GetValue() + series.GetCounter().GetValue()
			}
		}
	}
	r.Fatalf("%s has no series %s", name, label)
	return 0
}

func (r *rig) wantState(state metrics.FeedState, logLines int) {
	r.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if feeds := r.value("putless_change_feeds", string(state)); feeds != 1 || len(r.log) != logLines {
		r.Errorf("%v feeds are %s, want 1. The log has %q, want %d lines", feeds, state, r.log, logLines)
	}
}
