package example

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	accounts = testenv.Group + "/providers/Microsoft.Storage/storageAccounts/"
	tier     = "/properties/accessTier"
)

var cluster = sync.OnceValues(func() (*rest.Config, error) {
	cfg, err := clientcmd.BuildConfigFromFlags("", testenv.Kubeconfig())
	if err != nil {
		return nil, err
	}
	cfg.QPS = -1
	_, err = envtest.InstallCRDs(cfg, envtest.CRDInstallOptions{Paths: []string{"crd"}, ErrorIfPathMissing: true, MaxTime: 2 * time.Minute})
	return cfg, err
})

type world struct {
	*testing.T
	env    *testenv.Env
	config *rest.Config
	client client.Client
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, env: testenv.New(t)}
	scheme := runtime.NewScheme()
	AddToScheme(scheme)
	w.check(clientgoscheme.AddToScheme(scheme))
	var err error
	w.config, err = cluster()
	w.check(err)
	direct, err := client.New(w.config, client.Options{Scheme: scheme})
	w.check(err)
	w.client = client.NewNamespacedClient(direct, w.env.Namespace)
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// version sets up one of the two reconcilers.
type version func(*world, manager.Manager) error

func withPlain(w *world, mgr manager.Manager) error {
	return SetupPlain(mgr, armtest.Credential{}, w.env.Azure.ClientOptions(), testenv.SyncPeriod)
}

func withPutless(w *world, mgr manager.Manager) error {
	azure, key := w.connect()
	return Setup(mgr, azure, key, testenv.SyncPeriod)
}

func (w *world) connect() (*arm.Client, *fingerprint.Key) {
	azure, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: w.env.Azure.URL(), Transport: w.env.Azure.Client()})
	w.check(err)
	key, err := reconciler.LoadKey(w.Context(), w.client, w.env.Namespace)
	w.check(err)
	return azure, key
}

func (w *world) start(setup version) (stop func()) {
	mgr, err := manager.New(w.config, manager.Options{
		Scheme:     w.client.Scheme(),
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{w.env.Namespace: {}}},
		Metrics:    server.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	w.check(err)
	w.check(setup(w, mgr))
	ctx, cancel := context.WithCancel(w.Context())
	done := make(chan error, 1)
	go func() { done <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			w.Error(err)
		}
	})
	w.Cleanup(stop)
	return stop
}

func named(name string) *Account { return &Account{ObjectMeta: metav1.ObjectMeta{Name: name}} }

func (w *world) create(name string) {
	account := named(name)
	account.Spec = AccountSpec{Subscription: armtest.Subscription, ResourceGroup: "rg", Location: "westus2", AccessTier: "Cool"}
	w.check(w.client.Create(w.Context(), account))
}

