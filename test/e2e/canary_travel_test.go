package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	widgetsID = testenv.Group + "/providers/Example.Widgets/widgets/"
	// withoutSecret puts a plain value where widgetSpec has a secret.
	withoutSecret = "spec: {valuesFrom: null, body: {properties: {note: plain}}}"
	ruledWidget   = "rules: {sensitive: [/properties/custom]}\n"
)

// refuse has Azure refuse every PUT of a resource, and quote the texts.
func (s *scene) refuse(id string, quoted ...string) (remove func()) {
	return s.Azure.Inject(armtest.Fault{
		Method: http.MethodPut, ID: id, Count: armtest.Forever, Status: http.StatusBadRequest, Code: "Rejected", Message: "Not '" + strings.Join(quoted, "' or '") + "'",
	})
}

func TestAFormerSecretThatAzureQuotesShowsNowhere(t *testing.T) {
	const scrubbed, hidden = "Not '[redacted]'", "message is hidden"
	rotate := func(s *scene, values ...string) {
		for _, value := range values {
			s.SetSecret("admin", "password", value)
			s.awaitValue(widgetID, "/properties/note", value)
		}
		s.AwaitSyncs(widgetID, 3)
	}
	// Each history ends with the operator stopped and Azure no longer showing the first secret, so only the record can tell of it.
	for name, c := range map[string]struct {
		history      func(*scene)
		object, want string
	}{
		"rotated": {history: func(s *scene) { rotate(s, rotatedCanary) }, want: scrubbed},
		"rotated several times": {history: func(s *scene) {
			rotate(s, "canary-second-1b7e", "canary-third-90c4", "canary-fourth-e2a8")
		}, want: scrubbed},
		"left the spec": {history: func(s *scene) {
			s.Patch("widget", withoutSecret)
			s.awaitValue(widgetID, "/properties/note", "plain")
			s.AwaitSyncs(widgetID, 3)
		}, want: scrubbed},
		"renamed": {history: func(s *scene) {
			rotate(s, rotatedCanary)
			s.Create("heir", widgetSpec+"name: widget")
			s.AwaitCondition("heir", "Stalled")
			s.Delete("widget")
			s.AwaitReady("heir")
		}, object: "heir", want: scrubbed},
		"restored": {history: func(s *scene) {
			rotate(s, rotatedCanary)
			s.loseAndRestore(s.Get("widget"))
			s.Start()
			s.AwaitReady("widget")
			s.AwaitSyncs(widgetID, 3)
		}, want: scrubbed},
		"lost key": {history: func(s *scene) {
			rotate(s, rotatedCanary)
			s.Stop()
			s.loseKey()
		}, want: hidden},
		"stripped record": {history: func(s *scene) {
			rotate(s, rotatedCanary)
			s.Stop()
			s.Patch("widget", "metadata: {annotations: {putless.dev/record: null}}")
		}, want: hidden},
	} {
		t.Run(name, func(t *testing.T) {
			s := canaryScene(t)
			c.history(s)
			s.Stop()
			c.object = cmp.Or(c.object, "widget")
			accept := s.refuse(widgetID, sentCanary)
			s.SetSecret("admin", "password", "canary-last-33d1")
			s.Patch(c.object, `metadata: {annotations: {putless.dev/force-put: now}}`)
			s.Start()
			s.AwaitEvent(c.object, "Rejected", c.want)
			s.wantNoCanary()

			// Once Azure has taken a request, its messages are of use again.
			accept()
			s.Patch(c.object, `metadata: {annotations: {putless.dev/force-put: again}}`)
			s.AwaitReady(c.object)
			s.refuse(widgetID, "this size")
			s.Patch(c.object, `spec: {body: {properties: {size: 9}}}`)
			s.AwaitCondition(c.object, "Stalled", "Not 'this size'")
		})
	}
}

// Azure never shows this password, so no snapshot has it.
func TestARotatedPasswordThatAzureQuotesShowsNowhere(t *testing.T) {
	s := newScene(t)
	s.SetSecret("admin", "password", sentCanary)
	s.Start()
	s.Create("database", database)
	s.ExpectRest("database", 1)
	s.refuse(databaseID, sentCanary, rotatedCanary)
	s.SetSecret("admin", "password", rotatedCanary)
	s.AwaitEvent("database", "Rejected", "Not '[redacted]' or '[redacted]'")
	s.wantNoCanary()
}

