package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

const (
	ownerIsTheirs = `{preserve: [{path: /tags/owner}]}`
	ownerTagged   = `{"tags": {"owner": "someone"}}`
	ownerRuleFile = "type: microsoft.network/routetables\npreserve: [/tags/owner]\n"
)

func writeRules(t *testing.T, env *testenv.Env, text string) {
	t.Helper()
	if env.Config.RulesDir == "" {
		env.Config.RulesDir = t.TempDir()
	}
	if err := os.WriteFile(filepath.Join(env.Config.RulesDir, "mine.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// changeRules returns once "routes" has been synced under the new rules. Until then, a sync that began
// under the old ones may still be running, and would repair an edit that the new ones allow.
func changeRules(env *testenv.Env, change func()) {
	record := func() string { return env.Get("routes").Annotations["putless.dev/record"] }
	before := record()
	change()
	env.Await(func() (string, bool) { return "the record is still that of the old rules", record() != before })
}

// awaitLogged is for a log line that is itself under test. It does not show that any object has been synced since.
func awaitLogged(env *testenv.Env, text string) {
	env.Await(func() (string, bool) { return "no " + text + " in the log", strings.Contains(env.Log(), text) })
}

// ruleChanges are the ways to give the tag "owner" of "routes" to someone else.
var ruleChanges = map[string]func(*testing.T, *testenv.Env){
	"directory": func(t *testing.T, env *testenv.Env) { writeRules(t, env, ownerRuleFile) },
	"spec":      func(_ *testing.T, env *testenv.Env) { env.Patch("routes", "spec: {rules: "+ownerIsTheirs+"}") },
	"annotation": func(_ *testing.T, env *testenv.Env) {
		env.Patch("routes", `metadata: {annotations: {putless.dev/rules: "`+ownerIsTheirs+`"}}`)
	},
}

func atRestWithRules(t *testing.T, text string) *testenv.Env {
	t.Helper()
	env := testenv.New(t)
	writeRules(t, env, text)
	env.Start()
	env.Create("routes", routes)
	env.ExpectRest("routes", 1)
	return env
}

func TestChangedRulesCostNoPut(t *testing.T) {
	for name, change := range ruleChanges {
		t.Run(name, func(t *testing.T) {
			env := atRestWithRules(t, "")
			changeRules(env, func() { change(t, env) })
			env.ExpectRest("routes", 1)

			env.Edit(routesID, ownerTagged)
			env.ExpectRest("routes", 1)
			wantValue(t, env, routesID, "/tags/owner", "someone")
		})
	}
}

func TestDriftAcrossAChangeOfRulesIsCaught(t *testing.T) {
	for name, change := range ruleChanges {
		t.Run(name, func(t *testing.T) {
			env := atRestWithRules(t, "")
			env.Stop()
			env.Edit(routesID, `{"tags": {"owner": "someone"}, "properties": {"disableBgpRoutePropagation": true}}`)
			change(t, env)
			env.Start()

			env.ExpectRest("routes", 2)
			if drift := env.Get("routes").Status.LastDrift; drift == nil || !slices.Equal(drift.Paths, []string{"/properties/disableBgpRoutePropagation"}) {
				t.Errorf("status.lastDrift is %+v", drift)
			}
			wantValue(t, env, routesID, "/properties/disableBgpRoutePropagation", "false")
			wantValue(t, env, routesID, "/tags/owner", "someone")
		})
	}
}

func TestRemovedRuleUncoversWhatItHid(t *testing.T) {
	env := atRestWithRules(t, ownerRuleFile)
	env.Edit(routesID, ownerTagged)
	env.ExpectRest("routes", 1)

	writeRules(t, env, "# no rules")
	env.ExpectRest("routes", 2)
	wantValue(t, env, routesID, "/tags/owner", "")
}

func TestBrokenReloadKeepsTheOldRules(t *testing.T) {
	const problem = "mine.yaml: line 2: unknown key"
	env := atRestWithRules(t, ownerRuleFile)
	writeRules(t, env, strings.Replace(ownerRuleFile, "preserve", "preserv", 1))
	awaitLogged(env, problem)

	env.Edit(routesID, ownerTagged)
	env.ExpectRest("routes", 1)

	writeRules(t, env, ownerRuleFile)
	awaitLogged(env, "Reloaded the rules")
	if n := strings.Count(env.Log(), problem); n != 1 {
		t.Errorf("the problem was logged %d times", n)
	}
}

func TestFutilePutsNameTheRuleThatEndsThem(t *testing.T) {
	const repairs = 4
	env := atRest(t)
	for i := range repairs {
		if futile := env.Get("routes").Status.Futile; futile != nil {
			t.Fatalf("futile after only %d repairs: %+v", i, futile)
		}
		env.Edit(routesID, `{"tags": {"team": "other-`+strconv.Itoa(i)+`"}}`)
		env.ExpectRest("routes", 2+i)
	}
	futile := env.Get("routes").Status.Futile
	if futile == nil || !slices.Equal(futile.Paths, []string{"/tags/team"}) {
		t.Fatalf("status.futile is %+v", futile)
	}
	env.AwaitEvent("routes", "FutilePut", futile.Rule)

	env.Patch("routes", "spec: {rules: "+futile.Rule+"}")
	env.ExpectRest("routes", 1+repairs)
	env.Edit(routesID, `{"tags": {"team": "theirs"}}`)
	env.ExpectRest("routes", 1+repairs)
	wantValue(t, env, routesID, "/tags/team", "theirs")
	if futile := env.Get("routes").Status.Futile; futile != nil {
		t.Errorf("status.futile is still %+v", futile)
	}
}
