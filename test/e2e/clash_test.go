package e2e_test

import (
	"net/http"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

func TestVaultAndItsAddedPolicyDoNotUndoEachOther(t *testing.T) {
	const (
		id       = testenv.Group + "/providers/Microsoft.KeyVault/vaults/vault"
		addID    = id + "/accessPolicies/add"
		policies = "/properties/accessPolicies"
	)
	s := restingScene(t, "vault", inGroup+`
type: Microsoft.KeyVault/vaults
apiVersion: "2023-07-01"
body: {location: westus2, properties: {accessPolicies: []}}`)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: addID, After: s.hook(func() error {
		return s.Azure.Edit(id, `{"properties": {"accessPolicies": [{"objectId": "app"}]}}`)
	})})
	s.Create("add", `
type: Microsoft.KeyVault/vaults/accessPolicies
apiVersion: "2023-07-01"
parent: {id: `+id+`}
syncPeriod: 1h
body: {properties: {accessPolicies: [{objectId: app}]}}`)
	s.awaitReason("add", "Stalled", "ParentConflict", `ARMResource "vault"`, policies+"/OBJECT-ID")
	s.wantPuts(addID, 0)

	s.Patch("vault", "spec: {rules: {preserve: [{path: "+policies+"/app}]}}")
	s.AwaitReady("add")
	s.AwaitSyncs(id, 2)
	s.wantPuts(id, 1)

	s.Edit(id, `{"properties": {"accessPolicies": [{"objectId": "app"}, {"objectId": "stranger"}]}}`)
	s.awaitValue(id, policies, `[{"objectId":"app"}]`)
}