func TestNoSecretIsExportedToAConfigMap(t *testing.T) {
	s := canaryScene(t)
	s.Patch("widget", "spec: {"+strings.TrimSpace(ruledWidget)+", body: {properties: {size: 1}}}")
	s.AwaitPuts(s.AwaitReady("widget"), 2)
	s.Patch("widget", "metadata: {annotations: {putless.dev/on-drift: report}}")
	s.AwaitSyncs(widgetID, 3)
	s.Edit(widgetID, `{"tags": {"echo": "it is `+sentCanary+`"}}`)
	s.AwaitCondition("widget", "Drifted")
	wantRefused := func(paths ...string) {
		for _, path := range paths {
			s.Patch("widget", "spec: {exports: [{configMapName: leak, key: k, "+path+"}]}")
			s.AwaitCondition("widget", "Stalled", "spec.exports[0]", "derives from a secret")
		}
	}
	wantRefused("path: /properties", "path: /properties/note", "path: /properties/custom", "path: /properties/connectionString", "path: /tags",
		"path: /properties/pairs/name=DB_PASSWORD/value", "expression: resource.properties.custom", "expression: resource.tags.echo")

	// Azure still has the secret, since the edit that takes it out of the spec has to wait.
	s.Patch("widget", `metadata: {annotations: {putless.dev/paused: "true"}}`)
	s.Patch("widget", withoutSecret)
	wantRefused("path: /properties/note", "expression: resource.properties.note")
	s.wantAbsent("leak", &corev1.ConfigMap{})

	s.Patch("widget", "spec: {exports: [{configMapName: size, key: k, path: /properties/size}]}")
	s.Patch("widget", `metadata: {annotations: {putless.dev/paused: null}}`)
	s.Create("reader", plainWidget+"valuesFrom: [{path: /properties/remark, configMapKeyRef: {name: size, key: k}}]")
	wantValue(t, s.Env, s.AwaitReady("reader"), "/properties/remark", "1")
	s.wantNoCanary()
}

func TestASecretStaysOneAlongAChainOfReferences(t *testing.T) {
	s := canaryScene(t)
	s.Create("ruled", plainWidget+ruledWidget)
	for name, c := range map[string]struct{ source, path, secret string }{
		"filled": {"widget", "/properties/note", sentCanary},
		"rule":   {"ruled", "/properties/custom", ruledCanary},
		"within": {"ruled", "/properties/pairs", pairedCanary},
		"paired": {"ruled", "/properties/pairs/0/value", pairedCanary},
	} {
		first, second := name+"-first", name+"-second"
		s.Create(first, plainWidget+fmt.Sprintf("valuesFrom: [{path: /properties/remark, resourceRef: {name: %s, path: %s}}]", c.source, c.path))
		s.Create(second, plainWidget+fmt.Sprintf("valuesFrom: [{path: /properties/aside, resourceRef: {name: %s, path: /properties/remark}}]", first))
		s.AwaitReady(second)
		wantText(t, s.Azure.Value(widgetsID+second, "/properties/aside"), c.secret)

		s.Patch(second, "spec: {exports: [{configMapName: leak, key: k, path: /properties/aside}]}")
		s.AwaitCondition(second, "Stalled", "derives from a secret")
		s.refuse(widgetsID+second, c.secret)
		s.Patch(second, `spec: {exports: null, valuesFrom: null}`)
		s.AwaitEvent(second, "Rejected", "Not '[redacted]'")
	}

	// An error about the source shows in the status of an object that knows none of its secrets.
	s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: widgetID, Count: armtest.Forever, Status: http.StatusBadRequest, Code: "Unreadable", Message: sentCanary})
	s.Create("late", plainWidget+"valuesFrom: [{path: /properties/remark, resourceRef: {name: widget, path: /location}}]")
	s.Await(func() (string, bool) {
		conditions := fmt.Sprint(s.Get("late").Status.Conditions)
		return "the failed read should show in " + conditions, strings.Contains(conditions, "Unreadable")
	})
	s.wantNoCanary()
}
