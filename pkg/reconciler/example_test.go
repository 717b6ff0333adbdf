package reconciler_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
)

const groups = "/subscriptions/" + armtest.Subscription + "/resourceGroups/"

func ExampleSyncer() {
	ctx, emulator := context.Background(), armtest.New(armtest.Options{})
	owner := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "shop", UID: "1"}}
	mgr := managerOn(fake.NewFakeClient(owner))

	// At start. For Azure itself, take the credential and the options that your SDK clients have.
	azure := must(arm.FromSDK(armtest.Credential{}, emulator.ClientOptions()))
	key := must(reconciler.LoadKey(ctx, mgr.GetClient(), "operators"))
	syncer := must(reconciler.NewSyncer(mgr, reconciler.Options{Client: azure, Key: key, IgnoreNamespaces: true}))

	// In Reconcile.
	group := reconciler.Resource{ID: groups + "shop", APIVersion: "2021-04-01", Model: armresources.ResourceGroup{Location: new("westeurope")}}
	reconcile := func() {
		outcome := must(syncer.Ensure(ctx, owner, group))
		group.Ownership = outcome.Ownership // An operator keeps this in its status.
		if outcome.Put != nil {
			fmt.Println(outcome.Reason, "after a PUT for the reason", outcome.Put.Reason, outcome.Put.Paths)
		} else {
			fmt.Println(outcome.Reason)
		}
	}

	reconcile()
	reconcile()
	if err := emulator.Edit(group.ID, `{"tags": {"owner": "someone"}}`); err != nil {
		log.Fatal(err)
	}
	reconcile()
	// Output:
	// Synced after a PUT for the reason NotFound []
	// Synced
	// Synced after a PUT for the reason Drift [/tags/owner]
}

// groupPerService gives each Service a resource group of its name.
type groupPerService struct{ deleted int }

func (groupPerService) Locate(_ context.Context, s *corev1.Service) (reconciler.Address, error) {
	id, err := arm.ParseID(groups + s.Name)
	return reconciler.Address{ID: id, APIVersion: "2021-04-01"}, err
}

func (groupPerService) Desire(context.Context, *corev1.Service) (reconciler.Desired, error) {
	body, err := json.Marshal(armresources.ResourceGroup{Location: new("westeurope")})
	return reconciler.Desired{Body: body}, err
}

func (groupPerService) Conditions(s *corev1.Service) *[]metav1.Condition { return &s.Status.Conditions }

// Forget makes the adapter a Forgetter, but only as a pointer.
func (g *groupPerService) Forget(client.ObjectKey) { g.deleted++ }

// The controller runs once the manager is started. For a whole operator, see test/example in the repository.
func ExampleSetup() {
	mgr := managerOn(fake.NewFakeClient())
	opts := reconciler.Options{
		Client: must(arm.FromSDK(armtest.Credential{}, armtest.New(armtest.Options{}).ClientOptions())),
		Key:    must(reconciler.LoadKey(context.Background(), mgr.GetClient(), "operators")),
	}
	fmt.Println(reconciler.Setup(mgr, &corev1.Service{}, groupPerService{}, opts))
	fmt.Println(reconciler.Setup(mgr, &corev1.Service{}, &groupPerService{}, opts))
	// Output:
	// reconciler: only a pointer to reconciler_test.groupPerService implements Forgetter, so that method would never be called: pass the adapter as a pointer
	// <nil>
}

func ExampleLoadKey() {
	cluster := fake.NewFakeClient() // In an operator: client.New(mgr.GetConfig(), client.Options{}), which has no cache.
	first := must(reconciler.LoadKey(context.Background(), cluster, "operators"))
	afterRestart := must(reconciler.LoadKey(context.Background(), cluster, "operators"))
	fmt.Println("same key:", first.Digest("example") == afterRestart.Digest("example"))
	// Output: same key: true
}

// managerOn stands in for an operator's manager. It has no API server, and is never started.
func managerOn(cluster client.Client) manager.Manager {
	return must(manager.New(&rest.Config{Host: "127.0.0.1:1"}, manager.Options{
		NewClient: func(*rest.Config, client.Options) (client.Client, error) { return cluster, nil },
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) {
			return testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme), nil
		},
		Controller: config.Controller{SkipNameValidation: new(true)},
	}))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
