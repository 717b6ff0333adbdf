package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const table = "type: Microsoft.Network/routeTables\napiVersion: \"2024-05-01\"\n"

func TestMalformedSpecIsRefused(t *testing.T) {
	env := testenv.New(t)
	for spec, want := range map[string][]string{
		`{apiVersion: "2024-05-01"}`:                    {"spec.type", "Required"},
		`{type: routeTables, apiVersion: "2024-05-01"}`: {"spec.type", "namespace and a type"},
		`{type: A.B/c, apiVersion: latest}`:             {"spec.apiVersion", "api-version"},
		table + "name: ../other":                        {"spec.name", "single name"},
		table + "parent: {id: rg}":                      {"spec.parent.id", "ARM ID"},
		table + "body: [1]":                             {"spec.body", "object"},
		table + "syncPeriod: 10":                        {"spec.syncPeriod", "string"},
		table + "boddy: {}":                             {"spec.boddy", "unknown field"},
	} {
		if err := env.TryCreate("bad", spec); err == nil {
			t.Fatalf("the API server took %s", spec)
		} else {
			wantText(t, err.Error(), want...)
		}
	}
}

func TestBadObjectSaysWhyAndWritesNothing(t *testing.T) {
	deep := strings.Repeat(`{"a": `, 300) + "1" + strings.Repeat("}", 300)
	large := routes + "valuesFrom:\n"
	for _, name := range strings.Split("abcde", "") {
		large += "- {path: /properties/" + name + ", secretKeyRef: {name: large, key: value}}\n"
	}
	for name, c := range map[string]struct {
		spec, annotation, condition string
		want                        []string
	}{
		"ID":             {table + "parent: {id: /subscriptions/s/providers/Microsoft.Network}", "", "Stalled", []string{"spec.parent"}},
		"child's parent": {strings.Replace(subnet, "parent: {name: network}", inGroup, 1), "", "Stalled", []string{"spec.parent", "no ARM ID"}},
		"deep body":      {table + inGroup + "body: " + deep, "", "Stalled", []string{"body", "256 levels"}},
		"large body":     {large, "", "Stalled", []string{"body", "4 MiB"}},
		"missing Secret": {database, "", "Reconciling", []string{"spec.valuesFrom[0]", `"admin"`, "does not exist"}},
		"missing key":    {strings.Replace(database, "name: admin", "name: large", 1), "", "Reconciling", []string{"spec.valuesFrom[0]", `no key "password"`}},
		"missing parent": {network, "", "Reconciling", []string{"spec.parent.name", `"group"`, "does not exist"}},
		"policy":         {routes, "putless.dev/reconcile-policy: skp", "Stalled", []string{"putless.dev/reconcile-policy", `"skp"`, "detach-on-delete"}},
		"rules":          {routes, "putless.dev/rules: 'ignor: [/a]'", "Stalled", []string{"putless.dev/rules", "ignor"}},
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			env.SetSecret("large", "value", strings.Repeat("x", 900<<10))
			env.Start()
			env.Create("bad", c.spec, c.annotation)
			env.AwaitCondition("bad", c.condition, c.want...)

			// A good neighbour is not disturbed, and its syncs give the bad object time to do harm.
			env.Create("routes", routes)
			env.ExpectRest("routes", 1)
			env.Delete("bad")
			env.Delete("routes")
			env.AwaitEmpty()
			if all, good := env.Azure.Counts(), env.Azure.CountsFor(routesID); all != good {
				t.Errorf("the bad object sent Azure %+v", all.Since(good))
			}
		})
	}
}

func TestMendedObjectRecovers(t *testing.T) {
	env := testenv.New(t)
	env.Config.SyncPeriod = time.Hour
	env.Start()
	env.Create("routes", routes, "putless.dev/reconcile-policy: Manage")
	env.AwaitCondition("routes", "Stalled")

	env.Patch("routes", `metadata: {annotations: {putless.dev/reconcile-policy: manage}}`)
	wantOnlyReadyAndOwned(t, env, "routes")
}

func TestOversizedResponseIsNeitherDriftNorAbsence(t *testing.T) {
	env := atRest(t)
	remove := env.Azure.Inject(armtest.Fault{
		Method: http.MethodGet, ID: routesID, Count: armtest.Forever,
		Status: http.StatusOK, Body: `{"a": "` + strings.Repeat("x", 16<<20) + `"}`,
	})
	env.Await(func() (string, bool) {
		text := fmt.Sprint(env.Get("routes").Status.Conditions)
		return "the conditions should name the limit: " + text, strings.Contains(text, "16 MiB")
	})
	remove()
	env.ExpectRest("routes", 1)
}
