package proxy_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
)

const (
	widgetType = "Example.Things/widgets"
	keepOwner  = "- type: " + widgetType + "\n  preserve: [/tags/owner*]\n"
)

// useRules puts a file in the proxies' --rules-dir, or replaces it.
func (s *scene) useRules(text string) {
	if s.config.RulesDir == "" {
		s.config.RulesDir = s.t.TempDir()
	}
	must(s.t, os.WriteFile(filepath.Join(s.config.RulesDir, "rules.yaml"), []byte(text), 0o600))
}

// newCarryScene has a widget, on which someone else has put a tag that a rule preserves.
func newCarryScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	s.config.Carry = true
	s.useRules(keepOwner)
	s.azure.Define(widgetType, func(b *armtest.Behavior) { b.ETag = armtest.StrongETag })
	must(t, s.azure.Put(widgetID, `{"location": "westus2", "tags": {"owner": "finance"}}`))
	return s
}

func TestCarryKeepsOthersChildren(t *testing.T) {
	for _, carry := range []bool{true, false} {
		t.Run(fmt.Sprint(carry), func(t *testing.T) {
			s := newScene(t)
			s.config.Carry = carry
			r := s.start()
			r.sync(routesID, tagged("shop"))
			must(t, s.azure.Put(routesID+"/routes/out", `{"properties": {"nextHopType": "Internet"}}`))
			r.sync(routesID, tagged("web"))
			s.wantValue(routesID, "/tags/team", "web")
			s.wantValue(routesID, "/properties/routes/0/name", map[bool]string{true: "out"}[carry])

			// The record is that of the caller's request, whatever was carried.
			must(t, s.azure.Put(routesID+"/routes/in", `{"properties": {"nextHopType": "VnetLocal"}}`))
			r.stop()
			s.start().sync(routesID, tagged("web"))
			s.wantPuts(routesID, 2)
		})
	}
}

