package proxy_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/controlplane"
	"github.com/putless/putless/pkg/proxy"
)

const (
	componentDir = "../../config/aso"
	group        = "/subscriptions/" + armtest.Subscription + "/resourceGroups/rg"
	// endpoint is the name that every replica goes by, as each does in its own pod.
	endpoint = "https://localhost:8444"
)

var (
	plane *controlplane.Plane
	admin client.Client
	// proxyUser gets the shipped Role in each test's namespace, and nothing else.
	proxyUser *rest.Config
	serving   keyPair
)

func TestMain(m *testing.M) {
	if flag.Parse(); testing.Short() {
		return // The package shares an API server.
	}
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	if plane, err = controlplane.Start(context.Background(), controlplane.Options{CRDs: config.FS}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, plane.Stop()) }()
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	if admin, err = client.New(plane.Config, client.Options{Scheme: scheme, FieldValidation: metav1.FieldValidationStrict}); err != nil {
		return err
	}
	if proxyUser, err = plane.AddUser("proxy"); err != nil {
		return err
	}
	if serving, err = newKeyPair(plane.Dir); err != nil {
		return err
	}
	m.Run()
	return nil
}

type keyPair struct {
	certFile, keyFile string
	roots             *x509.CertPool
}

func newKeyPair(dir string) (keyPair, error) {
	pair := keyPair{filepath.Join(dir, "proxy.crt"), filepath.Join(dir, "proxy.key"), x509.NewCertPool()}
	chain, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	pair.roots.AppendCertsFromPEM(chain)
	return pair, errors.Join(err, os.WriteFile(pair.certFile, chain, 0o600), os.WriteFile(pair.keyFile, key, 0o600))
}

// scene is one test's world. The proxies' clock stands still until it is told to move, so load cannot close a window.
type scene struct {
	t      *testing.T
	azure  *armtest.Server
	config proxy.Config
	api    client.Client

	elapsed atomic.Int64
	// kubernetesFails holds the methods that fail, and writes counts the requests other than GET.
	kubernetesFails sync.Map
	writes          atomic.Int64

	mu  sync.Mutex
	log strings.Builder
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	s := newBareScene(t)
	s.azure = armtest.Start(t, armtest.Options{OperationTime: -1, RetryAfter: -1, PageSize: 2})
	must(t, s.azure.Put(group, `{"location": "westus2"}`))
	s.useUpstream(s.azure.URL(), s.azure.Client())
	s.useCluster(shippedRole(t))
	return s
}

// newBareScene has no upstream yet, and keeps its records in memory.
func newBareScene(t *testing.T) *scene {
	s, start := &scene{t: t}, time.Now()
	s.config = proxy.Config{
		Listen: "127.0.0.1:0", CertFile: serving.certFile, KeyFile: serving.keyFile, MemoryStore: true,
		Now: func() time.Time { return start.Add(time.Duration(s.elapsed.Load())) },
		Logger: funcr.New(func(_, line string) {
			s.mu.Lock()
			defer s.mu.Unlock()
			fmt.Fprintln(&s.log, line)
		}, funcr.Options{}),
	}
	t.Cleanup(func() {
		if logged := s.logged(); t.Failed() {
			t.Logf("the end of the proxies' log:\n%s", logged[max(len(logged)-8000, 0):])
		}
	})
	return s
}

func (s *scene) useUpstream(url string, trusting *http.Client) {
	s.config.Upstream, s.config.UpstreamRoots = url, trusting.Transport.(*http.Transport).TLSClientConfig.RootCAs
}

func shippedRole(t *testing.T) *rbacv1.Role {
	t.Helper()
	text, err := os.ReadFile(componentDir + "/rbac.yaml")
	must(t, err)
	first, _, _ := strings.Cut(string(text), "\n---\n")
	role := &rbacv1.Role{}
	must(t, yaml.UnmarshalStrict([]byte(first), role))
	return role
}

func newNamespace(tb testing.TB) string {
	tb.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	must(tb, admin.Create(tb.Context(), namespace))
	return namespace.Name
}

