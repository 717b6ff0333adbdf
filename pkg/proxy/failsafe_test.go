package proxy_test

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/metrics"
)

// wantAnswer sends one request, a period after the last, and checks its status. It returns the body.
func (r *replica) wantAnswer(method, id, body string, status int) string {
	r.t.Helper()
	r.pass(syncPeriod)
	got := send(r.t, r.client, newRequest(r.t, method, endpoint+id+version, body))
	if got.status != status {
		r.t.Fatalf("the %s got %d, want %d: %s", method, got.status, status, got.body)
	}
	return got.body
}

// startWithMortalWatch starts a proxy whose watch can be made to stay open and deliver nothing.
func (s *scene) startWithMortalWatch() (*replica, *atomic.Bool) {
	dead, shared := &atomic.Bool{}, s.config.Kubernetes
	defer func() { s.config.Kubernetes = shared }()
	s.config.Kubernetes = rest.CopyConfig(shared)
	s.config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			resp, err := next.RoundTrip(r)
			if err == nil && r.URL.Query().Has("watch") {
				resp.Body = mortalBody{resp.Body, dead}
			}
			return resp, err
		})
	})
	return s.start(), dead
}

type mortalBody struct {
	io.ReadCloser
	dead *atomic.Bool
}

func (b mortalBody) Read(p []byte) (int, error) {
	for {
		if n, err := b.ReadCloser.Read(p); err != nil || !b.dead.Load() {
			return n, err
		}
	}
}

func TestAHotfixOutlastsAnOutage(t *testing.T) {
	for name, c := range map[string]struct {
		byFlag, restart, carry bool
		status                 int
	}{
		"by flag":                 {byFlag: true, status: http.StatusConflict},
		"by flag, with a restart": {byFlag: true, restart: true, status: http.StatusConflict},
		"on the Baseline":         {status: http.StatusConflict},
		"on the Baseline, restarting under --carry": {restart: true, carry: true, status: http.StatusServiceUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t).failOpen()
			s.config.ReportOnly, s.config.Carry = c.byFlag, c.carry
			r := s.start()
			r.sync(widgetID, tagged("shop"))
			if !c.byFlag {
				s.annotate(widgetID, "putless.dev/on-drift", "report")
			}
			r.stop()
			r = s.start()
			must(t, s.azure.Edit(widgetID, tagged("hotfix")))
			r.sync(widgetID, tagged("shop"))

			if c.restart {
				r.stop()
			}
			repair := s.dropAPIServer()
			if c.restart {
				r = s.start()
			}
			r.awaitOpen(metrics.OpenAPIServer)
			r.wantAnswer(http.MethodPut, widgetID, tagged("shop"), c.status)
			r.wantAnswer(http.MethodPut, widgetID, tagged("edit"), c.status)
			r.wantAnswer(http.MethodPatch, widgetID, tagged("edit"), c.status)
			r.sync(widgetID+"2", tagged("new")) // A creation erases nothing.
			s.wantPuts(widgetID+"2", 1)

			repair()
			r.awaitOpen(closed)
			r.sync(widgetID, tagged("shop"))
			s.wantValue(widgetID, "/tags/team", "hotfix")
			r.sync(widgetID, tagged("edit"))
			s.wantValue(widgetID, "/tags/team", "edit")
		})
	}
}

func TestInReportModeAnOpenProxySkipsOnlyWhatAzureShows(t *testing.T) {
	s := newScene(t).failOpen()
	s.config.ReportOnly = true
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	r.sync(databaseID, database("first"))
	s.dropAPIServer()
	r.awaitOpen(metrics.OpenAPIServer)
	r.wantAnswer(http.MethodPut, widgetID, tagged("shop"), http.StatusOK)
	r.wantAnswer(http.MethodPut, databaseID, database("first"), http.StatusConflict)
	s.wantPuts(widgetID, 1)
	s.wantPuts(databaseID, 1)
}

func TestAnEditThatNoRecordSawIsNotTakenForDrift(t *testing.T) {
	s := newScene(t).failOpen()
	r, cut := s.startCuttable("/")
	r.sync(widgetID, tagged("shop"))
	cut.Store(true)
	r.awaitOpen(metrics.OpenAPIServer)
	r.sync(widgetID, tagged("edit"))
	r.stop()

	s.config.ReportOnly = true
	r = s.start()
	r.wantAnswer(http.MethodPut, widgetID, tagged("shop"), http.StatusConflict)
	s.awaitCaughtUp()
	r.stop()
	r = s.start()
	wantText(t, r.wantAnswer(http.MethodPut, widgetID, tagged("shop"), http.StatusConflict), "putless.dev/force-put")
	s.wantValue(widgetID, "/tags/team", "edit")

	s.annotate(widgetID, "putless.dev/force-put", "approved")
	r.sync(widgetID, tagged("shop"))
	s.wantValue(widgetID, "/tags/team", "shop")
}

