package proxy_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/controlplane"
	"github.com/putless/putless/pkg/metrics"
)

const (
	closed metrics.OpenReason = ""
	// openLine starts the log line that says why.
	openLine = "Failing open"
)

func (s *scene) failOpen() *scene {
	s.config.FailOpen, s.config.CheckEvery = true, 500*time.Millisecond
	return s
}

func (r *replica) openReason() metrics.OpenReason {
	families, err := r.registry.Gather()
	must(r.t, err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == "putless_proxy_open" && series.GetGauge().GetValue() == 1 {
				return metrics.OpenReason(series.GetLabel()[0].GetValue())
			}
		}
	}
	return closed
}

func (r *replica) awaitOpen(reason metrics.OpenReason) {
	r.t.Helper()
	await(r.t, "the proxy's reason to be "+string(reason), func() bool { return r.openReason() == reason })
}

func (s *scene) leases(labels client.MatchingLabels) int {
	var list coordinationv1.LeaseList
	must(s.t, s.api.List(s.t.Context(), &list, labels))
	return len(list.Items)
}

// awaitCaughtUp waits until only one proxy has a Lease, and it has no record to void.
func (s *scene) awaitCaughtUp() {
	s.t.Helper()
	await(s.t, "the records to be voided", func() bool {
		return s.leases(nil) == 1 && s.leases(client.MatchingLabels{"putless.dev/missed-writes": "false"}) == 1
	})
}

// startCuttable starts a proxy whose requests for some paths of the API server can be made to fail.
// Cut off from all of them and then stopped, it leaves what a crash would.
func (s *scene) startCuttable(path string) (*replica, *atomic.Bool) {
	cut, shared := &atomic.Bool{}, s.config.Kubernetes
	defer func() { s.config.Kubernetes = shared }()
	s.config.Kubernetes = rest.CopyConfig(shared)
	s.config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if cut.Load() && strings.Contains(r.URL.Path, path) {
				return nil, errAway
			}
			return next.RoundTrip(r)
		})
	})
	return s.start(), cut
}

// dropRole leaves the right to Leases, which ASO's account has from its own role.
func (s *scene) dropRole() (restore func()) {
	shipped := shippedRole(s.t)
	set := func(rules []rbacv1.PolicyRule) {
		must(s.t, s.api.Update(s.t.Context(), &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: shipped.Name}, Rules: rules}))
		await(s.t, "the role to take effect", func() bool { return s.mayListBaselines() == (len(rules) > 1) })
	}
	set(shipped.Rules[len(shipped.Rules)-1:])
	return func() { set(shipped.Rules) }
}

func (s *scene) breakKey() (restore func()) {
	ctx, good := s.t.Context(), &corev1.Secret{}
	must(s.t, s.api.Get(ctx, client.ObjectKey{Name: "putless-key"}, good))
	replace := func(data map[string][]byte) {
		// A proxy that looks in between makes a key of its own.
		await(s.t, "the key to be replaced", func() bool {
			must(s.t, client.IgnoreNotFound(s.api.Delete(ctx, good)))
			return s.api.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: good.Name}, Data: data}) == nil
		})
	}
	replace(nil)
	return func() { replace(good.Data) }
}

func (s *scene) dropAPIServer() (restore func()) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete} {
		s.kubernetesFails.Store(method, true)
	}
	return s.kubernetesFails.Clear
}

func (s *scene) breakRules() (restore func()) {
	s.useRules("- preserve: 7")
	return func() { s.useRules(keepOwner) }
}

func TestFailOpenAndRecover(t *testing.T) {
	for reason, c := range map[metrics.OpenReason]struct {
		damage func(*scene) func()
		says   string
	}{
		metrics.OpenRole:      {(*scene).dropRole, "config/aso/rbac.yaml"},
		metrics.OpenKey:       {(*scene).breakKey, "putless-key"},
		metrics.OpenAPIServer: {(*scene).dropAPIServer, errAway.Error()},
		metrics.OpenRules:     {(*scene).breakRules, "rules.yaml"},
	} {
		for _, when := range []string{"at start", "later"} {
			if reason == metrics.OpenRules && when == "later" {
				continue // The old rules stay in force.
			}
			t.Run(string(reason)+" "+when, func(t *testing.T) {
				s := newScene(t).failOpen()
				s.useRules(keepOwner)
				r := s.start()
				r.sync(databaseID, database("first"))
				r.sync(widgetID, tagged("shop"))
				if when == "at start" {
					r.stop()
				}
				repair := c.damage(s)
				if when == "at start" {
					r = s.start()
				}
				r.awaitOpen(reason)
				r.sync(databaseID, database("first"))
				r.sync(databaseID, database("second"))
				s.wantPuts(databaseID, 3)
				if lines := strings.Count(s.logged(), `"reason"="`+string(reason)+`"`); lines != 1 {
					t.Errorf("%d log lines give the reason, want 1", lines)
				}
				wantText(t, s.logged(), openLine, c.says)

				repair()
				r.awaitOpen(closed)
				s.awaitCaughtUp()
				r.sync(widgetID, tagged("shop"))
				s.wantPuts(widgetID, 1)

				// The record must be void for others too, and not only in this proxy's memory.
				r.stop()
				r = s.start()
				r.sync(databaseID, database("first"))
				r.sync(databaseID, database("first"))
				s.wantValue(databaseID, passwordPath, "first")
				s.wantPuts(databaseID, 4)
			})
		}
	}
}

