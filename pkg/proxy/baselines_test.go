package proxy_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/proxy"
	"github.com/putless/putless/pkg/rules"
)

const day = 24 * time.Hour

func TestBaselineNames(t *testing.T) {
	things := group + "/providers/Example.Things/widgets/"
	names := map[string]bool{}
	for _, id := range []string{things + "a.b", things + "a-b", things + "@", things + "日本語", things + strings.Repeat("x-", 200), group, group + "2/providers/Example.Things/widgets/a-b"} {
		name, ok := proxy.NamedBaseline(id)
		if problems := validation.IsDNS1123Label(name); !ok || len(problems) > 0 || names[name] {
			t.Errorf("%s has the name %q, which is taken or invalid: %q", id, name, problems)
		}
		if upper, _ := proxy.NamedBaseline(strings.ToUpper(id)); upper != name {
			t.Errorf("in upper case, %s has the name %q, and not %q", id, upper, name)
		}
		names[name] = true
	}
	// A change of these names would strand every stored record.
	for arg, want := range map[string]string{
		databaseID: "flexibleservers-orders-e8bcebfdd27c48c2", "baseline/x": "x", "baselines.putless.dev/x": "x",
		"orders": "", "baselines/old.json": "", "/tmp/before.json": "",
	} {
		if got, ok := proxy.NamedBaseline(arg); ok != (want != "") || ok && got != want {
			t.Errorf("%s: got %q, %t, want %q", arg, got, ok, want)
		}
	}
}

func TestABaselineShowsItsResourceAndNoValue(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(databaseID, database("hunter2-secret"))
	must(t, s.azure.Edit(databaseID, `{"tags": {"team": "intruders"}}`))
	r.sync(strings.ToLower(databaseID), database("hunter2-secret"))

	web, err := rest.HTTPClientFor(plane.Config)
	must(t, err)
	req := newRequest(t, http.MethodGet, strings.TrimSuffix(plane.Config.Host, "/")+"/apis/putless.dev/v1alpha1/namespaces/"+s.config.Namespace+"/baselines", "")
	req.Header = http.Header{"Accept": {"application/json;as=Table;g=meta.k8s.io;v=v1"}}
	var table metav1.Table
	must(t, json.Unmarshal([]byte(send(t, web, req).body), &table))
	if len(table.Rows) != 1 {
		t.Fatalf("got %d Baselines, want 1", len(table.Rows))
	}
	for i, column := range table.ColumnDefinitions {
		want := map[string]string{"ARM Type": "Microsoft.DBforPostgreSQL/flexibleServers", "ARM Name": "Orders", "Last PUT": "Repaired", "Drift Paths": "/tags/team"}[column.Name]
		if cell, _ := table.Rows[0].Cells[i].(string); cell == "" || !strings.Contains(cell, want) {
			t.Errorf("the column %s shows %q, want %q", column.Name, cell, want)
		}
	}

	object := s.baseline(databaseID)
	if len(object.Annotations) != 3 || !slices.Equal(object.Status.KnownDifferences, []string{passwordPath}) {
		t.Errorf("got the annotations %q and the status %+v", object.Annotations, object.Status)
	}
	if shown := fmt.Sprint(object, s.logged()); strings.Contains(shown, "hunter2") || strings.Contains(shown, "intruders") {
		t.Errorf("a value shows in: %s", shown)
	}
}

func TestACopiedBaselineCountsAsNone(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	r.stop()
	object := s.baseline(widgetID)
	must(t, s.api.Delete(t.Context(), object))
	object.UID, object.ResourceVersion = "", ""
	must(t, s.api.Create(t.Context(), object))

	r = s.start()
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 2)
}

func TestADeleteRemovesTheBaselinesBeneathIt(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID+"2", tagged("shop"))
	for i := range 12 {
		r.sync(fmt.Sprint(widgetID, "/parts/", i), `{}`)
	}
	r.do(http.MethodDelete, strings.ToUpper(widgetID), "")
	r.stop()
	if left := s.baselines(); len(left) != 1 || left[0].Spec.Name != "widget2" {
		t.Errorf("left are %+v, want widget2 alone", left)
	}
}

