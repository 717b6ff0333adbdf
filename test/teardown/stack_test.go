//go:build controllers

package teardown_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

// stack is a group, an account, the blob service that comes with it, and a container. Each is the parent of the next.
var stack = []struct{ name, spec string }{
	{"group", `{type: Microsoft.Resources/resourceGroups, apiVersion: "2021-04-01", body: {location: westus2}}`},
	{"account", `{type: Microsoft.Storage/storageAccounts, apiVersion: "2023-05-01", parent: {name: group}, body: {location: westus2, kind: StorageV2, sku: {name: Standard_LRS}}}`},
	{"default", `{type: Microsoft.Storage/storageAccounts/blobServices, apiVersion: "2023-05-01", parent: {name: account}, body: {properties: {isVersioningEnabled: true}}}`},
	{"container", `{type: Microsoft.Storage/storageAccounts/blobServices/containers, apiVersion: "2023-05-01", parent: {name: default}, body: {properties: {publicAccess: None}}}`},
}

// addStack returns the ARM IDs, in the order of the stack.
func addStack(env *testenv.Env) (ids []string) {
	for _, object := range stack {
		env.Create(object.name, object.spec)
	}
	for _, object := range stack {
		ids = append(ids, env.AwaitReady(object.name))
	}
	return ids
}

func wantInAzure(t *testing.T, env *testenv.Env, want bool, ids ...string) {
	t.Helper()
	for _, id := range ids {
		if got := env.Azure.Exists(id); got != want {
			t.Errorf("Azure has %s: %t, want %t", id, got, want)
		}
	}
}

func awaitStalled(env *testenv.Env, name, reason string, texts ...string) {
	env.Await(func() (string, bool) {
		stalled := meta.FindStatusCondition(env.AwaitCondition(name, "Stalled", texts...).Status.Conditions, "Stalled")
		return fmt.Sprintf("%s should be stalled as %s, and has %+v", name, reason, stalled), stalled.Reason == reason
	})
}

// awaitEvent looks in any namespace, for an event as in "Warning NotDeleted" that names the resource.
func awaitEvent(t *testing.T, env *testenv.Env, namespace, want, id string) {
	t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", env.Kubeconfig())
	must(t, err)
	config.QPS = -1
	events := kubernetes.NewForConfigOrDie(config).EventsV1().Events(namespace)
	env.Await(func() (string, bool) {
		list, err := events.List(t.Context(), metav1.ListOptions{})
		must(t, err)
		return fmt.Sprintf("the namespace %s has no event %s for %s", namespace, want, id), slices.ContainsFunc(list.Items, func(e eventsv1.Event) bool {
			return e.Type+" "+e.Reason == want && strings.Contains(e.Note, id+" ")
		})
	})
}

func TestDeletedCRDLeavesEveryResource(t *testing.T) {
	env := testenv.NewWithControllers(t)
	env.Start()
	ids := append(addStack(env), addAccount(env, "protected", `putless.dev/protect: "true"`), addAccount(env, "paused"), addAccount(env, "misspelt"))
	env.Patch("paused", `metadata: {annotations: {putless.dev/paused: "true"}}`)
	env.Patch("misspelt", `metadata: {annotations: {putless.dev/reconcile-policy: detach}}`)
	env.Patch("group", `metadata: {annotations: {putless.dev/delete-contents: "true"}}`)

	must(t, env.Client.Delete(t.Context(), testenv.CRD()))
	env.AwaitGone(testenv.CRD())
	if deletes := env.Azure.Counts().Deletes; deletes > 0 {
		t.Errorf("Azure had %d DELETEs", deletes)
	}
	for _, id := range ids {
		awaitEvent(t, env, env.Namespace, "Warning NotDeleted", id)
	}
}

