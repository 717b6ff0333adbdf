package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

func TestWhatTheFleetHasLearnedBecomesARule(t *testing.T) {
	const (
		widgets = "Example.Fleet/widgets"
		moving  = "/properties/heartbeat"
		widget  = inGroup + "type: " + widgets + "\napiVersion: '2024-01-01'\nbody: {properties: {size: a-value-of-the-body}}\n"
	)
	env := testenv.New(t)
	env.Azure.Define(widgets, func(b *armtest.Behavior) { b.Volatile = []string{moving} })
	env.Start()
	env.Create("learner", widget)
	env.Create("ruled", widget+"rules: {adr: heartbeats, ignore: ["+moving+"], keyed: [{path: /properties/parts, by: [name]}]}")
	env.Await(func() (string, bool) {
		learned := env.Get("learner").Status.Learned
		return "it has learned " + strings.Join(learned, ", "), slices.Contains(learned, moving)
	})
	env.ExpectRest("ruled", 1)
	env.Patch("ruled", `{"spec": {"rules": {"adr": "another-name"}}}`)
	env.ExpectRest("ruled", 1)
	env.Stop()

	baseline := &v1alpha1.Baseline{
		ObjectMeta: metav1.ObjectMeta{Namespace: env.Namespace, Name: "proxied"},
		Spec:       v1alpha1.BaselineSpec{ID: testenv.Group + "/providers/" + widgets + "/proxied", Type: widgets, Name: "proxied"},
		Status:     v1alpha1.BaselineStatus{Learned: []string{moving}},
	}
	if err := env.Client.Create(t.Context(), baseline); err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	run := func(code int, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), testenv.Binary(t), append([]string{"rules"}, args...)...)
		cmd.Env = []string{"KUBECONFIG=" + testenv.Kubeconfig()}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != code {
			t.Fatalf("%s ended with %v, want exit code %d:\n%s", args, err, code, out)
		}
		return string(out)
	}
	out := run(0, "suggest", "--learned", "-A")
	wantText(t, out, "- type: "+widgets, "- "+moving, "2 of 3 objects")
	if strings.Contains(out, "a-value-of-the-body") {
		t.Errorf("the suggestion holds a value:\n%s", out)
	}
	run(1, "suggest", "--learned", "-n", "elsewhere")
	run(0, "suggest", "--learned", "-n", env.Namespace, "--out", dir)
	wantText(t, run(0, "lint", dir), "is still a draft", "problems: 0")
	wantText(t, run(1, "suggest", "--learned", "-n", env.Namespace, "--rules-dir", dir), "no object has learned a path")

	manifest := filepath.Join(dir, "adr", "manifest.yaml")
	if err := os.WriteFile(manifest, []byte("kind: ARMResource\nspec: {rules: {ignore: [/a]}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantText(t, run(1, "lint", manifest), "manifest.yaml: line 2: ARMResource: adr is missing")
}