func TestUnseenBaselinesAreCollected(t *testing.T) {
	s := newScene(t)
	s.config.CollectAfter, s.config.TidyEvery = 3*day, 10*time.Millisecond
	a := s.start()
	a.sync(widgetID, tagged("shop"))
	a.sync(routesID, tagged("shop"))
	s.start() // This replica sees no request, and must not take that for disuse.

	for days := range 3 {
		if got := len(s.baselines()); got != 2 {
			t.Fatalf("after %d days there are %d Baselines, want 2", days, got)
		}
		before := s.baseline(widgetID)
		s.pass(day)
		a.sync(widgetID, tagged("shop"))
		await(t, "lastSeen to be refreshed", func() bool { return s.baseline(widgetID).Status.LastSeen.After(before.Status.LastSeen.Time) })
	}
	await(t, "the unseen Baseline to go", func() bool { return len(s.baselines()) == 1 })
	a.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 1)
}

func TestAnOlderBaselineGainsItsSummaryWithoutAPut(t *testing.T) {
	s := newScene(t)
	s.config.TidyEvery = 10 * time.Millisecond
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID, tagged("shop"))
	r.stop()
	object := s.baseline(widgetID)
	want := object.Status.LastPut.Summary
	object.Status.LastPut.Summary = ""
	must(t, s.api.Update(t.Context(), object))

	r = s.start()
	s.pass(day)
	r.sync(widgetID, tagged("shop"))
	await(t, "the summary "+want, func() bool { return want != "" && s.baseline(widgetID).Status.LastPut.Summary == want })
	s.wantPuts(widgetID, 1)
}

func TestInspect(t *testing.T) {
	s := newScene(t)
	r := s.start()
	azure, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: s.azure.URL(), Transport: s.azure.Client()})
	must(t, err)
	inspect := func() (*diffreport.Comparison, error) {
		return proxy.Inspect(t.Context(), s.config.Kubernetes, azure, rules.Builtin(), s.baselineKey(databaseID))
	}
	want := func(action drift.Action, reason drift.Reason, texts ...string) {
		t.Helper()
		writes := s.writes.Load()
		comparison, err := inspect()
		must(t, err)
		report, err := comparison.Report()
		must(t, err)
		if report.Action != action || report.Reason != reason || s.writes.Load() != writes {
			t.Errorf("got %s (%s) and %d writes, want %s (%s)", report.Action, report.Reason, s.writes.Load()-writes, action, reason)
		}
		wantText(t, report.Text(false), texts...)
	}

	_, err = inspect()
	wantText(t, fmt.Sprint(err), "there is no Baseline", "-n")
	token, err := r.begin(databaseID, database("first"))
	must(t, err)
	want(drift.Wait, drift.ReasonProvisioning)
	must(t, r.finish(databaseID, token))
	want(drift.Skip, drift.ReasonUnchanged, "does not store the request")
	must(t, s.azure.Edit(databaseID, `{"tags": {"team": "other"}}`))
	want(drift.Put, drift.ReasonDrift, "/tags/team", `- "shop"`, `+ "other"`)
	must(t, s.azure.Delete(databaseID))
	want(drift.Put, drift.ReasonNotFound)
	s.annotate(databaseID, "putless.dev/status-hash", "v1:0")
	want(drift.Put, drift.ReasonNoRecord, "edited")
}

func TestMissingRightsAreNamedAtStart(t *testing.T) {
	for name, c := range map[string]struct {
		verbs []string
		rules int
		want  string
	}{
		"to write": {verbs: []string{"get", "list", "watch", "create"}, rules: 3, want: "may not patch, delete baselines"},
		"to a key": {verbs: []string{"*"}, rules: 1, want: "putless-key"},
	} {
		t.Run(name, func(t *testing.T) {
			s, role := newScene(t), shippedRole(t)
			role.Rules[0].Verbs, role.Rules = c.verbs, role.Rules[:c.rules]
			s.useCluster(role)
			wantText(t, fmt.Sprint(proxy.Run(t.Context(), s.config)), c.want, "config/aso/rbac.yaml")
		})
	}
}
