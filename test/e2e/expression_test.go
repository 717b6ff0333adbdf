package e2e_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	managedIdentityID = providers + "ManagedIdentity/userAssignedIdentities/identity"
	managedIdentity   = inGroup + `
type: Microsoft.ManagedIdentity/userAssignedIdentities
apiVersion: "2023-01-31"
body: {location: westus2}
`
	plainWidget = inGroup + `
type: Example.Widgets/widgets
apiVersion: "2024-01-01"
body: {location: westus2}
`
	passwordInput = "inputs: [{name: password, secretKeyRef: {name: admin, key: password}}]\n"
)

// setSettings creates or replaces the ConfigMap "settings".
func (s *scene) setSettings(data map[string]string) {
	s.t.Helper()
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "settings"}, Data: data}
	s.must(client.IgnoreAlreadyExists(s.Client.Create(s.t.Context(), settings.DeepCopy())))
	s.must(s.Client.Update(s.t.Context(), settings))
}

// manifestFile takes what Create does, and returns the path of a file that declares the object.
func (s *scene) manifestFile(name, spec string, annotations ...string) string {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), name+".yaml")
	manifest := fmt.Sprintf("apiVersion: putless.dev/v1alpha1\nkind: ARMResource\nmetadata: {name: %s, annotations: {%s}}\nspec:%s",
		name, strings.Join(annotations, ", "), strings.ReplaceAll("\n"+spec, "\n", "\n  "))
	s.must(os.WriteFile(file, []byte(manifest), 0o600))
	return file
}

func TestExpressionsFillTheBodyAndRest(t *testing.T) {
	const gatewayID = providers + "Network/applicationGateways/gateway"
	s := newScene(t)
	s.setSettings(map[string]string{"capacity": "2", "http2": "true"})
	s.Start()
	s.Create("gateway", inGroup+`
type: Microsoft.Network/applicationGateways
apiVersion: "2024-05-01"
body: {location: westus2, properties: {httpListeners: [{name: web}]}}
inputs:
- {name: identity, resourceRef: {name: identity, path: /id}}
- {name: tenant, resourceRef: {name: identity, path: /properties/tenantId}}
- {name: capacity, configMapKeyRef: {name: settings, key: capacity}}
- {name: http2, configMapKeyRef: {name: settings, key: http2}}
valuesFrom:
- {path: /identity/userAssignedIdentities, expression: "{inputs.identity: {}}"}
- {path: /properties/httpListeners/0/properties/frontendPort/id, expression: "self.id + '/frontendPorts/https'"}
- {path: /properties/sku/capacity, expression: int(inputs.capacity)}
- {path: /properties/enableHttp2, expression: bool(inputs.http2)}
- {path: /tags/home, expression: "self.resourceGroup + '@' + inputs.tenant"}
`)
	s.awaitReason("gateway", "Reconciling", "WaitingForValue", `spec.inputs[0].resourceRef: ARMResource "identity" does not exist`)
	s.Create("identity", managedIdentity)
	s.ExpectRest("gateway", 1)
	put, _ := s.Azure.LastPut(gatewayID)
	wantText(t, put.Body, `"userAssignedIdentities":{"`+managedIdentityID+`":{}}`, `"id":"`+gatewayID+`/frontendPorts/https"`,
		`"capacity":2`, `"enableHttp2":true`, `"home":"rg@`+s.Azure.Value(managedIdentityID, "/properties/tenantId")+`"`)

	s.setSettings(map[string]string{"capacity": "3", "http2": "true"})
	s.awaitValue(gatewayID, "/properties/sku/capacity", "3")
	s.setSettings(map[string]string{"capacity": "three", "http2": "true"})
	s.awaitReason("gateway", "Stalled", "InvalidExpression", "spec.valuesFrom[2].expression fails: type conversion error")
	s.setSettings(map[string]string{"capacity": "3", "http2": "true"})
	s.ExpectRest("gateway", 2)
}

