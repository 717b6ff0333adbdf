//go:build prometheus

package prometheus_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRulesWithPromtool(t *testing.T) {
	for _, args := range [][]string{{"check", "rules", rulesPath}, {"test", "rules", "testdata/rules_test.yaml"}} {
		if out, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args[0], err, out)
		}
	}
}

const (
	inGroup = "parent: {id: " + testenv.Group + "}\n"

	routesID = testenv.Group + "/providers/Microsoft.Network/routeTables/routes"
	routes   = inGroup + `
type: Microsoft.Network/routeTables
apiVersion: "2024-05-01"
body: {location: westus2}
`
	profiles = testenv.Group + "/providers/Microsoft.Network/trafficManagerProfiles/"
	profile  = inGroup + `
type: Microsoft.Network/trafficManagerProfiles
apiVersion: "2022-04-01"
body: {location: global, tags: {team: shop}}
`
	// Sync periods: one that keeps the operator busy, and one under which the counts stand still.
	busy, quiet = "500ms", "240h"

	widgets = "Example.Test/widgets"
)

var widgetNames = []string{"a", "b", "c", "d", "e"}

func TestPrometheusAgreesWithTheEmulator(t *testing.T) {
	s := newScene(t)
	s.create()
	created := s.pause()

	s.setPeriod(busy)
	s.AwaitSyncs(routesID, 5)
	rested := s.pause()
	rest, counts := s.view(created, rested), rested.counts.Since(created.counts)
	if counts.Total() != counts.Gets {
		t.Fatalf("at rest, ARM had %+v", counts)
	}
	rest.want("PUTs saved", float64(counts.Gets))
	rest.want("PUTs sent", 0)
	rest.want("Share saved", 1)

	s.setPeriod(busy)
	const repairs = 5
	s.fight(repairs)
	s.await("putless_drift_repair_delay_seconds_count > 0")
	s.throttle()
	s.stall()
	s.learnAndReport()
	s.deleteOutside()
	s.listUntilThin()
	end := s.pause()

	all, counts := s.view(created, end), end.counts.Since(created.counts)
	all.wantData()
	all.wantJobOffered()
	all.want("PUTs sent", float64(counts.Puts))
	all.want("Drifted now", 1)
	all.want("Learned by type", 1)
	all.want("Stalled by reason", 1)
	all.want("Drift by type", repairs, 2, 1) // The clock had two before it was learned, and a widget was deleted.
	all.want("Types that need a rule", repairs-3)
	all.want("Throttled requests", float64(counts.Throttled-1)) // One 429 was a lock.
	all.job = "another"
	all.wantNoData()

	for expr, want := range map[string]int{
		`sum(putless_puts_total)`:                         end.counts.Puts,
		`sum(putless_arm_requests_total{method="GET"})`:   end.counts.Gets + end.counts.Polls + end.counts.Lists,
		`sum(putless_list_pages_total)`:                   end.counts.Lists,
		`sum(putless_arm_requests_total{code="429"})`:     end.counts.Throttled,
		`sum(putless_arm_request_duration_seconds_count)`: end.counts.Total(),
		`putless_resources{state="ready"}`:                len(s.ready),
		`putless_operations_in_flight`:                    0,
	} {
		if got, err := s.prometheus.value(expr, end.time); err != nil || got != float64(want) {
			t.Errorf("%s is %v (%v), want %d", expr, got, err, want)
		}
	}
	s.refuseFeed()
	s.wantRulesAtWork()
	s.wantMetricsDocumented()
}

// scene is the putless binary between an API server and an emulator with ARM's quotas, and a Prometheus that scrapes it.
type scene struct {
	*testenv.Env
	t          *testing.T
	prometheus *server
	ready      []string
}

