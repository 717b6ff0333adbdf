package compat_test

import (
	"fmt"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	routeTables = "Microsoft.Network/routeTables"
	patchOnly   = "Microsoft.Authorization/roleManagementPolicies"
	adopt       = `putless.dev/adopt: "true"`
	// siteConfigID is read beside its site, and is no resource of its own in the emulator.
	siteConfigID = testenv.Group + "/providers/Microsoft.Web/sites/site/config/web"
)

func idOf(resourceType, name string) string {
	return testenv.Group + "/providers/" + resourceType + "/" + name
}

func specOf(resourceType, body string) string {
	return fmt.Sprintf(`{type: %s, apiVersion: "2024-05-01", parent: {id: %s}, body: %s}`, resourceType, testenv.Group, body)
}

// playOwnership adds an object for each way to come by a resource that exists already. Those in specs create theirs.
func playOwnership(t *testing.T, env *testenv.Env) {
	overExisting := func(name string, puts int, annotations ...string) {
		must(t, env.Azure.Put(idOf(routeTables, name), routesBody))
		env.Create(name, routesSpec, annotations...)
		env.ExpectRest(name, puts)
	}
	overExisting("watched", 0, "putless.dev/reconcile-policy: skip")
	overExisting("adopted", 0, adopt)
	overExisting("adopted-then-put", 0, adopt)
	env.Patch("adopted-then-put", `spec: {body: {tags: {stage: live}}}`)
	env.ExpectRest("adopted-then-put", 1)

	must(t, env.Azure.Put(idOf(routeTables, "not-adopted"), routesBody))
	env.Create("not-adopted", routesSpec)
	env.AwaitCondition("not-adopted", "Stalled")

	must(t, env.Azure.Put(idOf(patchOnly, "patched"), `{"properties": {"team": "nobody"}}`))
	env.Create("patched", specOf(patchOnly, `{properties: {team: shop}}`))
	env.ExpectRest("patched", 0)
	if team := env.Azure.Value(idOf(patchOnly, "patched"), "/properties/team"); team != "shop" {
		t.Fatalf("the PATCH left the team %v", team)
	}

	env.Create("duplicate", "{name: routes, "+routesSpec[1:])
	env.AwaitCondition("duplicate", "Stalled", "routes")
}

// playFindings adds objects whose records hold more than a baseline: a second read, a value that was not applied, and a learned path.
func playFindings(env *testenv.Env) {
	env.Create("site", specOf("Microsoft.Web/sites", `{location: westus2, tags: {team: shop}, properties: {siteConfig: {minTlsVersion: "1.2"}}}`))
	env.ExpectRest("site", 1)

	const fixedTier = "Microsoft.Example/widgets"
	env.Azure.Define(fixedTier, func(b *armtest.Behavior) { b.ReadOnly["/properties/tier"] = "Basic" })
	env.Create("not-applied", specOf(fixedTier, `{location: westus2, tags: {team: shop}, properties: {tier: Basic}}`))
	env.ExpectRest("not-applied", 1)
	env.Patch("not-applied", `spec: {body: {properties: {tier: Premium}}}`)
	env.AwaitEvent("not-applied", "NotApplied")
	env.AwaitSyncs(env.AwaitReady("not-applied"), 3)

	// A PUT of a storage account merges, so no repair puts the undeclared value back.
	env.Create("learned", specOf("Microsoft.Storage/storageAccounts", `{location: westus2, kind: StorageV2, sku: {name: Standard_LRS}, tags: {team: shop}}`))
	env.ExpectRest("learned", 1)
	for repairs := 1; repairs <= 2; repairs++ {
		env.Edit(env.AwaitReady("learned"), fmt.Sprintf(`{"properties": {"usage": %d}}`, repairs))
		env.AwaitPuts(env.AwaitReady("learned"), 1+repairs)
		env.ExpectRest("learned", 1+repairs)
	}
	env.AwaitEvent("learned", "Learned")
}
