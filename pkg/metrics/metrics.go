// Package metrics counts for Prometheus the PUTs that were saved, the PUTs that
// were sent, and all requests to ARM. No label holds an ID or a path, and each
// has a bounded number of values, past which it reads "other".
//
// Only the names that the manual shows are promised. The rest may change in any release.
package metrics

import (
	"errors"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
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
		m.c.saved.WithLabelValues(m.c.resourceType(resourceType)).Inc()
	}
}

// PutSent counts a PUT, and why it was needed.
func (m *Metrics) PutSent(resourceType, reason string) {
	if m != nil {
		m.c.sent.WithLabelValues(m.c.resourceType(resourceType), m.c.reasons.admit(reason)).Inc()
	}
}

// PutSavable counts a PUT that a dry run sent, and could have saved.
func (m *Metrics) PutSavable(resourceType string) {
	if m != nil {
		m.c.savable.WithLabelValues(m.c.resourceType(resourceType)).Inc()
	}
}

// DriftFound counts an outside change that led to a PUT, and whether such PUTs have proved futile.
func (m *Metrics) DriftFound(resourceType string, futile bool) {
	if m == nil {
		return
	}
	label := m.c.resourceType(resourceType)
	m.c.drifts.WithLabelValues(label).Inc()
	if futile {
		m.c.futile.WithLabelValues(label).Inc()
	}
}

// DeletedOutside counts a resource that someone else has deleted.
func (m *Metrics) DeletedOutside(resourceType string) {
	if m == nil {
		return
	}
	label := m.c.resourceType(resourceType)
	m.c.deleted.WithLabelValues(label).Inc()
	// The alert goes by this time. A counter shows no increase for a deletion that is found before the first scrape of a process.
	m.c.lastDeleted.WithLabelValues(label).SetToCurrentTime()
}

// UndeclaredChanged counts an outside change to undeclared values that was reported and kept.
func (m *Metrics) UndeclaredChanged(resourceType string) {
	if m != nil {
		m.c.undeclared.WithLabelValues(m.c.resourceType(resourceType)).Inc()
	}
}

// NotApplied counts a PUT that Azure accepted, and after which it kept the old value of a declared field.
func (m *Metrics) NotApplied(resourceType string) {
	if m != nil {
		m.c.notApplied.WithLabelValues(m.c.resourceType(resourceType)).Inc()
	}
}

// Learned counts the paths that repairs have proved to move by themselves.
func (m *Metrics) Learned(resourceType string, paths int) {
	if m != nil && paths > 0 {
		m.c.learned.WithLabelValues(m.c.resourceType(resourceType)).Add(float64(paths))
	}
}

// ResourceLeft counts a resource that stayed in Azure when its object went. The reason is that of the Warning.
func (m *Metrics) ResourceLeft(reason string) {
	if m != nil {
		m.c.left.WithLabelValues(oneOf(leftReasons, reason)).Inc()
	}
}

// RecordFound counts a look for a record. The source is a state.Source.
func (m *Metrics) RecordFound(source string) {
	if m != nil {
		m.c.lookups.WithLabelValues(oneOf(sources, source)).Inc()
	}
}

// OpenReason says why a proxy has failed open, and forwards every request.
type OpenReason string

// The reasons to fail open.
const (
	OpenCRD       OpenReason = "CRD"
	OpenRole      OpenReason = "Role"
	OpenKey       OpenReason = "Key"
	OpenAPIServer OpenReason = "APIServer"
	OpenRules     OpenReason = "Rules"
	OpenReplica   OpenReason = "Replica"
)

var openReasons = []OpenReason{OpenCRD, OpenRole, OpenKey, OpenAPIServer, OpenRules, OpenReplica}

// ProxyOpen notes why the proxy is open, or with "" that it is not. The series start at the first call.
func (m *Metrics) ProxyOpen(current OpenReason) {
	if m == nil {
		return
	}
	for _, reason := range openReasons {
		m.c.open.WithLabelValues(string(reason)).Set(oneIf(reason == current))
	}
}
