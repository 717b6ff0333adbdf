package e2e_test

import (
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

func TestWebAppLeavesItsPlanEvenIfItsRulesAreBroken(t *testing.T) {
	const plan = testenv.Group + "/providers/Microsoft.Web/serverfarms/plan"
	s := restingScene(t, "app", inGroup+`
type: Microsoft.Web/sites
apiVersion: "2023-12-01"
body: {location: westus2, properties: {serverFarmId: `+plan+`}}
`)
	s.must(s.Azure.Put(plan, `{"location": "westus2"}`))
	s.Patch("app", `{"spec": {"rules": {"delete": {"query": {"api-version": "1999-01-01"}}}}}`)
	s.awaitReason("app", "Stalled", "InvalidRules", "cannot set api-version")
	s.Delete("app")
	s.awaitDeleted(testenv.Group + "/providers/Microsoft.Web/sites/app")
	if !s.Azure.Exists(plan) {
		t.Error("the plan went with its app")
	}
}

func TestDeletionHasTheObjectsRulesWithoutItsSecrets(t *testing.T) {
	const service = testenv.Group + "/providers/Microsoft.ApiManagement/service/api"
	s := newScene(t)
	s.SetSecret("admin", "terms", "the terms")
	s.must(s.Azure.Put(service, `{"location": "westus2"}`))
	s.must(s.Azure.Put(service+"/subscriptions/caller", `{"properties": {"scope": "/products/gold"}}`))
	s.Start()
	s.Create("gold", `
parent: {id: `+service+`}
type: Microsoft.ApiManagement/service/products
apiVersion: "2022-08-01"
valuesFrom: [{path: /properties/terms, secretKeyRef: {name: admin, key: terms}}]
rules: {delete: {query: {deleteSubscriptions: "true"}}}
`)
	id := s.AwaitReady("gold")
	s.SetSecretData("admin", map[string]string{"other": "value"})
	s.awaitReason("gold", "Reconciling", "WaitingForValue")
	s.Delete("gold")
	s.awaitDeleted(id)
}

func TestSoftDeletedVaultStallsUntilItsRecoveryIsAskedFor(t *testing.T) {
	const id = testenv.Group + "/providers/Microsoft.KeyVault/vaults/vault"
	s := newScene(t)
	s.must(s.Azure.Put(id, `{"location": "westus2", "properties": {"enableSoftDelete": true}}`))
	s.must(s.Azure.Delete(id))
	s.Start()
	s.Create("vault", inGroup+`
type: Microsoft.KeyVault/vaults
apiVersion: "2023-07-01"
body: {location: westus2, tags: {team: shop}, properties: {enableSoftDelete: true}}
`)
	s.awaitReason("vault", "Stalled", "ConflictError", "add the rule recover")
	s.Patch("vault", `{"spec": {"rules": {"recover": [{"code": "ConflictError", "send": {"properties": {"createMode": "recover"}}}]}}}`)
	s.awaitReason("vault", "Stalled", "AlreadyExists")
	s.adopt("vault")
	s.AwaitReady("vault")
	s.awaitValue(id, "/tags/team", "shop")
}