func TestCarryOnEveryPath(t *testing.T) {
	fault := func(f armtest.Fault) func(*scene) { return func(s *scene) { s.azure.Inject(f) } }
	races := func(count int) func(*scene) {
		return func(s *scene) {
			s.azure.Inject(armtest.Fault{Method: http.MethodPut, Count: count, Before: func() {
				if err := s.azure.Edit(widgetID, fmt.Sprintf(`{"tags": {"owner%d": "late"}}`, s.azure.Counts().Gets)); err != nil {
					s.t.Error(err)
				}
			}})
		}
	}
	recorded := func(then func(*scene)) func(*scene) {
		return func(s *scene) {
			r := s.start()
			r.sync(widgetID, tagged("web"))
			r.stop()
			then(s)
		}
	}
	for name, c := range map[string]struct {
		arrange             func(*scene)
		header              http.Header
		prefix, query, body string
		status, puts        int
		erased              bool
		// late is the tag that was added between the read and the PUT.
		late string
	}{
		"no record":                 {status: 200, puts: 1},
		"drift":                     {arrange: recorded(func(s *scene) { must(s.t, s.azure.Edit(widgetID, tagged("other"))) }), status: 200, puts: 1},
		"a type that is always PUT": {arrange: func(s *scene) { s.useRules(keepOwner + "  alwaysPut: true\n") }, status: 200, puts: 1},
		"a further parameter":       {query: "&force=true", status: 200, puts: 1},
		"an edit under report":      {arrange: recorded(func(s *scene) { s.config.ReportOnly = true }), body: tagged("shop"), status: 200, puts: 1},
		"a dry run":                 {arrange: func(s *scene) { s.config.DryRun = true }, status: 200, puts: 1, erased: true},
		"a rule on the Baseline": {body: tagged("shop"), status: 200, puts: 1, arrange: recorded(func(s *scene) {
			s.useRules("[]")
			s.annotate(widgetID, "putless.dev/rules", "preserve: [/tags/owner]")
		})},

		"one race":                 {arrange: races(1), status: 200, puts: 2, late: "owner1"},
		"races without end":        {arrange: races(armtest.Forever), status: 503, puts: 3},
		"created after the 404":    {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 404, Code: "ResourceNotFound"}), status: 200, puts: 2},
		"the caller's If-Match: *": {arrange: races(1), header: http.Header{"If-Match": {"*"}}, status: 200, puts: 2, late: "owner1"},
		"the caller's stale etag":  {header: http.Header{"If-Match": {`"old"`}}, status: 412},
		"the caller only creates":  {header: http.Header{"If-None-Match": {"*"}}, status: 412, puts: 1},
		"the caller only creates, and the type ignores that": {header: http.Header{"If-None-Match": {"*"}}, status: 200, puts: 1, arrange: func(s *scene) {
			s.azure.Define(widgetType, func(b *armtest.Behavior) { b.IgnoreConditions = true })
		}},
		"the caller only updates, and the read finds nothing": {
			arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 404, Code: "ResourceNotFound"}), header: http.Header{"If-Match": {"*"}}, status: 412,
		},

		"the read fails":        {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 500}), status: 503},
		"the read is denied":    {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 403}), status: 503},
		"the read gets a 405":   {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 405}), status: 503},
		"the read breaks off":   {arrange: fault(armtest.Fault{Method: http.MethodGet, Disconnect: true, Count: armtest.Forever}), status: 503},
		"the read is throttled": {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 429}), status: 429},
		"no provider yet":       {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 409, Code: "MissingSubscriptionRegistration"}), status: 409},
		"a gateway's 404":       {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 404, Body: "<html>"}), status: 503},
		"an empty resource":     {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 200, Body: "{}"}), status: 503},
		"another resource":      {arrange: fault(armtest.Fault{Method: http.MethodGet, Status: 200, Body: `{"id": "` + widgetID + `2", "properties": {}}`}), status: 503},
		"a doubled slash":       {prefix: "/", status: 503}, // The PUT is recognized, and the emulator refuses such a read.
		"the second read fails": {status: 503, puts: 1, arrange: func(s *scene) {
			s.azure.Inject(armtest.Fault{Method: http.MethodGet, After: func() { s.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: 500}) }})
			races(1)(s)
		}},
		"broken rules on the Baseline": {arrange: recorded(func(s *scene) { s.annotate(widgetID, "putless.dev/rules", "preserve: 7") }), status: 503},
		"a body that is not JSON":      {body: "location=westus2", status: 400},
		"an oversized body":            {body: tagged(strings.Repeat("x", arm.MaxRequestBytes)), status: 400},
	} {
		t.Run(name, func(t *testing.T) {
			s := newCarryScene(t)
			if c.arrange != nil {
				c.arrange(s)
			}
			if c.body == "" {
				c.body = tagged("web")
			}
			req := newRequest(t, http.MethodPut, endpoint+c.prefix+widgetID+version+c.query, c.body)
			maps.Copy(req.Header, c.header)
			r, before := s.start(), s.azure.Counts()
			got := send(t, r.client, req)
			if puts := s.azure.Counts().Since(before).Puts; got.status != c.status || puts != c.puts || r.counter("putless_puts_total") != puts {
				t.Errorf("got %d after %d PUTs, %d of them counted, want %d after %d: %.300s", got.status, puts, r.counter("putless_puts_total"), c.status, c.puts, got.body)
			}
			if got.status == http.StatusServiceUnavailable && got.header.Get("Retry-After") == "" {
				t.Error("the refusal does not say when to try again")
			}
			s.wantValue(widgetID, "/tags/owner", map[bool]string{false: "finance"}[c.erased])
			if c.late != "" {
				s.wantValue(widgetID, "/tags/"+c.late, "late")
			}
		})
	}
}

func TestCarryUnderTheCallersETag(t *testing.T) {
	s := newCarryScene(t)
	r := s.start()
	read := func() reply { return send(t, r.client, newRequest(t, http.MethodGet, endpoint+widgetID+version, "")) }
	put := func(etag string, want int) {
		t.Helper()
		req := newRequest(t, http.MethodPut, endpoint+widgetID+version, tagged("web"))
		req.Header.Set("If-Match", etag)
		if got := send(t, r.client, req); got.status != want {
			t.Errorf("got %d, want %d: %s", got.status, want, got.body)
		}
		s.wantValue(widgetID, "/tags/owner2", "late")
	}
	stale := read()
	must(t, s.azure.Edit(widgetID, `{"tags": {"owner2": "late"}}`))
	current := read().header.Get("ETag")

	s.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusOK, Body: stale.body})
	put(current, http.StatusPreconditionFailed)
	put(current, http.StatusOK)
}

func TestARefusalToCarryCostsNoPut(t *testing.T) {
	s := newCarryScene(t)
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	s.pass(syncPeriod)
	s.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusInternalServerError})
	if err := r.write(widgetID, tagged("shop")); statusOf(err) != http.StatusServiceUnavailable {
		t.Fatalf("got %v, want a 503", err)
	}
	before := s.azure.Counts()
	r.sync(widgetID, tagged("shop"))
	if got := s.azure.Counts().Since(before); got != (armtest.Counts{Gets: 1}) {
		t.Errorf("the next sync cost %+v, want one GET", got)
	}
}