func TestFailOpenUntilTheCRDIsInstalled(t *testing.T) {
	s := newScene(t).failOpen()
	bare, err := controlplane.Start(t.Context(), controlplane.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, bare.Stop()) })
	s.config.Kubernetes, s.config.Namespace = bare.Config, "default"
	r := s.start()
	r.awaitOpen(metrics.OpenCRD)
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 2)

	crds := envtest.CRDInstallOptions{Paths: []string{"../../config/crd"}, MaxTime: time.Minute}
	_, err = envtest.InstallCRDs(bare.Config, crds)
	must(t, err)
	r.awaitOpen(closed)
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 3)

	must(t, envtest.UninstallCRDs(bare.Config, crds))
	r.awaitOpen(metrics.OpenCRD)
}

// The client's discovery takes no context, so with a silent API server it would outlast a check and the pod's grace period.
func TestTheProxyUsesNoDiscovery(t *testing.T) {
	s := newScene(t).failOpen()
	s.config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if path := r.URL.Path; !strings.Contains(path, "/namespaces/") && !strings.HasSuffix(path, "/selfsubjectaccessreviews") {
				t.Errorf("the proxy asked for %s", r.URL.Path)
			}
			return next.RoundTrip(r)
		})
	})
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 1)
}

func TestFailOpenCostsNoPutAtAnUpgradeOrARestart(t *testing.T) {
	s := newScene(t)
	for range 3 {
		r := s.start()
		r.sync(databaseID, database("first"))
		r.stop()
		s.failOpen()
	}
	if s.leases(nil) != 0 {
		t.Error("a Lease is left behind")
	}
	s.start()
	s.start().sync(databaseID, database("first"))
	s.wantPuts(databaseID, 1)
}

func TestASuccessorDistrustsWhatAnOpenProxyMayHaveMissed(t *testing.T) {
	for name, c := range map[string]struct {
		// end has the proxy forward a second password, and end without voiding its record.
		end func(s *scene)
	}{
		"it never had its role": {end: func(s *scene) {
			defer s.dropRole()()
			r, cut := s.startCuttable("/")
			r.sync(databaseID, database("second"))
			cut.Store(true)
			r.stop()
		}},
		"it could tell nobody": {end: func(s *scene) {
			r, cut := s.startCuttable("/")
			cut.Store(true)
			r.sync(databaseID, database("second"))
			r.stop()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t).failOpen()
			s.useRules(`- {type: "*", ignore: [` + passwordPath + `]}`) // It must not make the record look complete.
			r := s.start()
			r.sync(databaseID, database("first"))
			r.sync(widgetID, tagged("shop"))
			r.stop()
			c.end(s)
			s.wantValue(databaseID, passwordPath, "second")

			r = s.start()
			r.sync(databaseID, database("first"))
			s.wantValue(databaseID, passwordPath, "first")
			s.awaitCaughtUp()
			r.sync(widgetID, tagged("shop"))
			r.sync(widgetID, tagged("shop"))
			s.wantPuts(widgetID, 2)
		})
	}
}

func TestAReplicaIsOpenWhileAnotherHasMissedWrites(t *testing.T) {
	s := newScene(t).failOpen()
	healthy := s.start()
	healthy.sync(databaseID, database("first"))
	broken, cut := s.startCuttable("/baselines/")
	cut.Store(true)
	broken.sync(databaseID, database("second"))
	broken.awaitOpen(metrics.OpenAPIServer)
	healthy.awaitOpen(metrics.OpenReplica)
	healthy.sync(databaseID, database("first"))
	s.wantValue(databaseID, passwordPath, "first")

	cut.Store(false)
	healthy.awaitOpen(closed)
	broken.awaitOpen(closed)
}

func TestAWriteOfUnknownOutcomeWhileOpenIsSentAgain(t *testing.T) {
	s := newScene(t).failOpen()
	repair := s.dropRole()
	r := s.start()
	s.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusGatewayTimeout})
	if err := r.write(widgetID, tagged("late")); statusOf(err) != http.StatusGatewayTimeout {
		t.Fatalf("got %v, want the 504", err)
	}
	repair()
	r.awaitOpen(closed)
	s.awaitCaughtUp()
	must(t, r.write(widgetID, tagged("shop")))
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 3)
}

func TestCarryWhileOpen(t *testing.T) {
	s := newCarryScene(t).failOpen()
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	s.annotate(widgetID, "putless.dev/rules", "preserve: [/tags/cost]")
	r.stop()
	r = s.start()
	must(t, s.azure.Edit(widgetID, `{"tags": {"cost": "7"}}`))
	s.breakRules()
	await(t, "the edit to be refused", func() bool { return strings.Contains(s.logged(), "the old ones stay in force") })
	repair := s.dropRole()
	r.awaitOpen(metrics.OpenRole)
	r.sync(widgetID, tagged("open"))
	s.wantValue(widgetID, "/tags/team", "open")
	repair()
	r.awaitOpen(closed)
	s.awaitCaughtUp()

	// Rules that were never read could preserve anything.
	r.stop()
	if err := s.start().write(widgetID, tagged("web")); statusOf(err) != http.StatusServiceUnavailable {
		t.Errorf("got %v, want a 503", err)
	}
	s.wantValue(widgetID, "/tags/owner", "finance")
	s.wantValue(widgetID, "/tags/cost", "7")
}

func TestASuccessorExpectsALateWrite(t *testing.T) {
	s := newScene(t).failOpen()
	r, cut := s.startCuttable("/")
	r.sync(databaseID, database("first"))
	cut.Store(true)
	r.stop()

	r = s.start()
	s.awaitCaughtUp()
	must(t, r.write(databaseID, database("first")))
	r.sync(databaseID, database("first"))
	r.sync(databaseID, database("first"))
	s.wantPuts(databaseID, 3)
}
