package compat_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	ruleFile = "type: microsoft.network/routetables\npreserve: [/tags/owner]\n"
	password = "Not-a-real-password-1"
	// proxiedID is the resource that is written through the proxy.
	proxiedID = testenv.Group + "/providers/Microsoft.Network/routeTables/proxied"
)

// specs are in the order of their dependencies.
var specs = []struct{ name, spec string }{
	{"shop", `{type: Microsoft.Resources/resourceGroups, apiVersion: "2021-04-01", body: {location: westus2, tags: {team: shop}}}`},
	{"routes", routesSpec},
	{"assets", `{type: Microsoft.Storage/storageAccounts, apiVersion: "2023-05-01", parent: {name: shop},
  body: {location: West US 2, kind: StorageV2, sku: {name: Standard_LRS}, tags: {team: shop}, properties: {accessTier: Hot}}}`},
	{"network", `{type: Microsoft.Network/virtualNetworks, apiVersion: "2024-05-01", parent: {name: shop},
  body: {location: westus2, tags: {team: shop}, properties: {addressSpace: {addressPrefixes: [10.20.0.0/16]}}}}`},
	{"apps", `{type: Microsoft.Network/virtualNetworks/subnets, apiVersion: "2024-05-01", parent: {name: network},
  body: {properties: {addressPrefix: 10.20.1.0/24}}}`},
	{"orders", `{type: Microsoft.DBforPostgreSQL/flexibleServers, apiVersion: "2024-08-01", parent: {name: shop},
  body: {location: westus2, tags: {team: shop}, sku: {name: Standard_B1ms, tier: Burstable}, properties: {version: "16", administratorLogin: shopadmin}},
  valuesFrom: [{path: /properties/administratorLoginPassword, secretKeyRef: {name: admin, key: password}}]}`},
}

// stored is what a release left behind in Kubernetes, and what Azure showed at that time.
type stored struct {
	// Key was made for the recording, and protects nothing else.
	Key      []byte                       `json:"key"`
	RuleFile string                       `json:"ruleFile"`
	Objects  []*unstructured.Unstructured `json:"objects"`
	// Bodies are the replies to GETs, by ARM ID in lower case.
	Bodies map[string]json.RawMessage `json:"bodies"`
}

// recordStored runs the operator and the proxy on the emulator until they are at rest.
func recordStored(t *testing.T, file string) {
	env := testenv.New(t)
	env.Config.RulesDir = rulesDir(t, ruleFile)
	env.SetSecret("admin", "password", password)
	env.Start()
	for _, s := range specs {
		env.Create(s.name, s.spec)
	}
	for _, s := range specs {
		env.AwaitSyncs(env.AwaitReady(s.name), 3)
	}
	env.Edit(routesID, `{"tags": {"owner": "someone"}}`) // Only the rule file keeps this from being drift.
	env.AwaitSyncs(routesID, 3)
	playOwnership(t, env)
	playFindings(env)
	env.AwaitPuts(routesID, 1)
	env.Stop()

	variables, err := env.Azure.Environment(filepath.Join(t.TempDir(), "ca.pem"))
	must(t, err)
	send := startProxy(t, env.Azure.URL(), append(variables, "KUBECONFIG="+testenv.Kubeconfig(), "POD_NAMESPACE="+env.Namespace))
	env.Await(func() (string, bool) {
		before := env.Azure.CountsFor(proxiedID)
		if before.Puts > 0 && env.Azure.Value(proxiedID, "/properties/provisioningState") != "Succeeded" {
			return "the resource is not ready", false
		}
		send(http.MethodGet, "")
		reply := send(http.MethodPut, routesBody)
		return "the proxy does not skip the PUT: " + string(reply), before.Puts > 0 && env.Azure.CountsFor(proxiedID).Puts == before.Puts
	})

	var key corev1.Secret
	must(t, env.Client.Get(t.Context(), client.ObjectKey{Name: "putless-key"}, &key))
	all := stored{Key: key.Data["key"], RuleFile: ruleFile, Bodies: map[string]json.RawMessage{}}
	for _, kind := range []string{"ARMResourceList", "BaselineList"} {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
		must(t, env.Client.List(t.Context(), &list))
		for _, object := range list.Items {
			object.SetManagedFields(nil)
			all.Objects = append(all.Objects, &object)
		}
	}
	for _, id := range append(env.Azure.IDs(), siteConfigID) {
		all.Bodies[strings.ToLower(id)] = call(t, env.Azure.Client(), http.MethodGet, env.Azure.URL()+id, "")
	}
	text, err := json.MarshalIndent(all, "", "  ")
	must(t, err)
	must(t, os.WriteFile(file, append(text, '\n'), 0o600))
}

func rulesDir(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), []byte(text), 0o600))
	return dir
}

// call sends a request with the emulator's token, and returns the reply's body.
func call(t *testing.T, c *http.Client, method, url, body string) []byte {
	t.Helper()
	token, err := armtest.Credential{}.GetToken(t.Context(), policy.TokenRequestOptions{Scopes: []string{"https://management.azure.com/.default"}})
	must(t, err)
	req, err := http.NewRequestWithContext(t.Context(), method, url+"?api-version=2024-05-01", strings.NewReader(body))
	must(t, err)
	req.Header.Set("Authorization", "Bearer "+token.Token)
	req.Header.Set("Content-Type", "application/json")
	resp, err := c.Do(req)
	must(t, err)
	defer func() { must(t, resp.Body.Close()) }()
	reply, err := io.ReadAll(resp.Body)
	must(t, err)
	return reply
}
