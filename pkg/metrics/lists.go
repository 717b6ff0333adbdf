package metrics

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	auditAgreed = "agreed"
	auditFound  = "found"
)

var unlistedCauses = []string{"hid", "thin"}

// lists are the metrics of bulk reads. Only a type that has been listed has their series.
type lists struct {
	saved, pages, audits *prometheus.CounterVec
	unlisted             *prometheus.GaugeVec
	started              sync.Map
}

func newLists(p *parts) *lists {
	return &lists{
		saved:    p.counter("putless_reads_saved_total", "GETs that were not sent because a list had shown the resource unchanged.", "resource_type"),
		pages:    p.counter("putless_list_pages_total", "Pages of lists that were asked for in place of GETs.", "resource_type"),
		audits:   p.counter("putless_list_audits_total", "GETs that checked a list, by whether they found something that it hid.", "resource_type", "outcome"),
		unlisted: p.gauge("putless_type_on_single_gets", "1 for a type that is no longer listed, because its lists hid a change or are thin.", "resource_type", "cause"),
	}
}

// listedType returns a type's label. At first sight, it starts that type's counters.
func (c *collector) listedType(name string) string {
	label := c.resourceType(name)
	if _, started := c.lists.started.LoadOrStore(label, true); !started {
		c.lists.saved.WithLabelValues(label)
		c.lists.pages.WithLabelValues(label)
		c.lists.audits.WithLabelValues(label, auditAgreed)
		c.lists.audits.WithLabelValues(label, auditFound)
	}
	return label
}

// ReadSaved counts a sync that a list has answered.
func (m *Metrics) ReadSaved(resourceType string) {
	if m != nil {
		m.c.lists.saved.WithLabelValues(m.c.listedType(resourceType)).Inc()
	}
}

// PagesRead counts pages of a type's lists.
func (m *Metrics) PagesRead(resourceType string, pages int) {
	if m != nil && pages > 0 {
		m.c.lists.pages.WithLabelValues(m.c.listedType(resourceType)).Add(float64(pages))
	}
}

// ListAudited counts a GET of a resource that a list showed unchanged, and whether it found something that the list hid.
func (m *Metrics) ListAudited(resourceType string, found bool) {
	if m == nil {
		return
	}
	outcome := auditAgreed
	if found {
		outcome = auditFound
	}
	m.c.lists.audits.WithLabelValues(m.c.listedType(resourceType), outcome).Inc()
}

// TypeUnlisted notes that a type has gone back to single GETs. The cause is "hid" or "thin".
func (m *Metrics) TypeUnlisted(resourceType, cause string) {
	if m != nil {
		m.c.lists.unlisted.WithLabelValues(m.c.listedType(resourceType), oneOf(unlistedCauses, cause)).Set(1)
	}
}