func TestAComputedNameIsStableAndNeverMoves(t *testing.T) {
	const assignment = inGroup + `
type: Microsoft.Authorization/roleAssignments
apiVersion: "2022-04-01"
nameFrom: {expression: "guid(self.parentId, inputs.identity, inputs.role)"}
inputs:
- {name: identity, resourceRef: {name: identity, path: /id}}
- {name: role, configMapKeyRef: {name: settings, key: role}}
body: {properties: {principalId: someone, roleDefinitionId: reader}}
`
	s := newScene(t)
	s.setSettings(map[string]string{"role": "Reader"})
	s.Start()
	s.Create("identity", managedIdentity)
	s.Create("assignment", assignment)
	id := s.AwaitReady("assignment")
	if want := providers + "Authorization/roleAssignments/23239275-eed7-5128-861d-2c193415f738"; id != want {
		t.Errorf("the ID is %s, want %s", id, want) // Python's uuid.uuid5 gives that name.
	}
	s.Restart()
	s.ExpectRest("assignment", 1)
	s.Create("twin", assignment)
	s.awaitReason("twin", "Stalled", "DuplicateResource", id)
	s.Delete("twin")

	s.setSettings(map[string]string{"role": "Owner"})
	s.awaitReason("assignment", "Stalled", "IDChanged", id)
	s.Delete("assignment")
	s.Delete("identity")
	s.AwaitEmpty()
	if counts := s.Azure.Counts(); s.Azure.Exists(id) || counts.Puts != 2 || counts.Deletes != 2 {
		t.Errorf("Azure had %+v, and holds %q", counts, s.Azure.IDs())
	}
}

func TestABadExpressionIsNamedAndNothingIsWritten(t *testing.T) {
	value := func(text string) string { return fmt.Sprintf("valuesFrom: [{path: /tags/a, expression: %q}]", text) }
	export := func(kind, text string) string {
		return fmt.Sprintf("exports: [{%s: keys, key: k, expression: %q}]", kind, text)
	}
	costly := "inputs.password" + strings.Repeat(".split('').map(c, inputs.password).join()", 5)
	cases := [][2]string{
		{value("inputs.password +"), "spec.valuesFrom[0].expression does not compile: Syntax error"},
		{value("inputs.pasword"), "spec.valuesFrom[0].expression reads inputs.pasword, which spec.inputs does not have"},
		{value("resource.id"), "spec.valuesFrom[0].expression reads resource, which only an export has"},
		{value(costly), "spec.valuesFrom[0].expression is too costly"},
		{value("duration('1h')"), "spec.valuesFrom[0].expression gives the wrong type: google.protobuf.Duration"},
		{value("{inputs.password: {}}"), "spec.valuesFrom[0].expression gives the wrong type: it reads inputs.password, which is a secret"},
		{value("string(int(inputs.password))"), "spec.valuesFrom[0].expression fails: type conversion error"},
		{value("{'a': 'b'}[inputs.password]"), "spec.valuesFrom[0].expression reads a value that is not there"},
		{"nameFrom: {expression: '1'}", "spec.nameFrom.expression gives the wrong type: a name must be a string"},
		{"nameFrom: {expression: guid(inputs.password)}", "spec.nameFrom.expression reads inputs.password, and a name can only be made of"},
		{`nameFrom: {expression: "'a/b'"}`, "spec.nameFrom.expression gives no valid name"},
		{export("secretName", "nobody"), "spec.exports[0].expression does not compile: undeclared reference to 'nobody'"},
		{export("secretName", "reply.key"), "spec.exports[0].expression reads reply, which only an export with an action has"},
		{export("configMapName", "size(inputs.password)"), "spec.exports[0].expression reads inputs.password, and a value that derives from a secret may not go to a ConfigMap"},
	}
	s := newScene(t)
	s.Config.Logger = s.Logger(7)
	s.SetSecret("admin", "password", sentCanary)
	s.Start()
	for i, c := range cases {
		s.Create(fmt.Sprint("bad", i), plainWidget+passwordInput+c[0])
	}
	for i, c := range cases {
		name := fmt.Sprint("bad", i)
		s.awaitReason(name, "Stalled", "InvalidExpression", c[1])
		if text := fmt.Sprint(s.history(name)); strings.Contains(text, "canary") {
			t.Errorf("the secret shows in %s", text)
		}
	}
	if counts := s.Azure.Counts(); counts.Total() > 0 || strings.Contains(s.Log(), "canary") {
		t.Errorf("Azure had %+v, or the log shows the secret", counts)
	}
	s.wantAbsent("keys", &corev1.Secret{})
	s.wantAbsent("keys", &corev1.ConfigMap{})

	s.Patch("bad0", "spec: {"+value("self.name")+"}")
	s.AwaitPuts(s.AwaitReady("bad0"), 1)
}