func newScene(t *testing.T) *scene {
	t.Helper()
	s := &scene{Env: testenv.New(t), t: t}
	s.Azure = armtest.Start(t, armtest.Options{OperationTime: 50 * time.Millisecond, Limits: append(armtest.FrontDoorLimits(), armtest.ProviderLimits()...)})
	must(t, s.Azure.Put(testenv.Group, `{"location": "westus2"}`))
	s.Azure.RecordChanges(armtest.ChangeTables{})
	variables, err := s.Azure.Environment(filepath.Join(t.TempDir(), "ca.pem"))
	must(t, err)
	binary, address := testenv.Binary(t), testenv.ReserveAddress(t)
	start(t, append(variables, "KUBECONFIG="+testenv.Kubeconfig(), "POD_NAMESPACE="+s.Namespace, "AZURE_TARGET_NAMESPACES="+s.Namespace, "AZURE_SYNC_PERIOD="+quiet),
		binary, "operator", "--own-credential-namespaces=*", "--metrics-bind-address="+address, "--health-probe-bind-address=0", "--change-feed=resource-graph", "--change-feed-interval=1s")
	s.prometheus = startPrometheus(t, address)
	s.await("sum(putless_arm_requests_total) == 0")
	return s
}

// await waits until a query has a result.
func (s *scene) await(expr string) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		result, err := s.prometheus.query(expr, time.Now())
		return fmt.Sprintf("%s has no result (error: %v)", expr, err), len(result) > 0
	})
}

func (s *scene) create() {
	release := s.Azure.Hold(routesID)
	s.Create("routes", routes)
	s.await("putless_operations_in_flight == 1")
	release()
	s.Create("contested", profile)
	// Its type's series must be scraped before they grow, or increase() would miss the start.
	const clocks = "Example.Time/clocks"
	s.Azure.Define(clocks, func(b *armtest.Behavior) { b.Volatile = []string{"/properties/now"} })
	s.Create("clock", inGroup+"type: "+clocks+"\napiVersion: '2024-01-01'\nbody: {location: westus2, tags: {team: shop}}")
	s.AwaitReady("clock")
	for _, name := range widgetNames {
		s.Create(name, inGroup+"type: "+widgets+"\napiVersion: '2024-01-01'\nbody: {location: westus2}")
		s.AwaitReady(name)
	}
	s.ready = []string{"routes", "contested"}
}

// fight undoes each repair, as a second writer would.
func (s *scene) fight(repairs int) {
	const id = profiles + "contested"
	for repair := range repairs {
		s.Edit(id, `{"tags": {"team": "other"}}`)
		s.AwaitPuts(id, 2+repair)
		s.AwaitSyncs(id, 2)
	}
}

// throttle has a new resource meet a spent quota, and then a lock.
func (s *scene) throttle() {
	for _, code := range []string{"SubscriptionRequestsThrottled", "RetryableError"} {
		s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: profiles + "throttled", Status: http.StatusTooManyRequests, Code: code, RetryAfter: time.Second})
	}
	s.Create("throttled", profile)
	s.AwaitReady("throttled")
	s.ready = append(s.ready, "throttled")
}

func (s *scene) stall() {
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: profiles + "refused", Status: http.StatusBadRequest, Code: "InvalidParameter", Count: armtest.Forever})
	s.Create("refused", profile)
	s.AwaitCondition("refused", "Stalled")
	s.await(`putless_resources{state="stalled"} == 1`)
}

// refuseFeed first checks that the feed has told the outside edits from our own writes.
func (s *scene) refuseFeed() {
	s.await(`putless_change_feed_rows_total{origin="outside"} == 7`) // Five in the fight, one of the clock, and the deletion.
	s.await(`putless_change_feeds{state="ok"} == 1`)
	s.Azure.Inject(armtest.Fault{ID: armtest.ResourceGraph, Status: http.StatusForbidden, Code: "AccessDenied", Count: armtest.Forever})
	s.await(`putless_change_feeds{state="refused"} == 1`)
}

