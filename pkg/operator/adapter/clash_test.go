package adapter

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

const vaultID = groupID + "/providers/Microsoft.KeyVault/vaults/v"

func managesVault(obj *v1alpha1.ARMResource) {
	obj.Status.ID = vaultID
	meta.SetStatusCondition(&obj.Status.Conditions, metav1.Condition{Type: "Owned", Status: metav1.ConditionTrue, Reason: "Created"})
}

func TestAChildThatItsParentWouldUndoStalls(t *testing.T) {
	const (
		vault    = "type: Microsoft.KeyVault/vaults, "
		empty    = vault + "body: {properties: {accessPolicies: []}}"
		listed   = vault + "body: {properties: {accessPolicies: [{objectId: app1}]}}"
		policy   = "type: Microsoft.KeyVault/vaults/accessPolicies, body: {properties: {accessPolicies: [{objectId: app1}]}}, "
		add      = policy + "name: add"
		policies = "/properties/accessPolicies"
		site     = "type: Microsoft.Web/sites, body: {properties: {siteConfig: {alwaysOn: true, minTlsVersion: '1.2', appSettings: []}}}"
		config   = "type: Microsoft.Web/sites/config, "
		subnet   = ", valuesFrom: [{resourceRef: {name: parent, path: /id}, path: /properties/"
	)
	for name, c := range map[string]struct{ parent, child, at string }{
		"a policy is added to an empty list": {empty, add, policies},
		"under a computed name":              {empty, policy + `nameFrom: {expression: "'add'"}`, policies},
		"the vault has that policy too":      {listed, add, ""},
		"a declared policy is removed":       {listed, policy + "name: remove", policies},
		"another policy is removed":          {empty, policy + "name: remove", ""},
		"the vault declares no list":         {vault + "body: {}", add, ""},
		"the vault gives way":                {empty + ", rules: {preserve: [{path: " + policies + ", override: true}]}", add, ""},
		"the vault preserves that policy":    {empty + ", rules: {preserve: [{path: " + policies + "/APP1}]}", add, ""},
		"the vault preserves another":        {empty + ", rules: {preserve: [{path: " + policies + "/app2}]}", add, policies},
		"a rule that does not override":      {empty + ", rules: {preserve: [{path: " + policies + "}]}", add, policies},
		"a site's setting differs":           {site, config + "name: web, body: {properties: {minTlsVersion: '1.3'}}", "/properties/siteConfig/minTlsVersion"},
		"a site's settings agree":            {site, config + "name: web, body: {properties: {alwaysOn: true, http20Enabled: true}}", ""},
		"app settings in both":               {site, config + "name: appsettings, body: {properties: {A: b}}", "/properties/siteConfig/appSettings"},
		"one subnet in both": {
			"type: Microsoft.Web/sites" + subnet + "virtualNetworkSubnetId}], body: {}",
			"type: Microsoft.Web/sites/networkConfig, name: virtualNetwork, body: {}" + subnet + "subnetResourceId}]", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, resource(t, "parent", c.parent, ready, managesVault))
			_, err := b.Desire(t.Context(), resource(t, "child", "parent: {name: parent}, "+c.child))
			if c.at == "" {
				must(t, err)
			} else {
				wantError(t, err, "writes "+c.at+` of its parent, and ARMResource "parent" declares`)
			}
		})
	}

	t.Run("the vault keeps what it does not declare", func(t *testing.T) {
		for policies, stalls := range map[string]bool{"[]": true, "[{objectId: app2}]": false, "[{objectId: app1, permissions: {keys: [get]}}]": true} {
			parent := resource(t, "parent", vault+"body: {properties: {accessPolicies: "+policies+"}}", ready, managesVault)
			parent.Status.Undeclared = "keep"
			if _, err := newBench(t, parent).Desire(t.Context(), resource(t, "child", "parent: {name: parent}, "+add)); (err != nil) != stalls {
				t.Errorf("beside %s, the error is %v", policies, err)
			}
		}
	})

	t.Run("the parent is named by its ID, and is in another namespace", func(t *testing.T) {
		parent := resource(t, "theirs", empty, managesVault)
		parent.Namespace = "other"
		b, child := newBench(t, parent), resource(t, "child", "parent: {id: "+strings.ToUpper(vaultID)+"}, "+add)
		_, err := b.Desire(t.Context(), child)
		wantError(t, err, "an ARMResource in another namespace")

		parent.Annotations = map[string]string{"putless.dev/reconcile-policy": "skip"}
		must(t, b.cluster.Update(t.Context(), parent))
		_, err = b.Desire(t.Context(), child)
		must(t, err)
	})
}
