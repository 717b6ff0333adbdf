package intercept

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/metrics"
)

// measured gives the world's replicas metrics, and returns a check of one series, which has one label at most.
func (w *world) measured() func(name, label string, want float64) {
	registry := prometheus.NewRegistry()
	var err error
	w.options.Metrics, err = metrics.New(registry)
	w.check(err)
	return func(name, label string, want float64) {
		w.Helper()
		families, err := registry.Gather()
		w.check(err)
		got := -1.0
		for _, family := range families {
			for _, series := range family.GetMetric() {
				if labels := series.GetLabel(); family.GetName() == name && (len(labels) == 0 || labels[0].GetValue() == label) {
					got = series.GetCounter().GetValue() + series.GetGauge().GetValue()
				}
			}
		}
		if got != want {
			w.Errorf("%s{%s} is %v, want %v", name, label, got, want)
		}
	}
}

func TestEachCheckedPutIsOneLookup(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	want := w.measured()
	c := w.start()
	c.forwarded("a")
	c.held("a")
	c.held("a")
	w.start().held("a")
	want("putless_record_lookups_total", "nowhere", 1)
	want("putless_record_lookups_total", "memory", 2)
	want("putless_record_lookups_total", "annotation", 1)
}

func TestAnOperationIsInFlightUntilItEndsOrIsAbandoned(t *testing.T) {
	const inFlight = "putless_operations_in_flight"
	w := newWorld(t, armtest.AsyncHeader)
	want := w.measured()
	c := w.start()
	poll := c.forwarded("a")
	c.send(http.MethodGet, poll, "")
	want(inFlight, "", 1)
	w.pass(time.Minute)
	c.send(http.MethodGet, poll, "")
	want(inFlight, "", 0)

	c.forwarded("b")
	want(inFlight, "", 1)
	w.pass(2 * time.Hour)
	c.send(http.MethodGet, group, "")
	want(inFlight, "", 0)

	c.forwarded("c")
	want(inFlight, "", 1)
	c.send(http.MethodDelete, widget, "")
	want(inFlight, "", 0)
}

func TestAValueThatAzureDidNotApplyIsReportedOnce(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	w.azure.Define(widgetType, func(b *armtest.Behavior) { b.ReadOnly = map[string]any{"/properties/size": "small"} })
	var log strings.Builder
	w.options.Logger = slog.New(slog.NewTextHandler(&log, nil))
	want := w.measured()
	c := w.start()
	c.forwarded("a")
	for range 3 {
		c.send(http.MethodPut, widget, strings.Replace(bodyWith("a"), "small", "large", 1))
	}
	want("putless_puts_not_applied_total", strings.ToLower(widgetType), 1)
	if !strings.Contains(log.String(), `kept the old values" id=`+widget+" paths=[/properties/size]") {
		t.Errorf("the log does not name the path:\n%s", &log)
	}
}