// learnAndReport has one resource learn a path, and then drift without being repaired.
func (s *scene) learnAndReport() {
	s.Patch("clock", "spec: {syncPeriod: "+busy+"}")
	s.await("sum(putless_resources_learned) == 1")
	s.Patch("clock", `metadata: {annotations: {putless.dev/on-drift: report}}`)
	id := s.AwaitReady("clock")
	s.AwaitSyncs(id, 2)
	s.Edit(id, `{"tags": {"team": "other"}}`)
	s.await("putless_resources_drifted == 1")
	s.ready = append(s.ready, "clock")
}

// deleteOutside has the first deletion of the process raise its alert.
func (s *scene) deleteOutside() {
	id := s.AwaitReady(widgetNames[0])
	must(s.t, s.Azure.Delete(id))
	s.await(`ALERTS{alertname="PutlessDeletedOutside", alertstate="firing", resource_type="example.test/widgets"}`)
	s.await("sum(putless_deleted_outside_total) == 1")
	s.AwaitPuts(id, 2)
}

// listUntilThin syncs enough resources to press on the quota, and then has their items lose the provisioningState.
func (s *scene) listUntilThin() {
	for _, name := range widgetNames {
		s.Patch(name, "spec: {syncPeriod: "+busy+"}")
		s.ready = append(s.ready, name)
	}
	s.await(`putless_reads_saved_total > 0 and on (resource_type) putless_list_audits_total{outcome="agreed"} > 0`)
	s.Azure.Define(widgets, func(b *armtest.Behavior) { b.List.Omit = []string{"/properties/provisioningState"} })
	s.await(`putless_type_on_single_gets{cause="thin"} == 1`)
}

func (s *scene) setPeriod(period string) {
	for _, name := range s.ready {
		s.AwaitReady(name)
		s.Patch(name, "spec: {syncPeriod: "+period+"}")
		s.AwaitReady(name)
	}
}

// mark is a scrape that has seen exactly these requests.
type mark struct {
	time   time.Time
	counts armtest.Counts
}

// pause puts the syncs off, and waits until Prometheus has counted every request that ARM has.
func (s *scene) pause() (m mark) {
	s.t.Helper()
	s.setPeriod(quiet)
	var since time.Time
	s.Await(func() (string, bool) {
		counts := s.Azure.Counts()
		if counts.Queries = 0; counts != m.counts { // The feed's queries never pause, and are counted apart.
			m.counts, since = counts, time.Now()
		}
		scraped, stampErr := s.prometheus.value("timestamp(putless_operations_in_flight)", time.Now())
		m.time = time.UnixMilli(int64(math.Round(scraped * 1000)))
		requests, err := s.prometheus.value("sum(putless_arm_requests_total)", m.time)
		return fmt.Sprintf("Prometheus has %v requests (error: %v), and ARM %+v", requests, errors.Join(stampErr, err), m.counts),
			int(requests) == m.counts.Total() && m.time.Sub(since) > scrapeInterval
	})
	return m
}

func (s *scene) view(from, to mark) view {
	return view{server: s.prometheus, dashboard: readDashboard(s.t), job: "putless", from: from.time, to: to.time}
}

// wantRulesAtWork shows that the rules match the operator's real series. When an alert fires is for promtool to test.
func (s *scene) wantRulesAtWork() {
	for _, rule := range readRules(s.t) {
		if rule.Record != "" {
			s.await(rule.Record + " > 0")
		}
	}
	for _, alert := range []string{"PutlessThrottled", "PutlessPutLoop", "PutlessResourcesStalled", "PutlessDrifted", "PutlessChangeFeedDegraded"} {
		s.await(fmt.Sprintf("ALERTS{alertname=%q}", alert))
	}
}

func (s *scene) wantMetricsDocumented() {
	served, err := get[map[string]json.RawMessage](s.prometheus, "metadata", nil)
	must(s.t, err)
	if served["putless_puts_total"] == nil {
		s.t.Error("Prometheus lists no putless metric")
	}
	for name := range served {
		if strings.HasPrefix(name, "putless_") && !strings.Contains(read(s.t, "../../docs/reference/metrics.md"), "`"+name+"`") {
			s.t.Errorf("docs/reference/metrics.md leaves out %s", name)
		}
	}
}
