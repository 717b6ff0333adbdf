// Package e2e_test runs the operator on a real API server against the ARM emulator, and counts the requests.
package e2e_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/putless/putless/pkg/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const inGroup = "parent: {id: " + testenv.Group + "}\n"

// A route table is written by an operation, and a PUT replaces it.
const (
	routesID = testenv.Group + "/providers/Microsoft.Network/routeTables/routes"
	routes   = inGroup + `
type: Microsoft.Network/routeTables
apiVersion: "2024-05-01"
body: {location: westus2, tags: {team: shop}}
`
)

// A PostgreSQL server never returns its password, and has a timestamp that moves at every GET.
const (
	passwordPath = "/properties/administratorLoginPassword"
	databaseID   = testenv.Group + "/providers/Microsoft.DBforPostgreSQL/flexibleServers/database"
	database     = inGroup + `
type: Microsoft.DBforPostgreSQL/flexibleServers
apiVersion: "2024-08-01"
body: {location: westus2, tags: {team: shop}, properties: {administratorLogin: shop}}
valuesFrom: [{path: ` + passwordPath + `, secretKeyRef: {name: admin, key: password}}]
rules: {ignore: [/properties/backup/earliestRestoreDate]}
`
)

const (
	group   = `{type: Microsoft.Resources/resourceGroups, apiVersion: "2021-04-01", body: {location: westus2}}`
	network = `
type: Microsoft.Network/virtualNetworks
apiVersion: "2024-05-01"
parent: {name: group}
body: {location: westus2, properties: {addressSpace: {addressPrefixes: [10.0.0.0/16]}}}
rules: {preserve: [{path: /properties/subnets}]}
`
	subnet = `
type: Microsoft.Network/virtualNetworks/subnets
apiVersion: "2024-05-01"
parent: {name: network}
body: {properties: {addressPrefix: 10.0.1.0/24}}
`
)

// atRest returns a running operator whose object "routes" has had its one PUT.
func atRest(t *testing.T) *testenv.Env {
	t.Helper()
	env := testenv.New(t)
	env.Start()
	env.Create("routes", routes)
	env.ExpectRest("routes", 1)
	return env
}

func wantValue(t *testing.T, env *testenv.Env, id, path, want string) {
	t.Helper()
	if got := env.Azure.Value(id, path); got != want {
		t.Errorf("Azure has %q at %s, want %q", got, path, want)
	}
}

func wantReason(t *testing.T, env *testenv.Env, name, want string) {
	t.Helper()
	if put := env.Get(name).Status.LastPut; put == nil || put.Reason != want {
		t.Errorf("status.lastPut is %+v, want the reason %s", put, want)
	}
	env.AwaitEvent(name, "Put", want)
}

// wantOnlyReadyAndOwned waits until an object is Ready, and expects no trace of an earlier failure.
func wantOnlyReadyAndOwned(t *testing.T, env *testenv.Env, name string) {
	t.Helper()
	if conditions := env.AwaitCondition(name, "Ready").Status.Conditions; len(conditions) != 2 || !meta.IsStatusConditionTrue(conditions, "Owned") {
		t.Errorf("%s should be Ready, Owned and nothing else: %+v", name, conditions)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