func TestWhatDerivesFromASecretStaysOne(t *testing.T) {
	// In reverse, the secret no longer reads as itself, and only the expression tells that it is one.
	const derived = "yranac"
	const widget = plainWidget + passwordInput + `
valuesFrom: [{path: /properties/note, expression: "'for ' + inputs.password.reverse()"}]
exports: [{secretName: keys, key: url, expression: "self.name + ':' + urlEncode(inputs.password) + '@' + resource.location"}]
`
	const copyID, copied = testenv.Group + "/providers/Example.Widgets/widgets/copy", plainWidget + `
inputs: [{name: note, resourceRef: {name: widget, path: /properties/note}}]
valuesFrom: [{path: /properties/remark, expression: "inputs.note + '!'"}]
`
	s := newScene(t)
	s.Config.Logger = s.Logger(7)
	s.SetSecret("admin", "password", rotatedCanary)
	s.Start()
	s.Create("widget", widget)
	s.Create("copy", copied)
	s.AwaitReady("copy")
	remark := s.Azure.Value(copyID, "/properties/remark")
	wantText(t, remark, derived)
	if got, want := string(s.exportedKeys().Data["url"]), "widget:"+url.QueryEscape(rotatedCanary)+"@westus2"; got != want {
		t.Errorf("the export holds %q, want %q", got, want)
	}

	for _, export := range []string{
		"path: /properties/remark", "path: /properties", "expression: inputs.note", "expression: resource.properties.remark", "expression: resource",
	} {
		s.Patch("copy", "spec: {exports: [{configMapName: leak, key: k, "+export+"}]}")
		s.AwaitCondition("copy", "Stalled", "spec.exports[0]", "derives from a secret")
	}
	s.wantAbsent("leak", &corev1.ConfigMap{})
	s.Patch("copy", "spec: {exports: [{configMapName: place, key: k, expression: resource.location}]}")
	s.AwaitReady("copy")

	for name, id := range map[string]string{"widget": widgetID, "copy": copyID} {
		quoted := s.Azure.Value(widgetID, "/properties/note")
		if name == "widget" {
			quoted += " or " + rotatedCanary
		}
		remove := s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: id, Count: armtest.Forever, Status: http.StatusBadRequest, Code: "Rejected", Message: "Not " + quoted})
		s.Patch(name, `metadata: {annotations: {putless.dev/force-put: now}}`)
		s.AwaitEvent(name, "Rejected", "Not [redacted]")
		remove()
		s.AwaitReady(name)
	}
	s.wantNoCanary()
	shown := fmt.Sprint(s.history("widget"), s.history("copy"), s.Log())

	s.Stop()
	s.Edit(copyID, `{"properties": {"remark": "edited"}, "tags": {"echo": "`+remark+`"}}`)
	diff := inspect(t, s.Env, 1, "diff", "copy")
	file := filepath.Join(t.TempDir(), "secret.yaml")
	s.must(os.WriteFile(file, []byte("{apiVersion: v1, kind: Secret, metadata: {name: admin}, stringData: {password: "+sentCanary+"}}"), 0o600))
	plan := inspect(t, s.Env, 1, "plan", "-f", file)
	wantText(t, diff, "/properties/remark", "/tags/echo")
	wantText(t, plan, "/properties/note")
	if shown += diff + plan; strings.Contains(shown, derived) || strings.Contains(shown, "canary") {
		t.Errorf("a secret shows in:\n%s", shown)
	}
}

