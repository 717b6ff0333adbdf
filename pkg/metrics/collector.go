package metrics

import (
	"net/http"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/state"
)

const (
	maxResourceTypes = 500
	maxReasons       = 32
)

// Series with these labels start at zero, since rate() misses the first step of one that is born at 1.
var (
	sources = []string{string(state.Memory), string(state.Annotation), string(state.Nowhere)}
	methods = []string{http.MethodGet, http.MethodHead, http.MethodPut, http.MethodPatch, http.MethodPost, http.MethodDelete}

	leftReasons = []string{"NotDeleted", "DeletionUnconfirmed"}

	usualMethods = []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete}
	usualCodes   = []string{"200", "201", "202", "204", "400", "401", "403", "404", "409", "412", "429", "500", "502", "503", "504", noResponse}

	putReasons = []string{
		string(drift.ReasonNotFound), string(drift.ReasonNoRecord), string(drift.ReasonRequestChanged), string(drift.ReasonDrift),
		string(drift.ReasonRulesChanged), string(drift.ReasonFailed), string(drift.ReasonForced), string(drift.ReasonMaxAge),
		string(drift.ReasonAlwaysPut), string(drift.ReasonStuck), string(drift.ReasonConfirm), string(drift.ReasonUnsure),
		string(drift.ReasonLateWrite), string(drift.ReasonRestored), string(drift.ReasonRetest), string(drift.ReasonETagMoved),
	}
)

// collector is registered as one, so that all who share the counters also
// share the bounds on their labels.
type collector struct {
	*parts

	saved, sent, savable, drifts, futile *prometheus.CounterVec
	notApplied, learned, left            *prometheus.CounterVec
	deleted, undeclared                  *prometheus.CounterVec
	requests, throttled, lookups         *prometheus.CounterVec
	durations                            *prometheus.HistogramVec
	open, lastDeleted                    *prometheus.GaugeVec
	lists                                *lists
	quotas                               *quotas
	resources                            *resources
	feed                                 feedMetrics

	resourceTypes, reasons, stalledReasons *labelValues
	// started holds the resource types whose series exist.
	started sync.Map
}

func newCollector() *collector {
	p := &parts{prometheus.NewRegistry()}
	c := &collector{
		parts:      p,
		saved:      p.counter("putless_puts_saved_total", "PUTs that were not sent because nothing had changed.", "resource_type"),
		sent:       p.counter("putless_puts_total", "PUTs sent to ARM, by the reason that they were needed.", "resource_type", "reason"),
		savable:    p.counter("putless_dry_run_puts_saved_total", "PUTs that a dry run sent, and would otherwise have saved.", "resource_type"),
		drifts:     p.counter("putless_drifts_total", "Outside changes that led to a PUT.", "resource_type"),
		futile:     p.counter("putless_futile_puts_total", "PUTs for a path that had drifted again after each of the last three.", "resource_type"),
		notApplied: p.counter("putless_puts_not_applied_total", "PUTs that Azure accepted, and after which it kept the old value of a declared field.", "resource_type"),
		learned:    p.counter("putless_paths_learned_total", "Paths of a resource that repairs have proved to move by themselves, and that draw no PUT any more.", "resource_type"),
		deleted:    p.counter("putless_deleted_outside_total", "Resources that were found deleted by someone else.", "resource_type"),
		undeclared: p.counter("putless_undeclared_changes_total", "Outside changes to values that no request declares, which were reported and kept.", "resource_type"),
		left:       p.counter("putless_resources_left_total", "Resources that stayed in Azure, with a Warning, when their object went.", "reason"),
		requests:   p.counter("putless_arm_requests_total", `Requests to ARM, by HTTP status, or "error" if there was no response.`, "method", "code"),
		throttled:  p.counter("putless_arm_throttled_total", "Requests that ARM refused with 429 for want of quota, and not for a lock on the resource.", "kind"),
		lookups:    p.counter("putless_record_lookups_total", "Looks for a record, by where it was found: memory, annotation or nowhere.", "source"),
		durations: p.histogram("putless_arm_request_duration_seconds", "How long ARM took to answer a request.",
			[]float64{0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60}, "method"),
		feed:           newFeedMetrics(p),
		open:           p.gauge("putless_proxy_open", "1 for the reason why the proxy has failed open and forwards every request, and otherwise 0.", "reason"),
		lastDeleted:    p.gauge("putless_last_deleted_outside_timestamp_seconds", "When this process last found that someone else had deleted a resource.", "resource_type"),
		lists:          newLists(p),
		quotas:         add(p, &quotas{}),
		resources:      add(p, &resources{byName: map[string]*Resource{}}),
		resourceTypes:  newLabelValues(maxResourceTypes),
		stalledReasons: newLabelValues(maxReasons),
		reasons:        newLabelValues(maxReasons, putReasons...),
	}
	for _, source := range sources {
		c.lookups.WithLabelValues(source)
	}
	for _, reason := range leftReasons {
		c.left.WithLabelValues(reason)
	}
	for _, method := range usualMethods {
		c.durations.WithLabelValues(method)
		c.throttled.WithLabelValues(kindOf(method))
		for _, code := range usualCodes {
			c.requests.WithLabelValues(method, code)
		}
	}
	return c
}

// resourceType returns a type's label. At first sight, it starts all of that type's series.
func (c *collector) resourceType(name string) string {
	label := c.resourceTypes.admit(strings.ToLower(name))
	if _, started := c.started.LoadOrStore(label, true); !started {
		for _, counter := range []*prometheus.CounterVec{c.saved, c.savable, c.drifts, c.futile, c.notApplied, c.learned, c.deleted, c.undeclared} {
			counter.WithLabelValues(label)
		}
		for _, reason := range putReasons {
			c.sent.WithLabelValues(label, reason)
		}
	}
	return label
}

// parts is a collector made of others. Whatever it makes is one of them, so no metric can be left out of a scrape.
type parts struct{ *prometheus.Registry }

func add[C prometheus.Collector](p *parts, part C) C {
	p.MustRegister(part)
	return part
}

func (p *parts) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return add(p, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels))
}

func (p *parts) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return add(p, prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels))
}

func (p *parts) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return add(p, prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels))
}
