package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

// planOrigin plans a manifest for the object "origin", and expects a finding.
func (s *scene) planOrigin(annotations, body string) string {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "origin.yaml")
	s.must(os.WriteFile(file, fmt.Appendf(nil, "apiVersion: putless.dev/v1alpha1\nkind: ARMResource\nmetadata: {name: origin, annotations: {%s}}\nspec:\n  %s",
		annotations, strings.ReplaceAll(inGroup+"type: "+originType+"\napiVersion: '2024-01-01'\nbody: "+body, "\n", "\n  ")), 0o600))
	return inspect(s.t, s.Env, 1, "plan", "-f", file)
}

func TestSecretThatHasLeftTheSpecStaysMasked(t *testing.T) {
	const without = "{properties: {host: old.example, l: [{name: a}]}}"
	// Neither the names nor the text suggest a secret, and the provider keeps a member that a PUT leaves out.
	s := originScene(t, `body: {properties: {host: old.example, l: [{name: a}, {name: b}]}}
valuesFrom:
- {path: /properties/motto, secretKeyRef: {name: admin, key: password}}
- {path: /properties/l/name=b/v, secretKeyRef: {name: admin, key: password}}`, func(b *armtest.Behavior) { b.Put = armtest.Merge })
	s.ExpectRest("origin", 1)
	s.Stop()
	wantMasked := func(out string, parts ...string) {
		t.Helper()
		if wantText(t, out, parts...); strings.Contains(out, "first-password") {
			t.Errorf("the secret is shown:\n%s", out)
		}
	}
	wantMasked(s.planOrigin("", without), `- /properties/motto: "(sensitive)" (no longer sent)`, `"v":"(sensitive)"`)

	// From here on, only the record knows where the secrets were.
	s.Patch("origin", "spec: {valuesFrom: null, body: "+without+"}")
	wantMasked(s.planOrigin("", without), `- /properties/motto: "(sensitive)"`, `"v":"(sensitive)"`)
	wantMasked(inspect(t, s.Env, 1, "diff", "origin"), "/properties/motto\n    - \"(sensitive)\"", `"v":"(sensitive)"`)
	wantMasked(inspect(t, s.Env, 1, "diff", "origin", "--operator-namespace", "default"), "/properties/l/-\n    - \"(sensitive)\"")

	s.Start()
	s.awaitReason("origin", "Ready", "NotApplied", "/properties/motto")
	s.Stop()
	wantMasked(inspect(t, s.Env, 0, "diff", "origin"), "Azure has kept its old value at /properties/motto")
	s.Edit(originID, `{"properties": {"motto": "other"}}`)
	wantMasked(inspect(t, s.Env, 1, "diff", "origin", "-o", "json"), `"old":"(sensitive)"`)
	wantMasked(s.planOrigin("", without), `/properties/motto: "(sensitive)"`)
}

func TestPlanShowsWhatAnAdoptedResourceWouldLose(t *testing.T) {
	const body = "{properties: {l: [{name: ours, may: [get, list]}]}}"
	s := newScene(t)
	s.must(s.Azure.Put(originID, `{"properties": {"l": [{"name": "ours", "may": ["get", "list"]}, {"name": "theirs"}], "networkAcls": `+originACL+`}}`))
	s.Start()
	s.Create("origin", inGroup+"type: "+originType+"\napiVersion: '2024-01-01'\nbody: "+body, `putless.dev/adopt: "true"`)
	s.ExpectRest("origin", 0)

	// No PUT has set these values, so a member that leaves stays. A list of texts is one value all the same.
	wantText(t, s.planOrigin("", "{properties: {l: [{name: ours}]}}"), "at /properties/l/0/may stays in Azure")
	wantText(t, s.planOrigin("", "{properties: {l: [{name: ours, may: [list]}]}}"), `- /properties/l/0/may/0: "get" (no longer sent)`)
	wantText(t, s.planOrigin("", "{properties: {l: [], networkAcls: null}}"), `"ours"`, `"theirs"`, "- "+aclPath+": "+originACL, "--server-side")

	s.Patch("origin", "metadata: {annotations: {putless.dev/force-put: now}}")
	s.ExpectRest("origin", 1)
	s.Edit(originID, `{"tags": {"owner": "ann"}}`)
	s.AwaitEvent("origin", "UndeclaredChanged")
	s.ExpectRest("origin", 1)
	wantText(t, s.planOrigin("putless.dev/undeclared: reset", body), `- /properties/l/-: {"name":"theirs"}`, "a PUT may erase them", "! "+aclPath, "! /tags/owner")
}

func TestDiffSaysThatAzureHasRefusedTheRequest(t *testing.T) {
	s := originScene(t, `body: {properties: {host: old.example, tls: "1.2"}}`, func(b *armtest.Behavior) { b.Immutable = []string{"/properties/host"} })
	s.ExpectRest("origin", 1)
	s.Patch("origin", "spec: {body: {properties: {host: new.example}}}")
	s.awaitReason("origin", "Stalled", "PropertyChangeNotAllowed")
	s.Edit(originID, `{"properties": {"tls": "1.0"}}`)
	s.AwaitCondition("origin", "Drifted", "/properties/tls")
	s.Stop()
	wantText(t, inspect(t, s.Env, 1, "diff", "origin"), "Azure refused the last PUT of this request", `+ "new.example"`, `- "1.0"`)
}
