// Package metrics counts for Prometheus the PUTs that were saved, the PUTs that
// were sent, and all requests to ARM. No label holds an ID or a path, and each
// has a bounded number of values, past which it reads "other".
package metrics

import (
	"errors"
	"fmt"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	maxResourceTypes = 500
	maxReasons       = 32
)

// Metrics is safe for concurrent use. A nil *Metrics counts nothing.
type Metrics struct{ c *collector }

// New registers the metrics. Calling it again with the same registerer returns
// Metrics that share the first call's counters.
func New(registerer prometheus.Registerer) (*Metrics, error) {
	if registerer == nil {
		return nil, errors.New("metrics need a Prometheus registerer")
	}
	c := newCollector()
	err := registerer.Register(c)
	if already, ok := errors.AsType[prometheus.AlreadyRegisteredError](err); ok {
		if existing, ok := already.ExistingCollector.(*collector); ok {
			return &Metrics{existing}, nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("registering the putless metrics: %w", err)
	}
	return &Metrics{c}, nil
}

// PutSaved counts a sync that needed no PUT.
func (m *Metrics) PutSaved(resourceType string) {
	if m != nil {
		m.c.saved.WithLabelValues(m.resourceType(resourceType)).Inc()
	}
}

// PutSent counts a PUT, and why it was needed.
func (m *Metrics) PutSent(resourceType, reason string) {
	if m != nil {
		m.c.sent.WithLabelValues(m.resourceType(resourceType), m.c.reasons.admit(reason)).Inc()
	}
}

// PutSavable counts a PUT that a dry run sent, and could have saved.
func (m *Metrics) PutSavable(resourceType string) {
	if m != nil {
		m.c.savable.WithLabelValues(m.resourceType(resourceType)).Inc()
	}
}

// DriftFound counts an outside change that led to a PUT, and whether such PUTs have proved futile.
func (m *Metrics) DriftFound(resourceType string, futile bool) {
	if m == nil {
		return
	}
	m.c.drifts.WithLabelValues(m.resourceType(resourceType)).Inc()
	if count := m.c.futile.WithLabelValues(m.resourceType(resourceType)); futile {
		count.Inc()
	}
}

// RecordFound counts a look for a record. The source is a state.Source.
func (m *Metrics) RecordFound(source string) {
	if m != nil {
		m.c.lookups.WithLabelValues(m.c.reasons.admit(source)).Inc()
	}
}

func (m *Metrics) resourceType(name string) string {
	return m.c.resourceTypes.admit(strings.ToLower(name))
}

// collector is registered as one, so that all who share the counters also
// share the bounds on their labels.
type collector struct {
	saved, sent, requests   *prometheus.CounterVec
	lookups                 *prometheus.CounterVec
	resources               *resources
	savable, drifts, futile *prometheus.CounterVec
	resourceTypes, reasons  *labelValues
}

func newCollector() *collector {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &collector{
		saved:         counter("putless_puts_saved_total", "PUTs that were not sent because nothing had changed.", "resource_type"),
		sent:          counter("putless_puts_total", "PUTs sent to ARM, by the reason that they were needed.", "resource_type", "reason"),
		requests:      counter("putless_arm_requests_total", `Requests to ARM, by HTTP status, or "error" if there was no response.`, "method", "code"),
		savable:       counter("putless_dry_run_puts_saved_total", "PUTs that a dry run sent, and would otherwise have saved.", "resource_type"),
		drifts:        counter("putless_drifts_total", "Outside changes that led to a PUT.", "resource_type"),
		futile:        counter("putless_futile_puts_total", "PUTs for a path that had drifted again after each of the last three.", "resource_type"),
		lookups:       counter("putless_record_lookups_total", "Looks for a record, by where it was found: memory, annotation or nowhere.", "source"),
		resources:     &resources{byName: map[string]Resource{}},
		resourceTypes: newLabelValues(maxResourceTypes),
		reasons:       newLabelValues(maxReasons),
	}
}

func (c *collector) parts() []prometheus.Collector {
	return []prometheus.Collector{c.saved, c.sent, c.requests, c.savable, c.drifts, c.futile, c.lookups, c.resources}
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	for _, part := range c.parts() {
		part.Describe(out)
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	for _, part := range c.parts() {
		part.Collect(out)
	}
}
