package e2e_test

import (
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

// futileRule makes an edit until its repairs are called futile, and returns the rule in status and the PUTs so far.
func futileRule(t *testing.T, env *testenv.Env, edit string) (rule string, puts int) {
	t.Helper()
	const repairs = 4
	for i := range repairs {
		env.Edit(profileID, edit)
		env.ExpectRest("profile", 2+i)
	}
	futile := env.Get("profile").Status.Futile
	if futile == nil {
		t.Fatal("status.futile is not set")
	}
	return futile.Rule, 1 + repairs
}

func profileAtRest(t *testing.T, properties string) *testenv.Env {
	t.Helper()
	env := testenv.New(t)
	env.Start()
	env.Create("profile", inGroup+`
type: Microsoft.Network/trafficManagerProfiles
apiVersion: "2022-04-01"
body: {location: global, properties: `+properties+`}
`)
	env.ExpectRest("profile", 1)
	return env
}

func TestFutileRuleForAReorderedListStillCatchesAStranger(t *testing.T) {
	const reordered = `{"properties": {"allowedIps": ["198.51.100.0/24", "192.0.2.0/24"]}}`
	env := profileAtRest(t, `{allowedIps: [192.0.2.0/24, 198.51.100.0/24]}`)
	rule, puts := futileRule(t, env, reordered)

	env.Patch("profile", "spec: {rules: "+rule+"}")
	env.ExpectRest("profile", puts)
	env.Edit(profileID, reordered)
	env.ExpectRest("profile", puts)

	env.Edit(profileID, `{"properties": {"allowedIps": ["198.51.100.0/24", "192.0.2.0/24", "0.0.0.0/0"]}}`)
	env.ExpectRest("profile", puts+1)
	wantValue(t, env, profileID, "/properties/allowedIps/2", "")
}

func TestNoFutileRuleHidesADeclaredElementForAnother(t *testing.T) {
	env := profileAtRest(t, `{pools: [{name: fixed, count: 1}, {name: scaled, count: 1}]}`)
	if rule, _ := futileRule(t, env, `{"properties": {"pools": [{"name": "fixed", "count": 1}, {"name": "scaled", "count": 5}]}}`); rule != "" {
		t.Errorf("status.futile.rule is %s", rule)
	}
}