func TestStackThatIsAllOursGoesWithOneDelete(t *testing.T) {
	env := testenv.NewWithControllers(t)
	env.Azure.SetGroupListLag(armtest.GroupListLag{Deletions: time.Hour})
	env.Start()
	inOrder := func(names ...string) func() {
		return func() {
			for _, name := range names {
				env.Delete(name)
			}
		}
	}
	for _, remove := range []func(){
		inOrder("group", "account", "default", "container"),
		inOrder("container", "default", "account", "group"),
		inOrder("account", "container", "group", "default"),
		func() { must(t, env.Client.DeleteAllOf(t.Context(), &v1alpha1.ARMResource{})) },
		func() { must(t, env.Client.Delete(t.Context(), env.NamespaceObject())) },
	} {
		ids := addStack(env)
		remove()
		env.AwaitEmpty()
		wantInAzure(t, env, false, ids...)
	}
	env.AwaitGone(env.NamespaceObject())
}

func TestStrangersResourceHoldsTheGroupAndItsNamespace(t *testing.T) {
	env := testenv.NewWithControllers(t)
	env.Start()
	ids := addStack(env)
	stranger := ids[0] + "/providers/Microsoft.DocumentDB/databaseAccounts/ledger"
	must(t, env.Azure.Put(stranger, `{"location": "westus2"}`))

	must(t, env.Client.Delete(t.Context(), env.NamespaceObject()))
	awaitStalled(env, "group", "NotEmpty", stranger, "detach-on-delete")

	// The namespace takes no more events, so the one for the group that stays is about the Namespace.
	env.Patch("group", `metadata: {annotations: {putless.dev/reconcile-policy: detach-on-delete}}`)
	env.AwaitGone(env.NamespaceObject())
	wantInAzure(t, env, true, ids[0], stranger)
	wantInAzure(t, env, false, ids[1:]...)
	awaitEvent(t, env, "default", "Normal Detached", ids[0])
}

func TestResourceThatOutlivesItsNamespaceGetsAWarningAndIsCounted(t *testing.T) {
	const (
		account    = testenv.Group + "/providers/Microsoft.Storage/storageAccounts/theirs"
		id         = account + "/blobServices/default"
		leftMetric = "putless_resources_left_total"
	)
	env := testenv.NewWithControllers(t)
	must(t, env.Azure.Put(account, `{"location": "westus2", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}}`))
	env.Start()
	env.Create("default", strings.Replace(stack[2].spec, "name: account", "id: "+account, 1))
	env.AwaitReady("default")

	must(t, env.Client.Delete(t.Context(), env.NamespaceObject()))
	env.AwaitGone(env.NamespaceObject())
	awaitEvent(t, env, "default", "Warning NotDeleted", id)
	if left := env.Counter(leftMetric); left != 1 {
		t.Errorf("%s is %d, want 1", leftMetric, left)
	}
}

func TestNamespaceThatTakesItsCredentialAlongStallsAndNamesTheWayOut(t *testing.T) {
	const clientID = "aaaaaaaa-0000-0000-0000-000000000001"
	env := testenv.NewWithControllers(t)
	env.StartEntra().Register(clientID, testenv.App{Secret: "secret"})
	env.SetSecretData("aso-credential", map[string]string{
		"AZURE_SUBSCRIPTION_ID": armtest.Subscription, "AZURE_TENANT_ID": "22222222-2222-2222-2222-222222222222",
		"AZURE_CLIENT_ID": clientID, "AZURE_CLIENT_SECRET": "secret",
	})
	env.Start()
	orders, stock := addAccount(env, "orders"), addAccount(env, "stock")

	// The operator is away, so that the Secret is sure to go first.
	env.Stop()
	must(t, env.Client.Delete(t.Context(), env.NamespaceObject()))
	env.AwaitGone(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "aso-credential"}})
	env.Start()
	for _, name := range []string{"orders", "stock"} {
		awaitStalled(env, name, "NoCredential", "putless.dev/credential", "detach-on-delete")
	}
	wantInAzure(t, env, true, orders, stock)

	env.Patch("orders", `metadata: {annotations: {putless.dev/credential: operator}}`)
	env.Patch("stock", `metadata: {annotations: {putless.dev/reconcile-policy: detach-on-delete}}`)
	env.AwaitGone(env.NamespaceObject())
	wantInAzure(t, env, false, orders)
	wantInAzure(t, env, true, stock)
}
