package simulation

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// stubManager hands a controller the models of a process, and keeps it. A method that it lacks panics.
//
// The controller's own watches and predicates fill the queue. Its workers never start: the world takes their place,
// so that a history always runs in the same order.
type stubManager struct {
	manager.Manager
	process *process
	cache   stubCache
	// controllers are in the order of their setup.
	controllers []warmController
}

// warmController starts its watches, and no workers, on Warmup.
type warmController interface {
	reconcile.Reconciler
	Warmup(ctx context.Context) error
}

func newManager(p *process) *stubManager {
	return &stubManager{process: p, cache: stubCache{reader: p.kube.cache, handlers: map[string][]toolscache.ResourceEventHandler{}}}
}

func (m *stubManager) Add(runnable manager.Runnable) error {
	if controller, ok := runnable.(warmController); ok {
		m.controllers = append(m.controllers, controller)
	} else {
		// The watchdog would wake every few seconds, and cannot see a simulated freeze. The client models the fence in its place.
		context.AfterFunc(m.process.ctx, func() { _ = runnable.Start(m.process.ctx) })
	}
	return nil
}

func (m *stubManager) GetControllerOptions() config.Controller {
	return config.Controller{SkipNameValidation: new(true), RecoverPanic: new(false), EnableWarmup: new(true)}
}

func (m *stubManager) GetScheme() *runtime.Scheme           { return scheme }
func (m *stubManager) GetConfig() *rest.Config              { return nil }
func (m *stubManager) GetLogger() logr.Logger               { return logr.Discard() }
func (m *stubManager) GetClient() client.Client             { return m.process.kube }
func (m *stubManager) GetCache() cache.Cache                { return &m.cache }
func (m *stubManager) GetFieldIndexer() client.FieldIndexer { return &m.cache }

func (m *stubManager) GetAPIReader() client.Reader {
	return reader{world: m.process.world, contents: &m.process.world.cluster.contents}
}

func (m *stubManager) GetEventRecorder(string) events.EventRecorder {
	return stubRecorder{world: m.process.world}
}

// GetHTTPClient serves discovery, which is all that the reconciler asks of it.
func (m *stubManager) GetHTTPClient() *http.Client {
	return &http.Client{Transport: discovery{&m.process.world.cluster}}
}

type discovery struct{ cluster *cluster }

func (d discovery) RoundTrip(request *http.Request) (*http.Response, error) {
	verb := map[bool]string{false: "create", true: "delete"}
	served := fmt.Sprintf(`{"kind": "APIResourceList", "apiVersion": "v1", "resources": [
		{"name": "widgets", "kind": "Widget", "verbs": [%q]}, {"name": "gadgets", "kind": "Gadget", "verbs": [%q]}]}`,
		verb[d.cluster.kindDeleted("Widget")], verb[d.cluster.kindDeleted("Gadget")])
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(served)), Request: request,
	}, nil
}

type stubCache struct {
	cache.Informers
	reader
	mu sync.Mutex
	// handlers are those of the watches on each kind.
	handlers map[string][]toolscache.ResourceEventHandler
}

func (c *stubCache) WaitForCacheSync(context.Context) bool { return true }

func (c *stubCache) IndexField(_ context.Context, kind client.Object, _ string, index client.IndexerFunc) error {
	known := map[*Widget][]string{} // Stored objects never change.
	c.indexes[kindOf(kind)] = func(o *Widget) []string {
		if _, ok := known[o]; !ok {
			known[o] = index(o.typed())
		}
		return known[o]
	}
	return nil
}

func (c *stubCache) GetInformer(_ context.Context, kind client.Object, _ ...cache.InformerGetOption) (cache.Informer, error) {
	return stubInformer{cache: c, kind: kindOf(kind)}, nil
}

type stubInformer struct {
	cache.Informer
	cache *stubCache
	kind  string
}

func (i stubInformer) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, _ toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	i.cache.mu.Lock()
	defer i.cache.mu.Unlock()
	i.cache.handlers[i.kind] = append(i.cache.handlers[i.kind], handler)
	return syncedHandler{}, nil
}

type syncedHandler struct {
	toolscache.ResourceEventHandlerRegistration
}

func (syncedHandler) HasSynced() bool { return true }

type stubQueue struct {
	workqueue.TypedRateLimitingInterface[reconcile.Request]
	process *process
}

func (q stubQueue) Add(request reconcile.Request) { q.AddAfter(request, 0) }
func (q stubQueue) ShutDown()                     {}

func (q stubQueue) AddAfter(request reconcile.Request, wait time.Duration) {
	q.process.enqueue(request.NamespacedName, wait)
}

type stubRecorder struct {
	events.EventRecorder
	world *world
}

func (r stubRecorder) Eventf(regarding, _ runtime.Object, eventType, reason, _, _ string, args ...any) {
	r.world.logf("%s event on %s: %s %v", eventType, regarding, reason, args)
	r.world.referee.noteEvent(regarding.(simulated).widget(), eventType, reason)
}
