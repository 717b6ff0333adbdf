package metrics_test

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/metrics"
)

func TestAHeldDeletionCountsOnlyAsHeld(t *testing.T) {
	registry := prometheus.NewPedanticRegistry()
	m := mustNew(t, registry)
	m.Track("group", metrics.Resource{State: metrics.Stalled, StalledFor: "NotEmpty", HeldFor: "NotEmpty"})
	m.Track("vault", metrics.Resource{State: metrics.Deleting, HeldFor: "Protected"})
	m.Track("odd", metrics.Resource{State: metrics.Deleting, HeldFor: "Unheard"})
	got := gather(t, registry)
	expect(t, got, map[string]float64{
		"putless_deletions_held{reason=NotEmpty}":  1,
		"putless_deletions_held{reason=Protected}": 1,
		"putless_deletions_held{reason=Paused}":    0,
		"putless_deletions_held{reason=other}":     1,
		"putless_resources{state=held}":            3,
		"putless_resources{state=stalled}":         0,
		"putless_resources{state=deleting}":        0,
	})
	if stalled := got["putless_resources_stalled{reason=NotEmpty}"]; stalled != 0 {
		t.Errorf("%v held deletions also count as stalled", stalled)
	}

	m.Track("vault", metrics.Resource{State: metrics.Deleting})
	expect(t, gather(t, registry), map[string]float64{"putless_deletions_held{reason=Protected}": 0, "putless_resources{state=deleting}": 1})
}

func TestResourcesLeftAreCounted(t *testing.T) {
	(*metrics.Metrics)(nil).ResourceLeft("NotDeleted")
	registry := prometheus.NewPedanticRegistry()
	mustNew(t, registry).ResourceLeft("NotDeleted")
	expect(t, gather(t, registry), map[string]float64{
		"putless_resources_left_total{reason=NotDeleted}":          1,
		"putless_resources_left_total{reason=DeletionUnconfirmed}": 0,
	})
}