func TestExportsCarryLabelsAndLeaveThoseOfOthers(t *testing.T) {
	exports := func(metadata string) string {
		return "exports: [{secretName: keys, key: id, path: /id, metadata: {" + metadata + "}}, {secretName: keys, key: name, path: /name, metadata: {labels: {tier: gold}}}]"
	}
	s := restingScene(t, "widget", plainWidget+exports("labels: {team: shop}, annotations: {example.com/reflect: 'true'}"))
	await := func(labels, reflect string) {
		t.Helper()
		s.Await(func() (string, bool) {
			secret := s.exportedKeys()
			return fmt.Sprintf("the Secret has %v and %v", secret.Labels, secret.Annotations),
				fmt.Sprint(secret.Labels) == labels && secret.Annotations["example.com/reflect"] == reflect
		})
	}
	await("map[team:shop tier:gold]", "true")

	secret := s.exportedKeys()
	secret.Labels = map[string]string{"theirs": "kept", "team": "edited"}
	s.must(s.Client.Update(t.Context(), secret))
	await("map[team:shop theirs:kept tier:gold]", "true")

	s.Patch("widget", "spec: {"+exports("")+"}")
	await("map[theirs:kept tier:gold]", "")
	s.ExpectRest("widget", 1)

	for metadata, want := range map[string]string{
		"labels: {team: 'no spaces'}":          "spec.exports[0].metadata.labels",
		"labels: {tier: silver}":               "another value",
		"annotations: {putless.dev/export: x}": "the operator's own",
	} {
		s.Patch("widget", "spec: {"+exports(metadata)+"}")
		s.awaitReason("widget", "Stalled", "InvalidSpec", want)
	}
}

func TestOnlyActionsThatReadAreSent(t *testing.T) {
	const workspaceID, workspace = providers + "OperationalInsights/workspaces/logs", inGroup + `
type: Microsoft.OperationalInsights/workspaces
apiVersion: "2023-09-01"
body: {location: westus2}
`
	export := func(action string) string {
		return "exports: [{secretName: keys, key: key, path: /primarySharedKey, action: " + action + "}]"
	}
	s := restingScene(t, "logs", workspace+export("sharedKeys"))
	if key := s.exportedKeys().Data["key"]; len(key) == 0 {
		t.Error("the Secret has no key")
	}
	if err := s.TryCreate("rotates", workspace+export("regenerateSharedKey")); err == nil {
		t.Error("the API server admitted an action that makes a new key")
	}

	s.Patch("logs", "spec: {"+export("generateKey")+"}")
	s.awaitReason("logs", "Stalled", "InvalidAction", "spec.exports[0]", `"generateKey" may change something`)
	posts := s.Azure.Counts().Posts
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", s.manifestFile("logs", workspace+export("generateKey"))), "stall", `the action "generateKey" may change something, since no rule lists it under readActions`)
	s.Patch("logs", "{metadata: {annotations: {putless.dev/rules: 'readActions: [newKey]'}}, spec: {"+export("newKey")+"}}")
	s.awaitReason("logs", "Stalled", "InvalidRules", "--rules-dir")
	s.Create("widget", plainWidget+export("sharedKeys")) // The rule is for one type.
	s.awaitReason("widget", "Stalled", "InvalidAction")
	if more := s.Azure.Counts().Posts - posts; more > 0 {
		t.Errorf("Azure had %d POSTs that no rule allows", more)
	}
	s.wantPuts(workspaceID, 1)
}

// A resourceRef needs its source's resource, and not its exports.
func TestAnExportMayReadAnObjectThatRefersBack(t *testing.T) {
	const identity = managedIdentity + `
inputs: [{name: widget, resourceRef: {name: widget, path: /id}}]
exports: [{secretName: keys, key: widget, expression: inputs.widget}]
`
	const widget = plainWidget + "valuesFrom: [{path: /tags/identity, resourceRef: {name: identity, path: /id}}]"
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour // A stalled object would wait for this long.
	s.Create("identity", identity)
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", s.manifestFile("identity", identity), "-f", s.manifestFile("widget", widget)), "Plan: 2 to create.")
	s.Create("widget", widget)
	s.Start()
	s.AwaitReady("identity")
	if got := string(s.exportedKeys().Data["widget"]); got != widgetID {
		t.Errorf("the export holds %q", got)
	}
	if story := fmt.Sprint(s.history("identity"), s.history("widget")); strings.Contains(story, "DependencyCycle") {
		t.Errorf("a cycle was reported in %s", story)
	}

	// A child does need its parent's exports.
	s.Create("parent", managedIdentity+strings.ReplaceAll(strings.TrimPrefix(identity, managedIdentity), "widget", "child"))
	s.Create("child", strings.Replace(plainWidget, inGroup, "parent: {name: parent}", 1))
	s.awaitReason("child", "Stalled", "DependencyCycle", "child -> parent -> child")
}
