package metrics_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/metrics"
)

func mustNew(t *testing.T, registerer prometheus.Registerer) *metrics.Metrics {
	t.Helper()
	m, err := metrics.New(registerer)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func gather(t *testing.T, registry *prometheus.Registry) map[string]float64 {
	t.Helper()
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	series := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			var labels []string
			for _, label := range metric.GetLabel() {
				labels = append(labels, label.GetName()+"="+label.GetValue())
			}
			series[family.GetName()+"{"+strings.Join(labels, ",")+"}"] = metric.GetCounter().GetValue() +
				metric.GetGauge().GetValue() + metric.GetHistogram().GetSampleSum()
		}
	}
	return series
}

func expect(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for series, value := range want {
		if have, ok := got[series]; !ok || have != value {
			t.Errorf("%s is %v (present: %t), want %v", series, have, ok, value)
		}
	}
}

func TestTwoRegistrationsShareTheCounters(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	mustNew(t, registry).PutSaved("Microsoft.Web/sites")
	m := mustNew(t, registry)
	m.PutSaved("microsoft.web/SITES")
	m.PutSent("Microsoft.Web/sites", "Drift")
	m.PutSent("/subscriptions/s", "\xff")
	m.PutSent(strings.Repeat("a", 1000), "")
	expect(t, gather(t, registry), map[string]float64{
		"putless_puts_saved_total{resource_type=microsoft.web/sites}":        2,
		"putless_puts_total{reason=Drift,resource_type=microsoft.web/sites}": 1,
		"putless_puts_total{reason=other,resource_type=other}":               2,
	})
}

func TestNewReportsAClash(t *testing.T) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.NewGauge(prometheus.GaugeOpts{Name: "putless_puts_total"}))
	if _, err := metrics.New(registry); err == nil || !strings.Contains(err.Error(), "putless_puts_total") {
		t.Errorf("got %v", err)
	}
	if _, err := metrics.New(nil); err == nil {
		t.Error("no error without a registerer")
	}
}

func TestLabelsAreBounded(t *testing.T) {
	registry := prometheus.NewRegistry()
	mustNew(t, registry).PutSaved("a/first")
	var workers sync.WaitGroup
	for worker := range 4 {
		m := mustNew(t, registry)
		workers.Go(func() {
			for i := range 250 {
				m.PutSaved(fmt.Sprintf("a/%d-%d", worker, i))
				m.PutSent("a/first", fmt.Sprintf("r%d-%d", worker, i))
			}
		})
	}
	workers.Wait()
	got := gather(t, registry)
	expect(t, got, map[string]float64{
		"putless_puts_saved_total{resource_type=other}":          1001 - 500,
		"putless_puts_total{reason=other,resource_type=a/first}": 1000 - (32 - 16),
	})
	fixed := prometheus.NewRegistry()
	mustNew(t, fixed)
	// Each type has eight counters and sixteen known reasons, and one type has all the other reasons too.
	if want := len(gather(t, fixed)) + 501*(8+16) + 17; len(got) != want {
		t.Errorf("got %d series, want %d", len(got), want)
	}
}

// send makes a request through the policy, and returns its status or 0.
func send(t *testing.T, m *metrics.Metrics, server *httptest.Server, method string) int {
	t.Helper()
	pipeline := runtime.NewPipeline("test", "v1", runtime.PipelineOptions{PerRetry: []policy.Policy{m.Policy()}},
		&policy.ClientOptions{Transport: server.Client(), Retry: policy.RetryOptions{MaxRetries: -1}})
	req, err := runtime.NewRequest(t.Context(), method, server.URL)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := pipeline.Do(req)
	if err != nil {
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func TestPolicyCountsRequests(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(map[string]int{"GET": 200, "PUT": 429, "ODD": 799}[r.Method])
	}))
	defer server.Close()
	registry := prometheus.NewRegistry()
	for _, method := range []string{"GET", "GET", "PUT", "ODD", "DELETE"} {
		send(t, mustNew(t, registry), server, method)
	}
	expect(t, gather(t, registry), map[string]float64{
		"putless_arm_requests_total{code=200,method=GET}":      2,
		"putless_arm_requests_total{code=429,method=PUT}":      1,
		"putless_arm_requests_total{code=other,method=other}":  1,
		"putless_arm_requests_total{code=error,method=DELETE}": 1,
	})
}

func TestNilMetricsLetEverythingThrough(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	var m *metrics.Metrics
	m.PutSaved("a/b")
	m.PutSent("a/b", "Drift")
	m.DeletedOutside("a/b")
	m.UndeclaredChanged("a/b")
	if got := send(t, m, server, http.MethodGet); got != http.StatusNotFound {
		t.Errorf("got status %d", got)
	}
}

func TestKnownSeriesStartAtZero(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	m := mustNew(t, registry)
	m.PutSent("a/b", "NotFound")
	expect(t, gather(t, registry), map[string]float64{
		"putless_puts_saved_total{resource_type=a/b}":         0,
		"putless_dry_run_puts_saved_total{resource_type=a/b}": 0,
		"putless_puts_total{reason=Drift,resource_type=a/b}":  0,
		"putless_drifts_total{resource_type=a/b}":             0,
		"putless_futile_puts_total{resource_type=a/b}":        0,
		"putless_arm_requests_total{code=201,method=PUT}":     0,
		"putless_arm_throttled_total{kind=deletes}":           0,
		"putless_record_lookups_total{source=annotation}":     0,
		"putless_resources{state=stalled}":                    0,
	})
}

func TestSourcesAreAClosedSet(t *testing.T) {
	registry := prometheus.NewRegistry()
	m := mustNew(t, registry)
	for i := range 100 {
		m.PutSent("a/b", fmt.Sprint("reason", i))
	}
	m.RecordFound("memory")
	m.RecordFound("Drift")
	m.PutSent("a/b", "Drift")
	expect(t, gather(t, registry), map[string]float64{
		"putless_record_lookups_total{source=memory}":        1,
		"putless_record_lookups_total{source=other}":         1,
		"putless_puts_total{reason=Drift,resource_type=a/b}": 1,
	})
}

func TestOutsideChangesAndHiddenValuesAreCounted(t *testing.T) {
	registry, before := prometheus.NewPedanticRegistry(), time.Now().Unix()
	m := mustNew(t, registry)
	m.DeletedOutside("A/gone")
	m.UndeclaredChanged("a/tagged")
	m.Track("misspelled", metrics.Resource{NotShown: true})
	got := gather(t, registry)
	expect(t, got, map[string]float64{
		"putless_deleted_outside_total{resource_type=a/gone}":      1,
		"putless_deleted_outside_total{resource_type=a/tagged}":    0,
		"putless_undeclared_changes_total{resource_type=a/tagged}": 1,
		"putless_resources_not_shown{}":                            1,
	})
	if at := got["putless_last_deleted_outside_timestamp_seconds{resource_type=a/gone}"]; at < float64(before) {
		t.Errorf("the deletion is dated %v, want %v or later", at, before)
	}
}
