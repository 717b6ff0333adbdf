package install_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	tenantID = "11111111-1111-1111-1111-111111111111"
	clientID = "22222222-2222-2222-2222-222222222222"
)

// azure is ARM's emulator, and an Entra ID that has a federated credential for one service account.
type azure struct {
	*armtest.Server
	exchanges atomic.Int32
}

// connectAzure writes the Secret putless-settings, with these further NAME=VALUE pairs.
func (c *cluster) connectAzure(namespace, account string, variables ...string) *azure {
	c.t.Helper()
	a := &azure{Server: armtest.Start(c.t, armtest.Options{OperationTime: -1})}
	must(c.t, a.Put(testenv.Group, `{"location": "westus2"}`))
	entra := httptest.NewTLSServer(c.entra(accountUser(namespace, account), &a.exchanges))
	c.t.Cleanup(entra.Close)

	roots := filepath.Join(c.t.TempDir(), "roots.pem")
	emulator, err := a.Environment(roots)
	must(c.t, err)
	text, err := os.ReadFile(roots)
	must(c.t, err)
	must(c.t, os.WriteFile(roots, append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: entra.Certificate().Raw})...), 0o600))

	settings := map[string]string{"AZURE_AUTHORITY_HOST": entra.URL, "AZURE_SYNC_PERIOD": "500ms"}
	for _, variable := range append(emulator, variables...) {
		name, value, _ := strings.Cut(variable, "=")
		settings[name] = value
	}
	// The whole default chain runs, as in a cluster. Should it get as far as managed identity, that is the emulator's.
	delete(settings, "AZURE_TOKEN_CREDENTIALS")
	must(c.t, c.admin.Create(c.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "putless-settings"},
		StringData: settings,
	}))
	return a
}

func (c *cluster) entra(subject string, exchanges *atomic.Int32) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /"+tenantID+"/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": "%[1]s/v2.0", "authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token"}`, "https://"+r.Host+"/"+tenantID)
	})
	mux.HandleFunc("POST /"+tenantID+"/token", func(w http.ResponseWriter, r *http.Request) {
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{
			Token: r.FormValue("client_assertion"), Audiences: []string{"api://AzureADTokenExchange"},
		}}
		if err := c.admin.Create(r.Context(), review); err != nil || review.Status.User.Username != subject || r.FormValue("client_id") != clientID {
			http.Error(w, fmt.Sprintf("no federated credential matches: %v %+v", err, review.Status), http.StatusBadRequest)
			return
		}
		exchanges.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, armtest.Credential{}.Token())
	})
	return mux
}

// addAccount declares a storage account in testenv.Group, and returns the ID that it will have.
func (c *cluster) addAccount(namespace, name, labels string) (id string) {
	c.t.Helper()
	c.apply(fmt.Sprintf(`
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {namespace: %[1]s, name: %[2]s, labels: {%[3]s}}
spec:
  type: Microsoft.Storage/storageAccounts
  apiVersion: "2023-05-01"
  parent: {id: %[4]s}
  body: {location: westus2, kind: StorageV2, sku: {name: Standard_LRS}}
  valuesFrom: [{path: /tags/team, secretKeyRef: {name: %[2]s-input, key: team}}]
  exports:
  - {secretName: %[2]s, key: key, path: /keys/0/value, action: listKeys}
  - {configMapName: %[2]s, key: id, path: /id}
---
apiVersion: v1
kind: Secret
metadata: {namespace: %[1]s, name: %[2]s-input}
stringData: {team: shop}
`, namespace, name, labels, testenv.Group))
	return testenv.Group + "/providers/Microsoft.Storage/storageAccounts/" + name
}

func (c *cluster) awaitCondition(namespace, name, condition string) *v1alpha1.ARMResource {
	c.t.Helper()
	object := &v1alpha1.ARMResource{}
	eventually(c.t, name+" is "+condition, func() bool {
		return c.get(namespace, name, object) == nil && meta.IsStatusConditionTrue(object.Status.Conditions, condition)
	})
	return object
}

func (c *cluster) awaitSyncs(a *azure, id string) {
	c.t.Helper()
	before := a.CountsFor(id)
	eventually(c.t, id+" has had more syncs", func() bool { return a.CountsFor(id).Since(before).Gets >= 3 })
}
