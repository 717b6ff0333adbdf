package e2e_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

func TestOutsideEditTakesOnePut(t *testing.T) {
	for name, c := range map[string]struct{ patch, path, want string }{
		"declared field":   {`{"tags": {"team": "other"}}`, "/tags/team", "shop"},
		"undeclared field": {`{"properties": {"disableBgpRoutePropagation": true}}`, "/properties/disableBgpRoutePropagation", "false"},
		"added tag":        {`{"tags": {"owner": "someone"}}`, "/tags/owner", ""},
	} {
		t.Run(name, func(t *testing.T) {
			env := atRest(t)
			env.Edit(routesID, c.patch)

			env.ExpectRest("routes", 2)
			wantValue(t, env, routesID, c.path, c.want)
			wantReason(t, env, "routes", "Drift")
			if drift := env.Get("routes").Status.LastDrift; drift == nil || !slices.Equal(drift.Paths, []string{c.path}) {
				t.Errorf("status.lastDrift is %+v, want the path %s", drift, c.path)
			}
			env.AwaitEvent("routes", "DriftDetected", c.path)
		})
	}
}

func TestEachDriftIsNamedInAnEvent(t *testing.T) {
	env := atRest(t)
	for i, tag := range []string{"first", "second"} {
		env.Edit(routesID, `{"tags": {"`+tag+`": "added"}}`)
		env.ExpectRest("routes", 2+i)
		env.AwaitEvent("routes", "DriftDetected", "/tags/"+tag)
	}
}

func TestOutsideDeleteTakesOnePut(t *testing.T) {
	env := atRest(t)
	if err := env.Azure.Delete(routesID); err != nil {
		t.Fatal(err)
	}
	env.ExpectRest("routes", 2)
	wantValue(t, env, routesID, "/tags/team", "shop")
	wantReason(t, env, "routes", "NotFound")
}

func TestSpecEditTakesOnePut(t *testing.T) {
	env := atRest(t)
	env.Patch("routes", `spec: {body: {tags: {team: platform}}}`)
	env.ExpectRest("routes", 2)
	wantValue(t, env, routesID, "/tags/team", "platform")
	wantReason(t, env, "routes", "RequestChanged")
}

func TestAPIVersionChangeTakesOnePut(t *testing.T) {
	env := atRest(t)
	env.Patch("routes", `spec: {apiVersion: "2025-01-01"}`)
	env.ExpectRest("routes", 2)
	put, _ := env.Azure.LastPut(routesID)
	wantText(t, put.URL, "api-version=2025-01-01")
	wantReason(t, env, "routes", "RequestChanged")
}

func TestEditThatLeavesTheRequestAloneTakesNoPut(t *testing.T) {
	env := atRest(t)
	env.Patch("routes", `{metadata: {labels: {a: b}, annotations: {c: d}}, spec: {maxAge: 168h}}`)
	env.ExpectRest("routes", 1)
}

func TestRotatedSecretTakesOnePut(t *testing.T) {
	env := testenv.New(t)
	env.SetSecret("admin", "password", "first-password")
	env.Start()
	env.Create("database", database)
	env.ExpectRest("database", 1)

	env.SetSecret("admin", "password", "second-password")
	env.ExpectRest("database", 2)
	wantValue(t, env, databaseID, passwordPath, "second-password")
	wantReason(t, env, "database", "RequestChanged")

	object, err := json.Marshal(env.Get("database"))
	if err != nil {
		t.Fatal(err)
	}
	if text := string(object) + env.Log(); strings.Contains(text, "-password") {
		t.Errorf("a password shows in the object or the log:\n%s", text)
	}
}
