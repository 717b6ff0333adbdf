package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const providers = testenv.Group + "/providers/Microsoft."

func runImport(t *testing.T, env *testenv.Env, code int, stdin string, args ...string) (manifests, remarks string) {
	t.Helper()
	variables, err := env.Azure.Environment(filepath.Join(t.TempDir(), "ca.pem"))
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), append([]string{"import"}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stderr = variables, strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("import ended with %v, want exit code %d:\n%s", err, code, &stderr)
	}
	return string(out), stderr.String()
}

func TestImportedGroupIsAdoptedWithoutAWrite(t *testing.T) {
	env := testenv.New(t)
	const plain = `{"location": "westus2", "properties": {}}`
	var ids []string
	for _, suffix := range []string{"a", "b"} {
		for _, r := range [][2]string{
			{"Network/virtualNetworks/Net_@", `{"location": "westus2", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}}}`},
			{"Network/virtualNetworks/Net_@/subnets/apps", `{"properties": {"addressPrefix": "10.0.1.0/24"}}`},
			{"Network/routeTables/@", plain},
			{"Network/routeTables/@/routes/out", `{"properties": {"addressPrefix": "0.0.0.0/0", "nextHopType": "Internet"}}`},
			{"Network/networkSecurityGroups/@", plain},
			{"Network/publicIPAddresses/@", plain},
			{"Network/trafficManagerProfiles/@", `{"location": "global", "tags": {"on": "no", "<<": "1e3", "note": "a\n---\n\u001b[2J\u202e\ud83d\ude00"}}`},
			{"Storage/storageAccounts/assets@", `{"location": "westus2", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}}`},
			{"ManagedIdentity/userAssignedIdentities/@", plain},
			{"KeyVault/vaults/vault@", plain},
			{"ServiceBus/namespaces/bus@", plain},
			{"ServiceBus/namespaces/bus@/queues/orders", `{"properties": {"maxSizeInMegabytes": 9007199254740993}}`},
			{"DBforPostgreSQL/flexibleServers/db@", `{"location": "westus2", "tags": {"dsn": "Password=hunter2"}, "properties": {"administratorLoginPassword": "hunter2"}}`},
		} {
			id := providers + strings.ReplaceAll(r[0], "@", suffix)
			if err := env.Azure.Put(id, r[1]); err != nil {
				t.Fatal(err)
			}
			ids = append(ids, id)
		}
	}

	manifests, remarks := runImport(t, env, 0, "\ufeff\r\n"+testenv.Group+"\r\n\r\n"+ids[1]+"\r\n", "-")
	wantText(t, remarks, "/properties/administratorLoginPassword", "/tags/dsn")
	wantText(t, manifests, "9007199254740993", "detach-on-delete", "passwordAuth: Enabled")
	for _, unwanted := range []string{"hunter2", "etag", "provisioningState", "resourceGuid", "principalId", "subnets:", "routes:", "\x1b", "\u202e"} {
		if strings.Contains(manifests+remarks, unwanted) {
			t.Errorf("the output has %q", unwanted)
		}
	}

	var names []string
	for _, document := range strings.Split("\n"+manifests, "\n---\n")[1:] {
		var object v1alpha1.ARMResource
		if err := yaml.UnmarshalStrict([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		if object.Spec.Name != "rg" && object.Spec.Parent.Name == "" {
			t.Errorf("%s is not linked to its parent by name", object.Name)
		}
		if err := env.Client.Create(t.Context(), &object); err != nil {
			t.Fatal(err)
		}
		names = append(names, object.Name)
	}
	env.Start()
	adopted := map[string]bool{}
	for _, name := range names {
		adopted[env.AwaitReady(name)] = true
	}
	for _, id := range ids {
		if !adopted[id] {
			t.Errorf("%s was not imported", id)
		}
	}
	env.AwaitSyncs(ids[0], 2)
	file := filepath.Join(t.TempDir(), "imported.yaml")
	if err := os.WriteFile(file, []byte(manifests), 0o600); err != nil {
		t.Fatal(err)
	}
	inspect(t, env, 0, "plan", "-f", file)
	if counts := env.Azure.Counts(); counts.Total() != counts.Gets+counts.Lists {
		t.Errorf("Azure had %+v", counts)
	}
}

func TestImportSaysWhatItLeftOut(t *testing.T) {
	env := testenv.New(t)
	const tables = providers + "Network/routeTables/"
	for _, name := range []string{"good", "forbidden", "failed"} {
		if err := env.Azure.Put(tables+name, `{"location": "westus2", "properties": {}}`); err != nil {
			t.Fatal(err)
		}
	}
	if err := env.Azure.SetProvisioningState(tables+"failed", "Failed"); err != nil {
		t.Fatal(err)
	}
	env.Azure.Inject(armtest.Fault{ID: tables + "forbidden", Count: armtest.Forever, Status: http.StatusForbidden, Code: "AuthorizationFailed"})

	manifests, remarks := runImport(t, env, 1, "", testenv.Group, "--api-version", "Microsoft.Network/routeTables=2023-05-01")
	wantText(t, remarks, "forbidden: ", "AuthorizationFailed", "failed: it would not be adopted without a PUT: Failed")
	wantText(t, manifests, "name: good\n", `"2023-05-01"`)
	if got := strings.Count(manifests, "kind: ARMResource"); got != 2 {
		t.Errorf("got %d objects, want the group and one table:\n%s", got, manifests)
	}
	runImport(t, env, 2, "", tables+"missing")
	_, remarks = runImport(t, env, 2, fmt.Sprintln(testenv.Group)+"shop", "-")
	wantText(t, remarks, "line 2")
}
