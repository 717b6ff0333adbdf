package metrics

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// State is how a resource is doing.
type State string

// The states, which are those of the conditions, or deletion.
const (
	Ready       State = "ready"
	Reconciling State = "reconciling"
	Stalled     State = "stalled"
	Deleting    State = "deleting"
)

// held is the state of a resource that has HeldFor.
const held State = "held"

// heldReasons are the reasons for which a deletion is held.
var heldReasons = []string{"NotEmpty", "Protected", "Paused", "NamespaceUnreadable", "WaitingForHeir", "InvalidAnnotation", "InvalidPolicy"}

// HoldsDeletion reports whether a reason of Ready, on an object that is being deleted, means that the deletion is held.
func HoldsDeletion(reason string) bool { return slices.Contains(heldReasons, reason) }

// Resource is what the gauges need to know of a resource.
type Resource struct {
	// State is "" for a resource that someone else reconciles.
	State State
	// InFlight says that an operation of ours is running.
	InFlight bool
	// Due is when its next sync should start, or the zero time. Waiting for quota does not move it.
	Due time.Time
	// Stretch is the time between its last two routine syncs, in periods, if quota held the last one back.
	Stretch float64
	// Drifted says that an outside change is reported and not repaired, and NotApplied that Azure kept a value that a PUT was to change.
	Drifted, Paused, NotApplied bool
	// NotShown says that Azure does not show a declared value that is not known to be write-only.
	NotShown bool
	// StalledFor is the reason, if it is stalled.
	StalledFor string
	// HeldFor is the reason why its deletion is held, if it is. It then counts as neither stalled nor deleting,
	// whatever State and StalledFor say, so that one held deletion raises one alert.
	HeldFor string
	// LearnedIn is its resource type, if it has learned paths.
	LearnedIn string
}

// Track replaces what is known of the resource that goes by the name. The name is in no label.
func (m *Metrics) Track(name string, resource Resource) {
	if m == nil {
		return
	}
	if resource.HeldFor != "" {
		resource.State, resource.StalledFor, resource.HeldFor = held, "", oneOf(heldReasons, resource.HeldFor)
	}
	if resource.StalledFor != "" {
		resource.StalledFor = m.c.stalledReasons.admit(resource.StalledFor)
	}
	if resource.LearnedIn != "" {
		resource.LearnedIn = m.c.resourceType(resource.LearnedIn)
	}
	m.c.resources.set(name, resource)
}

// Untrack forgets a resource.
func (m *Metrics) Untrack(name string) { m.Track(name, Resource{}) }

var (
	statesDesc   = prometheus.NewDesc("putless_resources", "Resources, by state.", []string{"state"}, nil)
	inFlightDesc = prometheus.NewDesc("putless_operations_in_flight", "Long-running operations that are being followed.", nil, nil)
	overdueDesc  = prometheus.NewDesc("putless_sync_overdue_seconds", "How long the sync that is most overdue has been due.", nil, nil)
	stretchDesc  = prometheus.NewDesc("putless_sync_stretch_ratio",
		"The longest time between two syncs of a resource that waited for quota, in sync periods. It is 1 while the quota suffices.", nil, nil)

	driftedDesc    = prometheus.NewDesc("putless_resources_drifted", "Resources with an outside change that is reported and not repaired.", nil, nil)
	pausedDesc     = prometheus.NewDesc("putless_resources_paused", "Resources whose writes are paused.", nil, nil)
	notAppliedDesc = prometheus.NewDesc("putless_resources_not_applied", "Resources in which Azure kept a value that a PUT was to change.", nil, nil)
	notShownDesc   = prometheus.NewDesc("putless_resources_not_shown", "Resources in which Azure does not show a declared value that is not known to be write-only.", nil, nil)
	stalledDesc    = prometheus.NewDesc("putless_resources_stalled", "Stalled resources, by reason.", []string{"reason"}, nil)
	heldDesc       = prometheus.NewDesc("putless_deletions_held", "Objects whose deletion is held back, by reason.", []string{"reason"}, nil)
	learnedDesc    = prometheus.NewDesc("putless_resources_learned", "Resources that have learned paths.", []string{"resource_type"}, nil)
)

// resources works its gauges out at each scrape, so that they cannot drift from the truth, and a stuck queue still shows.
type resources struct {
	mu     sync.Mutex
	byName map[string]*Resource // A map is up to half empty, so its slots are kept small.
}

func (r *resources) set(name string, resource Resource) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch known := r.byName[name]; {
	case resource == (Resource{}):
		delete(r.byName, name)
	case known == nil:
		r.byName[name] = new(resource)
	default:
		*known = resource
	}
}

// Describe relies on Collect giving every gauge a series, even with no resources.
func (r *resources) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(r, out) }

func (r *resources) Collect(out chan<- prometheus.Metric) {
	now, states := time.Now(), map[State]float64{}
	plain := map[*prometheus.Desc]float64{inFlightDesc: 0, overdueDesc: 0, stretchDesc: 1, driftedDesc: 0, pausedDesc: 0, notAppliedDesc: 0, notShownDesc: 0}
	// "other" is always there, so that both series exist before anything is stalled or learned.
	stalled, learned := map[string]float64{other: 0}, map[string]float64{other: 0}
	deletions := map[string]float64{}
	for _, reason := range heldReasons {
		deletions[reason] = 0
	}
	r.mu.Lock()
	for _, resource := range r.byName {
		if resource.HeldFor != "" {
			deletions[resource.HeldFor]++
		}
		plain[driftedDesc] += oneIf(resource.Drifted)
		plain[pausedDesc] += oneIf(resource.Paused)
		plain[notAppliedDesc] += oneIf(resource.NotApplied)
		plain[notShownDesc] += oneIf(resource.NotShown)
		stalled[cmp.Or(resource.StalledFor, other)] += oneIf(resource.StalledFor != "")
		learned[cmp.Or(resource.LearnedIn, other)] += oneIf(resource.LearnedIn != "")
		states[resource.State]++
		plain[stretchDesc] = max(plain[stretchDesc], resource.Stretch)
		plain[inFlightDesc] += oneIf(resource.InFlight)
		if !resource.Due.IsZero() {
			plain[overdueDesc] = max(plain[overdueDesc], now.Sub(resource.Due).Seconds())
		}
	}
	r.mu.Unlock()

	for _, state := range []State{Ready, Reconciling, Stalled, Deleting, held} {
		out <- prometheus.MustNewConstMetric(statesDesc, prometheus.GaugeValue, states[state], string(state))
	}
	for desc, value := range plain {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value)
	}
	for desc, counts := range map[*prometheus.Desc]map[string]float64{stalledDesc: stalled, heldDesc: deletions, learnedDesc: learned} {
		for label, count := range counts {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, count, label)
		}
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
