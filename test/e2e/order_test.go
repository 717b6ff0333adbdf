package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/testenv"
)

func TestAnyOrderConvergesAndDeletesCleanly(t *testing.T) {
	specs := map[string]string{"group": group, "network": network, "subnet": subnet}
	for _, order := range []string{
		"group network subnet", "group subnet network", "network group subnet",
		"network subnet group", "subnet group network", "subnet network group",
	} {
		t.Run(order, func(t *testing.T) {
			env := testenv.New(t)
			env.Start()
			names := strings.Fields(order)
			for _, name := range names {
				env.Create(name, specs[name])
			}
			for _, name := range []string{"subnet", "network", "group"} {
				env.ExpectRest(name, 1)
			}
			// Counted now: a child's sync that is under way as its parent goes sends one more, which Azure refuses.
			if puts := env.Azure.Counts().Puts; puts != len(names) {
				t.Errorf("%d PUTs for %d resources", puts, len(names))
			}

			for _, name := range names {
				env.Delete(name)
			}
			env.AwaitEmpty()
			if left := env.Azure.IDs(); !slices.Equal(left, []string{testenv.Group}) {
				t.Errorf("Azure still has %q", left)
			}
		})
	}
}

func TestChangedSecretWakesTheObject(t *testing.T) {
	env := testenv.New(t)
	env.Config.SyncPeriod = time.Hour
	env.SetSecret("admin", "password", "first-password")
	env.Start()
	env.Create("database", database)
	env.AwaitReady("database")

	env.SetSecret("admin", "password", "second-password")
	env.AwaitPuts(databaseID, 2)
	env.Await(func() (string, bool) {
		got := env.Azure.Value(databaseID, passwordPath)
		return "Azure has the password " + got, got == "second-password"
	})
}

// An object that merely waits also retries by itself. One in a cycle is stalled, so only its parent can wake it within the hour.
func TestReadyParentWakesTheObject(t *testing.T) {
	env := testenv.New(t)
	env.Config.SyncPeriod = time.Hour
	env.Create("group", strings.Replace(group, "{", "{valuesFrom: [{path: /tags/net, resourceRef: {name: network, path: /id}}], ", 1))
	env.Create("network", network)
	env.Start()
	env.AwaitCondition("network", "Stalled", "spec.parent.name", "wait for each other")

	env.Patch("group", `spec: {valuesFrom: null}`)
	env.AwaitPuts(env.AwaitReady("network"), 1)
}

func TestResourceRefWaitsForItsSource(t *testing.T) {
	env := testenv.New(t)
	env.Start()
	env.Create("routes", routes+"valuesFrom: [{path: /tags/group, resourceRef: {name: group, path: /id}}]")
	env.AwaitCondition("routes", "Reconciling", "spec.valuesFrom[0]", `"group"`)

	env.Create("group", group)
	env.ExpectRest("routes", 1)
	wantValue(t, env, routesID, "/tags/group", env.AwaitReady("group"))
}
