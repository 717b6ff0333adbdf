package metrics_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/metrics"
)

// answer passes a response through the metrics, and returns what its reader then gets.
func answer(m *metrics.Metrics, method string, status int, header http.Header, body io.Reader) ([]byte, error) {
	resp, err := m.Request(httptest.NewRequest(method, "/subscriptions/s", nil), func() (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(body)}, nil
	})
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

func TestOnlyASpentQuotaIsThrottling(t *testing.T) {
	const lock = `{"error": {"code": "RetryableError", "details": [{"code": "RetryableErrorDueToAnotherOperation"}]}}`
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	if _, err := writer.Write([]byte(lock)); errors.Join(err, writer.Close()) != nil {
		t.Fatal("cannot compress")
	}
	for name, test := range map[string]struct {
		body, encoding string
		throttled      float64
	}{
		"quota":           {body: `{"error": {"code": "SubscriptionRequestsThrottled"}}`, throttled: 1},
		"no body":         {throttled: 1},
		"long body":       {body: strings.Repeat("x", 1<<20), throttled: 1},
		"broken gzip":     {body: "x", encoding: "gzip", throttled: 1},
		"lock":            {body: lock},
		"compressed lock": {body: zipped.String(), encoding: "gzip"},
	} {
		t.Run(name, func(t *testing.T) {
			registry := prometheus.NewRegistry()
			header := http.Header{"Content-Encoding": {test.encoding}}
			body, err := answer(mustNew(t, registry), http.MethodPut, http.StatusTooManyRequests, header, strings.NewReader(test.body))
			if err != nil || string(body) != test.body {
				t.Errorf("the caller got %d of %d bytes, and %v", len(body), len(test.body), err)
			}
			expect(t, gather(t, registry), map[string]float64{
				"putless_arm_throttled_total{kind=writes}":        test.throttled,
				"putless_arm_requests_total{code=429,method=PUT}": 1,
			})
		})
	}
}

func TestTheCallerStillSeesABodyFail(t *testing.T) {
	failsOnce := iotest.TimeoutReader(strings.NewReader("{"))
	body, err := answer(mustNew(t, prometheus.NewRegistry()), http.MethodGet, http.StatusTooManyRequests, nil, failsOnce)
	if string(body) != "{" || !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %q and %v", body, err)
	}
}

func TestRequestsAreTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewRegistry()
		resp, err := mustNew(t, registry).Request(httptest.NewRequest(http.MethodPost, "/", nil), func() (*http.Response, error) {
			time.Sleep(3 * time.Second)
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		expect(t, gather(t, registry), map[string]float64{"putless_arm_request_duration_seconds{method=POST}": 3})
	})
}

func report(t *testing.T, m *metrics.Metrics, method, quota, left string) {
	t.Helper()
	header := http.Header{}
	header.Set("x-ms-ratelimit-remaining-"+quota, left)
	if _, err := answer(m, method, http.StatusOK, header, http.NoBody); err != nil {
		t.Fatal(err)
	}
}

func quotas(t *testing.T, registry *prometheus.Registry) map[string]float64 {
	t.Helper()
	found := map[string]float64{}
	for series, value := range gather(t, registry) {
		if labels, ok := strings.CutPrefix(series, "putless_arm_quota_remaining"); ok {
			found[labels] = value
		}
	}
	return found
}

func TestQuotaHeaders(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	m := mustNew(t, registry)
	report(t, m, http.MethodGet, "subscription-reads", "249")
	report(t, m, http.MethodPut, "subscription-global-writes", "2999")
	report(t, m, http.MethodDelete, "tenant-deletes", "0")
	report(t, m, http.MethodPost, "subscription-resource-requests", "9")
	report(t, m, http.MethodGet, "resource", "Microsoft.Compute/GetSubscription;23999,Microsoft.Compute/GetResource;35")
	for _, junk := range []string{"", "-1", "NaN", "1e3", "a;", strings.Repeat("9", 40)} {
		report(t, m, http.MethodPut, "subscription-writes", junk)
	}
	report(t, m, http.MethodGet, "novel", "1")

	want := map[string]float64{
		"{kind=reads,scope=subscription}": 249,
		"{kind=writes,scope=global}":      2999,
		"{kind=deletes,scope=tenant}":     0,
		"{kind=writes,scope=provider}":    9,
		"{kind=reads,scope=provider}":     35,
	}
	if got := quotas(t, registry); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheLowestQuotaShowsAndThenExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewRegistry()
		m := mustNew(t, registry)
		const series = "{kind=reads,scope=subscription}"
		report(t, m, http.MethodGet, "subscription-reads", "200")
		time.Sleep(59 * time.Second)
		report(t, m, http.MethodGet, "subscription-reads", "3")
		time.Sleep(time.Minute)
		report(t, m, http.MethodGet, "subscription-reads", "249")
		expect(t, quotas(t, registry), map[string]float64{series: 3})
		time.Sleep(time.Second)
		expect(t, quotas(t, registry), map[string]float64{series: 249})
		time.Sleep(time.Minute)
		if got := quotas(t, registry); len(got) > 0 {
			t.Errorf("still there: %v", got)
		}
	})
}

// BenchmarkSync makes the calls of one sync at rest.
func BenchmarkSync(b *testing.B) {
	m, err := metrics.New(prometheus.NewRegistry())
	if err != nil {
		b.Fatal(err)
	}
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	reply := &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Header: http.Header{
		"Content-Type": {"application/json"},
		"X-Ms-Ratelimit-Remaining-Subscription-Reads":        {"249"},
		"X-Ms-Ratelimit-Remaining-Subscription-Global-Reads": {"3749"},
	}}
	for b.Loop() {
		m.RecordFound("memory")
		resp, _ := m.Request(req, func() (*http.Response, error) { return reply, nil })
		resp.Body.Close()
		m.PutSaved("Microsoft.Network/virtualNetworks")
		m.Track("uid", metrics.Resource{State: metrics.Ready})
	}
}
