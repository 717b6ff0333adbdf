package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// Every secret here holds the word canary, and no name does.
const (
	sentCanary    = "canary-sent-7f3a91c2"
	rotatedCanary = "canary/rotated+5be04d68"
	shownCanary   = "canary.shown.c41d77e0"
	ruledCanary   = "canary:ruled:62b8f0d5"
	pairedCanary  = "canary=paired=a7c3e914"
	listedCanary  = "canary_listed_09aa3b5f"

	widgetID = testenv.Group + "/providers/Example.Widgets/widgets/widget"
	// Azure returns this type's secret as it was sent, and under a harmless name.
	widgetSpec = inGroup + `
type: Example.Widgets/widgets
apiVersion: "2024-01-01"
body: {location: westus2}
valuesFrom: [{path: /properties/note, secretKeyRef: {name: admin, key: password}}]
exports: [{secretName: keys, key: primary, action: listKeys, path: /primary}]
`
)

// canaryScene logs at 7, the last level before client-go prints the bodies of Kubernetes requests.
func canaryScene(t *testing.T) *scene {
	t.Helper()
	s := newScene(t)
	s.Config.Logger = s.Logger(7)
	s.Azure.Define("Example.Widgets/widgets", func(b *armtest.Behavior) {
		b.ReadOnly["/properties/connectionString"] = shownCanary
		b.ReadOnly["/properties/custom"] = ruledCanary
		b.ReadOnly["/properties/pairs"] = []any{map[string]any{"name": "DB_PASSWORD", "value": pairedCanary}}
		b.Actions["listKeys"] = map[string]any{"primary": listedCanary}
	})
	s.SetSecret("admin", "password", sentCanary)
	s.Start()
	s.Create("widget", widgetSpec)
	s.AwaitReady("widget")
	wantValue(t, s.Env, widgetID, "/properties/note", sentCanary)
	return s
}

func TestCanaryInBodiesShowsNowhere(t *testing.T) {
	s := canaryScene(t)
	if got := string(s.exportedKeys().Data["primary"]); got != listedCanary {
		t.Errorf("the export holds %q", got)
	}
	s.Edit(widgetID, `{"properties": {"note": "`+rotatedCanary+`", "other": "`+rotatedCanary+`"}}`)
	s.AwaitEvent("widget", "DriftDetected", "/properties/note")
	s.awaitValue(widgetID, "/properties/note", sentCanary)

	s.Patch("widget", `{metadata: {annotations: {`+skipPolicy+`}}}`)
	s.SetSecret("admin", "password", rotatedCanary)
	s.awaitReason("widget", "Ready", "Watching", "/properties/note")
	s.wantNoCanary()
}

func TestCanaryInErrorsShowsNowhere(t *testing.T) {
	force := func(s *scene) { s.Patch("widget", `metadata: {annotations: {putless.dev/force-put: now}}`) }
	remove := func(s *scene) { s.Delete("widget") }
	for name, c := range map[string]struct {
		fault armtest.Fault
		cause func(*scene)
	}{
		"PUT":              {armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest}, force},
		"PUT, as HTML":     {armtest.Fault{Method: http.MethodPut, Status: http.StatusBadGateway, Shape: armtest.HTMLError}, force},
		"failed operation": {armtest.Fault{Method: http.MethodPut, FailOperation: true}, force},
		"GET":              {armtest.Fault{Method: http.MethodGet, Status: http.StatusBadRequest}, func(*scene) {}},
		"list action":      {armtest.Fault{Method: http.MethodPost, Status: http.StatusBadRequest}, func(*scene) {}},
		"DELETE":           {armtest.Fault{Method: http.MethodDelete, Status: http.StatusConflict}, remove},
		"failed deletion":  {armtest.Fault{Method: http.MethodDelete, FailOperation: true}, remove},
		"DELETE without the Secret": {armtest.Fault{Method: http.MethodDelete, Status: http.StatusConflict}, func(s *scene) {
			s.must(s.Client.Delete(s.t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "admin"}}))
			s.awaitReason("widget", "Reconciling", "WaitingForValue")
			remove(s)
		}},
		"DELETE with another Secret": {armtest.Fault{Method: http.MethodDelete, Status: http.StatusConflict}, func(s *scene) {
			s.Stop()
			s.SetSecret("admin", "password", "never-sent")
			remove(s)
			s.Start()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := canaryScene(t)
			c.fault.ID, c.fault.Count, c.fault.Code, c.fault.Message = widgetID, armtest.Forever, "Rejected", "Azure cannot take "+sentCanary+" or "+shownCanary
			s.Azure.Inject(c.fault)
			c.cause(s)
			s.Await(func() (string, bool) {
				var events eventsv1.EventList
				s.must(s.Client.List(t.Context(), &events))
				text := events.String()
				return "an event should report the error: " + text, strings.Contains(text, "Rejected") || strings.Contains(text, "HTTP 502")
			})
			s.wantNoCanary()
		})
	}
}

func TestCanaryOfAnEarlierRequestShowsNowhere(t *testing.T) {
	s := canaryScene(t)
	release := s.Azure.Hold(widgetID)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: widgetID, FailOperation: true, Code: "Rejected", Message: "Azure cannot take " + rotatedCanary})
	s.SetSecret("admin", "password", rotatedCanary)
	s.AwaitPuts(widgetID, 2)
	s.SetSecret("admin", "password", "harmless")
	s.awaitMore(widgetID, 2, pollCount)
	release()
	s.AwaitEvent("widget", "ProvisioningFailed", "Rejected")
	s.awaitValue(widgetID, "/properties/note", "harmless")
	s.wantNoCanary()
}
