//go:build controllers

// Package teardown_test deletes namespaces and CRDs. Each test has a control plane of its own, with the real
// kube-controller-manager and the shipped admission policy. `make test-teardown` runs them.
package teardown_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/testenv"
)

const exportingAccount = `
parent: {id: ` + testenv.Group + `}
type: Microsoft.DocumentDB/databaseAccounts
apiVersion: "2024-11-15"
body: {location: westus2}
exports: [{secretName: %s, key: primary, action: listKeys, path: /primaryMasterKey}]
`

// addAccount makes an account that exports a Secret of the same name, and returns its ARM ID.
func addAccount(env *testenv.Env, name string, annotations ...string) string {
	env.Create(name, fmt.Sprintf(exportingAccount, name), annotations...)
	return env.AwaitReady(name)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDeletedObjectTakesItsExportedSecret(t *testing.T) {
	env := testenv.NewWithControllers(t)
	env.Start()
	addAccount(env, "orders")
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "orders"}}
	must(t, env.Client.Get(t.Context(), client.ObjectKeyFromObject(secret), secret))

	env.Delete("orders")
	env.AwaitGone(secret)
	if writes := env.Writes(); slices.ContainsFunc(writes, func(write string) bool { return strings.HasPrefix(write, "DELETE ") }) {
		t.Errorf("the operator deleted the Secret, and not the garbage collector: %q", writes)
	}
}

func TestDeletedNamespaceTakesItsResources(t *testing.T) {
	env := testenv.NewWithControllers(t)
	env.Start()
	ids := []string{addAccount(env, "orders"), addAccount(env, "stock")}

	must(t, env.Client.Delete(t.Context(), env.NamespaceObject()))
	env.AwaitGone(env.NamespaceObject())
	for _, id := range ids {
		if env.Azure.Exists(id) {
			t.Errorf("Azure still has %s", id)
		}
	}
}

// The policy cannot see what a Namespace holds, so it refuses only when the namespace controller comes to the object.
func TestProtectedObjectHoldsItsDeletedNamespace(t *testing.T) {
	env := testenv.NewWithControllers(t)
	env.Start()
	id := addAccount(env, "orders", `putless.dev/protect: "true"`)

	namespace := env.NamespaceObject()
	must(t, env.Client.Delete(t.Context(), namespace))
	env.Await(func() (string, bool) {
		must(t, env.Client.Get(t.Context(), client.ObjectKeyFromObject(namespace), namespace))
		conditions := fmt.Sprint(namespace.Status.Conditions)
		return "the Namespace does not name the way out: " + conditions, strings.Contains(conditions, "annotate armresource orders putless.dev/protect-")
	})
	if env.Get("orders").DeletionTimestamp != nil || !env.Azure.Exists(id) {
		t.Fatal("the protected object or its resource was deleted")
	}

	env.Patch("orders", `metadata: {annotations: {putless.dev/protect: null}}`)
	env.AwaitGone(namespace)
	if env.Azure.Exists(id) {
		t.Errorf("Azure still has %s", id)
	}
}
