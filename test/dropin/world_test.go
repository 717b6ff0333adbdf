// Package dropin_test holds three versions of one operator to the same behaviour, and tests the Syncer on a real API server.
package dropin_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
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

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
	"github.com/putless/putless/test/dropin/cluster"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	group         = "/subscriptions/" + armtest.Subscription + "/resourceGroups/shop"
	network       = group + "/providers/Microsoft.Network/virtualNetworks/shop"
	securityGroup = group + "/providers/Microsoft.Network/networkSecurityGroups/shop"
	account       = group + "/providers/Microsoft.Storage/storageAccounts/shop"
)

var apiServer = sync.OnceValues(func() (*rest.Config, error) {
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
	azure  *armtest.Server
	config *rest.Config
	client client.Client
	// writes counts what the operator sends to Kubernetes, apart from GETs and events.
	writes atomic.Int64
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, env: testenv.New(t)}
	scheme := runtime.NewScheme()
	cluster.AddToScheme(scheme)
	w.must(clientgoscheme.AddToScheme(scheme))
	admin, err := apiServer()
	w.must(err)
	direct, err := client.New(admin, client.Options{Scheme: scheme})
	w.must(err)
	w.azure, w.client, w.config = w.env.Azure, client.NewNamespacedClient(direct, w.env.Namespace), rest.CopyConfig(admin)
	w.config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, &w.writes} })
	return w
}

type counting struct {
	next   http.RoundTripper
	writes *atomic.Int64
}

func (c counting) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet && !strings.HasPrefix(r.URL.Path, "/apis/events.k8s.io") {
		c.writes.Add(1)
	}
	return c.next.RoundTrip(r)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) key() *fingerprint.Key {
	key, err := reconciler.LoadKey(w.Context(), w.client, w.env.Namespace)
	w.must(err)
	return key
}

// version sets a controller up.
type version func(*world, manager.Manager) error

func (w *world) start(setup version) (stop func()) {
	mgr, err := manager.New(w.config, manager.Options{
		Scheme: w.client.Scheme(), Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{w.env.Namespace: {}}},
		Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	w.must(err)
	w.must(setup(w, mgr))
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

func shop() *cluster.Cluster { return &cluster.Cluster{ObjectMeta: metav1.ObjectMeta{Name: "shop"}} }

func (w *world) create() *cluster.Cluster {
	c := shop()
	c.Spec = cluster.Spec{Subscription: armtest.Subscription, Location: "westus2", AddressSpace: "10.0.0.0/16", APIPort: "443", AccessTier: "Cool"}
	w.must(w.client.Create(w.Context(), c))
	return c
}

func (w *world) patch(patch string) *cluster.Cluster {
	c := shop()
	w.must(w.client.Patch(w.Context(), c, client.RawPatch(types.MergePatchType, []byte(patch))))
	return c
}

func (w *world) get() *cluster.Cluster {
	c := shop()
	w.must(w.client.Get(w.Context(), client.ObjectKeyFromObject(c), c))
	return c
}

func (w *world) awaitReady(want metav1.ConditionStatus) {
	w.Helper()
	w.env.Await(func() (string, bool) {
		c := w.get()
		ready := meta.FindStatusCondition(c.Status.Conditions, cluster.InfrastructureReady)
		return fmt.Sprintf("the condition should be %s in %+v", want, c.Status), ready != nil && ready.Status == want && ready.ObservedGeneration == c.Generation
	})
}

func (w *world) awaitValue(id, pointer, want string) {
	w.Helper()
	w.env.Await(func() (string, bool) {
		got := w.azure.Value(id, pointer)
		return fmt.Sprintf("%s has %q at %s, want %q", id, got, pointer, want), got == want
	})
	w.awaitReady(metav1.ConditionTrue)
}

func (w *world) awaitGone() {
	w.Helper()
	w.env.Await(func() (string, bool) {
		c := shop()
		err := w.client.Get(w.Context(), client.ObjectKeyFromObject(c), c)
		w.must(client.IgnoreNotFound(err))
		return fmt.Sprintf("the object is still there, with %+v", c.Status), err != nil
	})
}