func (s *scene) useCluster(role *rbacv1.Role) {
	t := s.t
	t.Helper()
	role.Namespace = newNamespace(t)
	s.api = client.NewNamespacedClient(admin, role.Namespace)
	must(t, s.api.Create(t.Context(), role))
	must(t, s.api.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "Role", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "proxy"}},
	}))
	s.config.MemoryStore, s.config.Namespace, s.config.Kubernetes = false, role.Namespace, rest.CopyConfig(proxyUser)
	await(t, "the role to take effect", s.mayListBaselines)
	s.config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if _, fails := s.kubernetesFails.Load(r.Method); fails {
				return nil, errAway
			}
			if r.Method != http.MethodGet {
				s.writes.Add(1)
			}
			return next.RoundTrip(r)
		})
	})
}

var errAway = errors.New("the API server is away")

func (s *scene) mayListBaselines() bool {
	user, err := client.New(proxyUser, client.Options{Scheme: admin.Scheme()})
	must(s.t, err)
	return user.List(s.t.Context(), &v1alpha1.BaselineList{}, client.InNamespace(s.config.Namespace)) == nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (s *scene) pass(d time.Duration) { s.elapsed.Add(int64(d)) }

func (s *scene) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *scene) baselines() []v1alpha1.Baseline {
	s.t.Helper()
	var list v1alpha1.BaselineList
	must(s.t, s.api.List(s.t.Context(), &list))
	return list.Items
}

func (s *scene) baselineKey(id string) client.ObjectKey {
	s.t.Helper()
	parsed, err := arm.ParseID(id)
	must(s.t, err)
	return client.ObjectKey{Namespace: s.config.Namespace, Name: proxy.BaselineName(parsed)}
}

func (s *scene) baseline(id string) *v1alpha1.Baseline {
	s.t.Helper()
	object := &v1alpha1.Baseline{}
	must(s.t, s.api.Get(s.t.Context(), s.baselineKey(id), object))
	return object
}

func (s *scene) wantPuts(id string, want int) {
	s.t.Helper()
	if got := s.azure.CountsFor(id).Puts; got != want {
		s.t.Fatalf("%s had %d PUTs, want %d", id, got, want)
	}
}

func (s *scene) wantValue(id, path, want string) {
	s.t.Helper()
	if got := s.azure.Value(id, path); got != want {
		s.t.Fatalf("Azure has %q at %s, want %q", got, path, want)
	}
}

// replica is a running proxy, and a caller in its pod.
type replica struct {
	*caller
	address  string
	client   *http.Client
	registry *prometheus.Registry
	stop     func()
}

func (s *scene) start() *replica {
	t := s.t
	t.Helper()
	r, cfg := &replica{registry: prometheus.NewRegistry()}, s.config
	ready, ended := make(chan net.Addr, 1), make(chan error, 1)
	cfg.Registerer, cfg.Serving = r.registry, func(address net.Addr) { ready <- address }
	ctx, cancel := context.WithCancel(t.Context())
	go func() { ended <- proxy.Run(ctx, cfg) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("the proxy failed: %v", err)
		}
	})
	select {
	case err := <-ended:
		t.Fatalf("the proxy did not start: %v", err)
	case address := <-ready:
		r.address = address.String()
	}
	r.client = clientOf(r.address, serving.roots, true)
	r.caller = newCaller(s, endpoint, r.client, armtest.Credential{})
	t.Cleanup(func() {
		r.client.CloseIdleConnections()
		r.stop()
	})
	return r
}

// clientOf returns a client that takes every request to the one address, and follows no redirect.
func clientOf(address string, roots *x509.CertPool, http2 bool) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "localhost"}, ForceAttemptHTTP2: http2, MaxIdleConnsPerHost: 64,
			DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, address)
			},
		},
	}
}

// counter returns the sum of a counter's series.
func (r *replica) counter(name string) (sum int) {
	families, err := r.registry.Gather()
	must(r.t, err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			if family.GetName() == name {
				sum += int(series.GetCounter().GetValue())
			}
		}
	}
	return sum
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	if i := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(text, part) }); i >= 0 {
		t.Errorf("no %q in:\n%s", parts[i], text)
	}
}
