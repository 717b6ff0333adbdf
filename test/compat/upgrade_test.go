package compat_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/testenv"
)

// edits change one declared value of each recorded resource.
var edits = strings.NewReplacer(`"team": "shop"`, `"team": "other"`, `"10.20.1.0/24"`, `"10.20.2.0/24"`)

func TestUpgradeCostsNoPutAndStillCatchesAnEdit(t *testing.T) {
	eachRelease(t, "stored.json", recordStored, func(t *testing.T, file string) {
		t.Run("operator", func(t *testing.T) { upgradeOperator(t, readStored(t, file)) })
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

func upgradeOperator(t *testing.T, all *stored) {
	env := testenv.New(t)
	azure := startRecordedAzure(t, all)
	kubernetes, err := clientcmd.BuildConfigFromFlags("", restore(t, env, all))
	must(t, err)
	kubernetes.QPS = -1
	env.Config.Kubernetes, env.Config.RulesDir = kubernetes, rulesDir(t, all.RuleFile)
	env.Config.ARM.Endpoint, env.Config.ARM.Transport = azure.URL, azure.Client()
	env.Start()

	ids := map[string]string{}
	for _, old := range all.Objects {
		if old.GetKind() == "ARMResource" {
			ids[old.GetName()] = env.Get(old.GetName()).Status.ID
		}
	}
	if len(ids) == 0 {
		t.Fatal("the release stored no ARMResource")
	}
	for name, id := range ids {
		env.Await(func() (string, bool) {
			if azure.count(http.MethodPut, id) > 0 {
				t.Fatalf("the upgrade cost %s a PUT: %+v", name, env.Get(name).Status)
			}
			return name + " was not synced three times", azure.count(http.MethodGet, id) > 3
		})
		if conditions := env.Get(name).Status.Conditions; !meta.IsStatusConditionTrue(conditions, "Ready") {
			t.Errorf("%s is not Ready: %+v", name, conditions)
		}
	}
	if saved := env.Counter("putless_puts_saved_total"); saved < 3*len(ids) {
		t.Errorf("%d syncs found nothing changed, want at least %d", saved, 3*len(ids))
	}

	azure.edit()
	for name, id := range ids {
		env.Await(func() (string, bool) {
			status := env.Get(name).Status
			// Only a snapshot that opens can say which path changed.
			named := status.LastDrift != nil && len(status.LastDrift.Paths) == 1
			return fmt.Sprintf("the edit of %s was not named and repaired: %+v", name, status), named && azure.count(http.MethodPut, id) > 0
		})
	}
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

// recordedAzure answers every request with a recorded body, so that a change to the emulator does not look like drift.
type recordedAzure struct {
	*httptest.Server
	mu       sync.Mutex
	edited   bool
	requests map[string]int
}

func startRecordedAzure(t *testing.T, all *stored) *recordedAzure {
	a := &recordedAzure{requests: map[string]int{}}
	a.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		id := strings.ToLower(r.URL.Path)
		a.requests[r.Method+id]++
		body := string(all.Bodies[id])
		if a.edited {
			body = edits.Replace(body)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(a.Close)
	return a
}

func (a *recordedAzure) edit() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.edited = true
}

func (a *recordedAzure) count(method, id string) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requests[method+strings.ToLower(id)]
}
