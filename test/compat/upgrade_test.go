package compat_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/testenv"
)

var (
	// edits change one declared value of each recorded resource.
	edits      = strings.NewReplacer(`"team": "shop"`, `"team": "other"`, `"10.20.1.0/24"`, `"10.20.2.0/24"`)
	editedPath = regexp.MustCompile(`(?i)/(team|addressPrefix)$`)
)

func TestUpgradeCostsNoPutAndStillRepairsAndDeletes(t *testing.T) {
	eachRelease(t, "stored.json", recordStored, func(t *testing.T, file string) {
		t.Run("operator", func(t *testing.T) { upgradeOperator(t, readStored(t, file), func(*testenv.Env) {}) })
		t.Run("operator, with the namespace named late", func(t *testing.T) { upgradeOperator(t, readStored(t, file), runRefused(t)) })
		t.Run("deleted after a sync", func(t *testing.T) { deleteAfterUpgrade(t, readStored(t, file), true) })
		t.Run("deleted before a sync", func(t *testing.T) { deleteAfterUpgrade(t, readStored(t, file), false) })
		t.Run("proxy", func(t *testing.T) { upgradeProxy(t, readStored(t, file)) })
	})
}

func readStored(t *testing.T, file string) (all *stored) {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	must(t, json.Unmarshal(text, &all))
	return all
}

// restoredOperator returns an operator that has the release's objects before it, and waits for Start.
func restoredOperator(t *testing.T, all *stored) (*testenv.Env, *recordedAzure) {
	t.Helper()
	env := testenv.New(t)
	azure := startRecordedAzure(t, all)
	kubernetes, err := clientcmd.BuildConfigFromFlags("", restore(t, env, all))
	must(t, err)
	kubernetes.QPS = -1
	env.Config.Kubernetes, env.Config.RulesDir = kubernetes, rulesDir(t, all.RuleFile)
	env.Config.ARM.Endpoint, env.Config.ARM.Transport = azure.URL, azure.Client()
	return env, azure
}

// ownershipOf returns the reason for which the condition Owned of a stored object is to be true, or "".
func ownershipOf(old *v1alpha1.ARMResource) string {
	ready := meta.FindStatusCondition(old.Status.Conditions, "Ready")
	switch {
	case ready.Status != metav1.ConditionTrue || ready.Reason == "Watching":
		return ""
	case old.Spec.Type == patchOnly:
		return "Configured"
	case old.Annotations["putless.dev/adopt"] != "":
		return "Adopted"
	}
	return "Created"
}

// runRefused returns the first run of an administrator who has missed --own-credential-namespaces. It replaces the condition Ready,
// which is all that a release's object has to show that it owns its resource.
func runRefused(t *testing.T) func(*testenv.Env) {
	return func(env *testenv.Env) {
		named := env.Config.OwnCredentialNamespaces
		env.Config.OwnCredentialNamespaces = nil
		env.Start()
		var objects v1alpha1.ARMResourceList
		must(t, env.Client.List(t.Context(), &objects))
		for _, obj := range objects.Items {
			env.AwaitCondition(obj.Name, "Stalled", "--own-credential-namespaces")
		}
		env.Stop()
		env.Config.OwnCredentialNamespaces = named
	}
}

func upgradeOperator(t *testing.T, all *stored, first func(*testenv.Env)) {
	env, azure := restoredOperator(t, all)
	first(env)
	env.Start()

	managed, others := map[string]string{}, map[string]string{}
	for _, old := range storedResources(t, all) {
		ready := meta.FindStatusCondition(old.Status.Conditions, "Ready")
		if ownershipOf(&old) != "" {
			managed[old.Name] = old.Status.ID
		} else {
			others[old.Name] = old.Status.ID
		}
		env.Await(func() (string, bool) {
			if azure.writes(old.Status.ID) > 0 {
				t.Fatalf("the upgrade cost %s a write: %+v", old.Name, env.Get(old.Name).Status)
			}
			return old.Name + " was not synced three times", azure.count(http.MethodGet, old.Status.ID) > 3
		})
		now := env.Get(old.Name)
		if c := meta.FindStatusCondition(now.Status.Conditions, "Ready"); c == nil || c.Status != ready.Status || c.Reason != ready.Reason {
			t.Errorf("%s had the condition %+v, and now has %+v", old.Name, ready, c)
		}
		var owns string
		if c := meta.FindStatusCondition(now.Status.Conditions, "Owned"); c != nil && c.Status == metav1.ConditionTrue {
			owns = c.Reason
		}
		if want := ownershipOf(&old); owns != want {
			t.Errorf("%s owns its resource as %q, want %q", old.Name, owns, want)
		}
		if !slices.Equal(now.Status.Learned, old.Status.Learned) {
			t.Errorf("%s had learned %q, and now has %q", old.Name, old.Status.Learned, now.Status.Learned)
		}
	}
	if len(managed) == 0 {
		t.Fatal("the release stored no managed ARMResource")
	}
	if saved := env.Counter("putless_puts_saved_total"); saved < 3*len(managed) {
		t.Errorf("%d syncs found nothing changed, want at least %d", saved, 3*len(managed))
	}

	azure.edit()
	for name, id := range managed {
		env.Await(func() (string, bool) {
			status := env.Get(name).Status
			// Only a snapshot that opens can say which path changed.
			named := status.LastDrift != nil && len(status.LastDrift.Paths) == 1 && editedPath.MatchString(status.LastDrift.Paths[0])
			return fmt.Sprintf("the edit of %s was not named and repaired: %+v", name, status), named && azure.writes(id) > 0
		})
	}
	for name, id := range others {
		before := azure.count(http.MethodGet, id)
		env.Await(func() (string, bool) {
			return name + " was not synced after the edit", azure.count(http.MethodGet, id) > before+2
		})
		if put := env.Get(name).Status.LastPut; put != nil {
			t.Errorf("%s does not manage its resource, and sent a PUT: %+v", name, put)
		}
	}
}

func storedResources(t *testing.T, all *stored) (resources []v1alpha1.ARMResource) {
	t.Helper()
	for _, object := range all.Objects {
		if object.GetKind() == "ARMResource" {
			var resource v1alpha1.ARMResource
			must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &resource))
			resources = append(resources, resource)
		}
	}
	return resources
}

func upgradeProxy(t *testing.T, all *stored) {
	env := testenv.New(t)
	azure := startRecordedAzure(t, all)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: azure.Certificate().Raw}), 0o600))
	send := startProxy(t, azure.URL, []string{"KUBECONFIG=" + restore(t, env, all), "POD_NAMESPACE=" + env.Namespace, "SSL_CERT_FILE=" + authority})

	if reply := send(http.MethodPut, routesBody); azure.count(http.MethodPut, proxiedID) > 0 || !strings.Contains(string(reply), proxiedID) {
		t.Fatalf("the proxy did not answer the PUT itself with the resource: %s", reply)
	}
	azure.edit()
	if reply := send(http.MethodPut, routesBody); azure.count(http.MethodPut, proxiedID) != 1 {
		t.Errorf("the proxy did not forward the PUT after an edit: %s", reply)
	}
}
