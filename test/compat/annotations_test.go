package compat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

const (
	routesID = testenv.Group + "/providers/Microsoft.Network/routeTables/routes"
	// routesBody is also what the proxy's caller sends.
	routesBody = `{"location": "westus2", "tags": {"team": "shop"}}`
	routesSpec = `{type: Microsoft.Network/routeTables, apiVersion: "2024-05-01", parent: {id: ` + testenv.Group + `}, body: ` + routesBody + `}`
)

// The annotations that putless itself writes are in each release's stored.json.
func TestAnnotationsThatUsersSetKeepTheirEffect(t *testing.T) {
	readsOnly := func(t *testing.T, env *testenv.Env) {
		must(t, env.Azure.Put(routesID, routesBody))
		env.Start()
		env.AwaitSyncs(routesID, 3)
		env.AwaitPuts(routesID, 0)
	}
	for annotation, expect := range map[string]func(*testing.T, *testenv.Env){
		`putless.dev/adopt: "true"`:                        readsOnly,
		`putless.dev/reconcile-policy: skip`:               readsOnly,
		`serviceoperator.azure.com/reconcile-policy: skip`: readsOnly,
		`putless.dev/force-put: first`: func(_ *testing.T, env *testenv.Env) {
			env.Start()
			env.ExpectRest("routes", 1)
			env.Patch("routes", `metadata: {annotations: {putless.dev/force-put: second}}`)
			env.AwaitPuts(routesID, 2)
		},
		`putless.dev/rules: "{preserve: [{path: /tags/owner}]}"`: func(_ *testing.T, env *testenv.Env) {
			env.Start()
			env.ExpectRest("routes", 1)
			env.Edit(routesID, `{"tags": {"owner": "someone"}}`)
			env.ExpectRest("routes", 1)
		},
		`serviceoperator.azure.com/credential-from: no-such-secret`: func(_ *testing.T, env *testenv.Env) {
			env.Start()
			env.Await(func() (string, bool) {
				conditions := fmt.Sprint(env.Get("routes").Status.Conditions)
				return "no word of the Secret in " + conditions, strings.Contains(conditions, "no-such-secret")
			})
		},
	} {
		name, _, _ := strings.Cut(annotation, ":")
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			env.Create("routes", routesSpec, annotation)
			expect(t, env)
		})
	}
}