func (w *world) setTier(name, value string) {
	w.check(w.client.Patch(w.Context(), named(name), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"accessTier": %q}}`, value))))
}

func (w *world) awaitReady(name string, want metav1.ConditionStatus) *Account {
	w.Helper()
	account := &Account{}
	w.env.Await(func() (string, bool) {
		w.check(w.client.Get(w.Context(), client.ObjectKey{Name: name}, account))
		ready := meta.FindStatusCondition(account.Status.Conditions, "Ready")
		return fmt.Sprintf("Ready should be %s in %+v", want, account.Status), ready != nil && ready.Status == want && ready.ObservedGeneration == account.Generation
	})
	return account
}

func (w *world) awaitTier(name, want string) {
	w.Helper()
	w.env.Await(func() (string, bool) {
		got := w.env.Azure.Value(accounts+name, tier)
		return fmt.Sprintf("the tier is %q, want %q", got, want), got == want
	})
	w.awaitReady(name, metav1.ConditionTrue)
}

func (w *world) awaitReleased(name string) {
	w.Helper()
	w.env.Await(func() (string, bool) {
		err := w.client.Get(w.Context(), client.ObjectKey{Name: name}, &Account{})
		w.check(client.IgnoreNotFound(err))
		return name + " is still there", err != nil
	})
}

// awaitGone expects the resource to go with its object.
func (w *world) awaitGone(name string) {
	w.Helper()
	w.awaitReleased(name)
	if w.env.Azure.Exists(accounts + name) {
		w.Fatalf("%s was left in Azure", name)
	}
}

func TestBothVersionsBehaveAlike(t *testing.T) {
	t.Parallel()
	behaviors := map[string]func(*world){
		"applies a change": func(w *world) {
			w.setTier("data", "Hot")
			w.awaitTier("data", "Hot")
		},
		"repairs drift": func(w *world) {
			w.env.Edit(accounts+"data", `{"properties": {"accessTier": "Hot"}}`)
			w.awaitTier("data", "Cool")
		},
		"makes again what was deleted": func(w *world) {
			w.check(w.env.Azure.Delete(accounts + "data"))
			w.awaitTier("data", "Cool")
		},
		"reports a refusal, and recovers": func(w *world) {
			relent := w.env.Azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest, Code: "Refused", Count: armtest.Forever})
			w.setTier("data", "Hot")
			w.awaitReady("data", metav1.ConditionFalse)
			relent()
			w.awaitTier("data", "Hot")
		},
		"deletes": func(w *world) {
			w.check(w.client.Delete(w.Context(), named("data")))
			w.awaitGone("data")
		},
	}
	for versionName, setup := range map[string]version{"plain": withPlain, "putless": withPutless} {
		for name, behavior := range behaviors {
			t.Run(versionName+" "+name, func(t *testing.T) {
				w := newWorld(t)
				w.start(setup)
				w.create("data")
				w.awaitTier("data", "Cool")
				behavior(w)
			})
		}
	}
}

func TestTakeover(t *testing.T) {
	const id = accounts + "kept"
	w := newWorld(t)
	stop := w.start(withPlain)
	for _, name := range []string{"kept", "dropped"} {
		w.create(name)
		w.awaitTier(name, "Cool")
	}
	w.env.Await(func() (string, bool) {
		return "the plain version should PUT at rest", w.env.Azure.CountsFor(id).Puts > 2
	})
	stop()
	// Only the old Ready condition says that this one has something to delete.
	w.check(w.client.Delete(t.Context(), named("dropped")))
	created := w.env.Azure.Value(id, "/properties/creationTime")

	w.start(withPutless)
	w.awaitGone("dropped")
	w.env.AwaitSyncs(id, 4)
	before := w.env.Azure.CountsFor(id)
	w.env.AwaitSyncs(id, 4)
	if rest := w.env.Azure.CountsFor(id).Since(before); rest.Total() != rest.Gets || w.env.Azure.Value(id, "/properties/creationTime") != created {
		t.Errorf("the account should be the same one, and cost only GETs at rest: %+v", rest)
	}
	if account := w.awaitReady("kept", metav1.ConditionTrue); len(account.Finalizers) != 1 || account.Finalizers[0] != finalizer {
		t.Errorf("the finalizers are %q", account.Finalizers)
	}
	w.check(w.client.Delete(t.Context(), named("kept")))
	w.awaitGone("kept")
}

// neverReady leaves objects that have the old finalizer, whose accounts exist, and whose every PUT was refused.
func (w *world) neverReady(names ...string) {
	// An Azure of its own, since a PUT that is on its way when the operator stops could outlast the fault.
	refusing := armtest.Start(w.T, armtest.Options{})
	refusing.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest, Code: "Refused", Count: armtest.Forever})
	stop := w.start(func(_ *world, mgr manager.Manager) error {
		return SetupPlain(mgr, armtest.Credential{}, refusing.ClientOptions(), testenv.SyncPeriod)
	})
	for _, name := range names {
		w.check(w.env.Azure.Put(accounts+name, `{"location": "westus2", "kind": "StorageV2", "sku": {"name": "Standard_LRS"}, "properties": {"accessTier": "Hot"}}`))
		w.create(name)
		if account := w.awaitReady(name, metav1.ConditionFalse); len(account.Finalizers) == 0 {
			w.Fatalf("%s should have the old finalizer", name)
		}
	}
	stop()
}

func TestObjectThatWasNeverReadyTakesNothingOver(t *testing.T) {
	w := newWorld(t)
	w.neverReady("kept", "dropped")
	w.check(w.client.Delete(t.Context(), named("dropped")))

	w.start(withPutless)
	w.awaitReleased("dropped")
	w.env.Await(func() (string, bool) {
		stalled := meta.FindStatusCondition(w.awaitReady("kept", metav1.ConditionFalse).Status.Conditions, "Stalled")
		return fmt.Sprintf("kept should stall as AlreadyExists, and has %+v", stalled), stalled != nil && stalled.Reason == "AlreadyExists"
	})
	w.check(w.client.Delete(t.Context(), named("kept")))
	w.awaitReleased("kept")
	for _, name := range []string{"kept", "dropped"} {
		w.env.AwaitEvent(name, "NotDeleted")
		if got := w.env.Azure.Value(accounts+name, tier); got != "Hot" {
			t.Errorf("%s has the tier %q, want it as it was", name, got)
		}
	}
	if deletes := w.env.Azure.Counts().Deletes; deletes > 0 {
		t.Errorf("Azure had %d DELETEs", deletes)
	}
}

// vouching knows from elsewhere that all accounts but one are the old reconciler's.
type vouching struct{ adapter }

func (vouching) Vouch(a *Account) bool { return a.Name != "theirs" }

func TestAdapterVouchesForObjectsThatWereNeverReady(t *testing.T) {
	w := newWorld(t)
	w.neverReady("kept", "dropped", "theirs")
	w.check(w.client.Delete(t.Context(), named("dropped")))
	w.check(w.client.Delete(t.Context(), named("theirs")))

	w.start(func(w *world, mgr manager.Manager) error {
		azure, key := w.connect()
		return reconciler.Setup(mgr, &Account{}, vouching{}, reconciler.Options{Client: azure, Key: key, SyncPeriod: testenv.SyncPeriod, Finalizer: finalizer})
	})
	w.awaitGone("dropped")
	w.awaitTier("kept", "Cool")
	w.awaitReleased("theirs")
	if !w.env.Azure.Exists(accounts + "theirs") {
		t.Error("the account that nobody vouched for was deleted")
	}
}
