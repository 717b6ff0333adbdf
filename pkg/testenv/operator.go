package testenv

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/prometheus/client_golang/prometheus"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/operator"
	"github.com/putless/putless/pkg/reconciler"
)

// Config is what the in-process operator is started with.
type Config = operator.Config

func (c *cluster) addOperatorUser(ctx context.Context) (*rest.Config, error) {
	text, err := config.FS.ReadFile("rbac/role.yaml")
	if err != nil {
		return nil, err
	}
	role := &rbacv1.ClusterRole{}
	if err := yaml.UnmarshalStrict(text, role); err != nil {
		return nil, err
	}
	binding := &rbacv1.ClusterRoleBinding{
		RoleRef:  rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "operator"}},
	}
	binding.Name = role.Name
	if err := errors.Join(c.client.Create(ctx, role), c.client.Create(ctx, binding)); err != nil {
		return nil, err
	}
	return c.plane.AddUser("operator")
}

// RunAs gives the operator another user name, with the same role.
func (e *Env) RunAs(user string) {
	e.t.Helper()
	must(e.t, e.cluster.client.Create(e.t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: e.Namespace},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "putless"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	}))
	kubernetes, err := e.cluster.plane.AddUser(user)
	must(e.t, err)
	e.Config.Kubernetes = e.recorded(kubernetes)
}

func (e *Env) recorded(kubernetes *rest.Config) *rest.Config {
	kubernetes = rest.CopyConfig(kubernetes)
	kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper { return &writeRecorder{next: next, writes: &e.writes} })
	return kubernetes
}

func (e *Env) defaultConfig() Config {
	return Config{
		Kubernetes: e.recorded(e.cluster.operator),
		Credential: armtest.Credential{},
		ARM:        arm.Options{Endpoint: e.Azure.URL(), Transport: e.Azure.Client()},
		Logger:     e.Logger(0),
		Settings: operator.Settings{
			Namespace:        e.Namespace,
			TargetNamespaces: []string{e.Namespace},
			SubscriptionID:   armtest.Subscription,
			// No test runs in the namespace default. One that is about this setting sets it to nil.
			OwnCredentialNamespaces: []string{"*"},
			// So short a period would make lists pay for a handful of resources, and tests count GETs.
			Options: reconciler.Options{SyncPeriod: SyncPeriod, BulkReads: engine.BulkReadsNever},
		},
	}
}

// Start runs the operator with Config and fresh metrics, until Stop or the end of the test.
func (e *Env) Start() {
	e.t.Helper()
	if e.stop != nil {
		e.t.Fatal("the operator is already running")
	}
	cfg := e.Config
	e.metrics = prometheus.NewRegistry()
	cfg.Registerer = e.metrics
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := operator.Run(ctx, cfg); err != nil {
			e.t.Errorf("the operator failed: %v", err)
		}
	}()
	e.stop = func() { cancel(); <-ended }
}

// Stop ends the operator, if it runs, and waits for that. All that it held in memory is lost.
func (e *Env) Stop() {
	if e.stop != nil {
		e.stop()
		e.stop = nil
	}
}

// Restart is Stop and Start.
func (e *Env) Restart() {
	e.t.Helper()
	e.Stop()
	e.Start()
}

// Counter returns the sum of a counter's series, since the last Start.
func (e *Env) Counter(name string) int {
	e.t.Helper()
	families, err := e.metrics.Gather()
	must(e.t, err)
	sum := 0.0
	for _, family := range families {
		if family.GetName() == name {
			for _, series := range family.GetMetric() {
				sum += series.GetCounter().GetValue()
			}
		}
	}
	return int(sum)
}

// Metrics returns the names, labels and values of all putless metrics since the last Start, as text.
func (e *Env) Metrics() string {
	e.t.Helper()
	families, err := e.metrics.Gather()
	must(e.t, err)
	return fmt.Sprint(families)
}

// Logger returns a logger for Config that writes to Log.
func (e *Env) Logger(verbosity int) logr.Logger {
	return funcr.New(func(prefix, args string) { e.log.add(prefix + " " + args) }, funcr.Options{LogTimestamp: true, Verbosity: verbosity})
}

// Log returns all that the test's operators have logged.
func (e *Env) Log() string { return strings.Join(e.log.all(), "\n") }

// Writes returns the method and path of each write that the test's operators have sent to Kubernetes.
func (e *Env) Writes() []string { return e.writes.all() }

type writeRecorder struct {
	next   http.RoundTripper
	writes *journal
}

func (w *writeRecorder) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet && !strings.HasPrefix(path.Base(r.URL.Path), "selfsubject") { // A review stores nothing.
		w.writes.add(fmt.Sprint(r.Method, " ", r.URL.Path))
	}
	return w.next.RoundTrip(r)
}

// journal is a list of lines that is safe for concurrent use.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.lines)
}