func TestSettingsOutlastTheDeleteOfAParent(t *testing.T) {
	for name, c := range map[string]struct{ status, baselines int }{
		"refused": {http.StatusConflict, 2},
		// The operation may yet fail.
		"accepted": {http.StatusAccepted, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newCarryScene(t)
			r := s.start()
			r.sync(widgetID, tagged("shop"))
			r.sync(routesID, tagged("shop"))
			s.annotate(widgetID, "putless.dev/rules", "preserve: [/tags/cost]")
			must(t, s.azure.Edit(widgetID, `{"tags": {"cost": "7"}}`))
			s.azure.Inject(armtest.Fault{Method: http.MethodDelete, Status: c.status})
			r.wantAnswer(http.MethodDelete, group, "", c.status)
			if left := s.baselines(); len(left) != c.baselines {
				t.Errorf("%d Baselines are left, want %d", len(left), c.baselines)
			}
			r.stop()

			s.start().sync(widgetID, tagged("shop"))
			s.wantPuts(widgetID, 2)
			s.wantValue(widgetID, "/tags/cost", "7")
		})
	}
}

func TestAProxyThatHasNotReadTheBaselinesOnlyCreates(t *testing.T) {
	for reason, damage := range map[metrics.OpenReason]func(*scene) func(){metrics.OpenAPIServer: (*scene).dropAPIServer, metrics.OpenRole: (*scene).dropRole} {
		t.Run(string(reason), func(t *testing.T) {
			s := newCarryScene(t).failOpen()
			r := s.start()
			r.sync(widgetID, tagged("shop"))
			s.annotate(widgetID, "putless.dev/rules", "preserve: [/tags/cost]")
			must(t, s.azure.Edit(widgetID, `{"tags": {"cost": "7"}}`))
			r.stop()

			repair := damage(s)
			r = s.start()
			r.awaitOpen(reason)
			wantText(t, r.wantAnswer(http.MethodPut, widgetID, tagged("web"), http.StatusServiceUnavailable), "PutlessSettingsUnknown")
			r.wantAnswer(http.MethodDelete, widgetID, "", http.StatusServiceUnavailable)
			r.sync(widgetID+"2", tagged("new"))

			repair()
			r.awaitOpen(closed)
			r.sync(widgetID, tagged("web"))
			s.wantValue(widgetID, "/tags/team", "web")
			s.wantValue(widgetID, "/tags/cost", "7")
		})
	}
}

func TestAPausedProxyOnlySkips(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	s.annotate(widgetID, "putless.dev/paused", "false")
	r.stop()

	s.config.Paused = true
	r = s.start()
	r.sync(widgetID, tagged("shop"))
	wantText(t, r.wantAnswer(http.MethodPut, widgetID, tagged("web"), http.StatusConflict), "PutlessWriteWithheld", "--paused")
	r.wantAnswer(http.MethodPut, widgetID+"2", tagged("web"), http.StatusConflict)
	r.wantAnswer(http.MethodDelete, group, "", http.StatusConflict)
	r.stop()

	s.config.Paused = false
	s.start().sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 1)
}

func TestAProxyWithADeadWatch(t *testing.T) {
	for name, story := range map[string]func(healthy, deaf *replica){
		"sends a password that changes back": func(healthy, deaf *replica) {
			healthy.sync(databaseID, database("second"))
			deaf.sync(databaseID, database("first"))
			deaf.wantValue(databaseID, passwordPath, "first")
		},
		"voids a record that it has not seen": func(healthy, deaf *replica) {
			healthy.sync(databaseID+"2", database("first"))
			deaf.do(http.MethodPatch, databaseID+"2", `{}`)
			healthy.sync(databaseID+"2", database("first"))
			healthy.wantPuts(databaseID+"2", 2)
		},
		"keeps a hotfix under an annotation that it has not seen": func(_, deaf *replica) {
			deaf.annotate(databaseID, "putless.dev/on-drift", "report")
			must(deaf.t, deaf.azure.Edit(databaseID, `{"tags": {"team": "hotfix"}}`))
			deaf.sync(databaseID, database("first"))
			deaf.wantPuts(databaseID, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			healthy := s.start()
			healthy.sync(databaseID, database("first"))
			healthy.sync(databaseID, database("first"))
			deaf, dead := s.startWithMortalWatch()
			dead.Store(true)
			story(healthy, deaf)
		})
	}
}
