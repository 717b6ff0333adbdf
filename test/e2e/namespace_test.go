package e2e_test

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

const (
	ourPolicy = "putless.dev/reconcile-policy: "
	asoPolicy = "serviceoperator.azure.com/reconcile-policy: "
)

func (s *scene) namespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}}
}

func (s *scene) annotateNamespace(annotations string) {
	s.t.Helper()
	patch, err := yaml.YAMLToJSONStrict([]byte("metadata: {annotations: {" + annotations + "}}"))
	s.must(err)
	s.must(s.Client.Patch(s.t.Context(), s.namespace(), client.RawPatch(types.MergePatchType, patch)))
}

func (s *scene) wantDeletes(want int) {
	s.t.Helper()
	if got := s.Azure.Counts().Deletes; got != want {
		s.t.Errorf("Azure had %d DELETEs, want %d", got, want)
	}
}

// gate holds up those who pass it while it is shut.
type gate struct{ sync.RWMutex }

func (g *gate) shut(t *testing.T) (open func()) {
	g.Lock()
	open = sync.OnceFunc(g.Unlock)
	t.Cleanup(open)
	return open
}

func (g *gate) pass() {
	g.RLock()
	defer g.RUnlock()
}

type gatedBody struct {
	io.ReadCloser
	gate *gate
}

func (b gatedBody) Read(p []byte) (int, error) {
	defer b.gate.pass()
	return b.ReadCloser.Read(p)
}

// gateWatches returns a gate for what the operator's watches of a resource deliver. Call it before Start.
func gateWatches(cfg *testenv.Config, resource string) *gate {
	g := &gate{}
	cfg.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			reply, err := next.RoundTrip(r)
			if err == nil && strings.HasSuffix(r.URL.Path, "/"+resource) && r.URL.Query().Has("watch") {
				reply.Body = gatedBody{reply.Body, g}
			}
			return reply, err
		})
	})
	return g
}

// onNamespaceRead calls hook before each GET of the test's Namespace, which fails if hook does.
func (s *scene) onNamespaceRead(hook func() error) {
	s.Config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			if r.URL.Path == "/api/v1/namespaces/"+s.Namespace {
				if err := hook(); err != nil {
					return nil, err
				}
			}
			return next.RoundTrip(r)
		})
	})
}

func TestNamespacePolicyComesBetweenTheObjectsAndTheDefault(t *testing.T) {
	for name, c := range map[string]struct {
		namespace, object string
		fallback          reconciler.Policy
		puts, deletes     int
	}{
		"ours":                 {namespace: ourPolicy + "detach-on-delete", puts: 1},
		"ASO's":                {namespace: asoPolicy + "detach-on-delete", puts: 1},
		"ours before ASO's":    {namespace: ourPolicy + "skip, " + asoPolicy + "manage"},
		"before the default":   {namespace: asoPolicy + "manage", fallback: reconciler.Skip, puts: 1, deletes: 1},
		"after the object's":   {namespace: ourPolicy + "skip", object: asoPolicy + "manage", puts: 1, deletes: 1},
		"invalid and not used": {namespace: ourPolicy + "detach", object: ourPolicy + "manage", puts: 1, deletes: 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Config.DefaultPolicy = c.fallback
			s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "other"}}`))
			s.Start()
			s.annotateNamespace(c.namespace)
			s.Create("profile", profileSpec, c.object, adoptIt)
			s.AwaitReady("profile")
			s.Delete("profile")
			s.AwaitEmpty()
			s.wantPuts(profileID, c.puts)
			s.wantDeletes(c.deletes)
		})
	}
}

func TestNamespaceEditWakesItsObjects(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = reconciler.Never
	s.Start()
	s.Create("profile", profileSpec)
	s.awaitReason("profile", "Ready", "Synced")
	s.annotateNamespace(asoPolicy + "skip")
	s.awaitReason("profile", "Ready", "Watching")
	s.annotateNamespace(asoPolicy + "null")
	s.awaitReason("profile", "Ready", "Synced")
}

func TestNamespaceIsNotReadAtRest(t *testing.T) {
	s := newScene(t)
	var reads atomic.Int32
	s.onNamespaceRead(func() error { reads.Add(1); return nil })
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	before := reads.Load()
	s.ExpectRest("profile", 1)
	if extra := reads.Load() - before; before == 0 || extra != 0 {
		t.Errorf("the Namespace was read %d times until rest and %d times at rest, want some and none", before, extra)
	}
}

func TestDeletionReadsATerminatingNamespaceAfresh(t *testing.T) {
	s := newScene(t)
	watch := gateWatches(&s.Config, "namespaces")
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")

	watch.shut(t)
	s.annotateNamespace(asoPolicy + "detach-on-delete")
	s.must(s.Client.Delete(t.Context(), s.namespace()))
	s.Delete("profile")
	s.AwaitEmpty()
	s.wantDeletes(0)
}

func TestDeletionWaitsForAReadableAndValidNamespace(t *testing.T) {
	s := newScene(t)
	var broken atomic.Bool
	s.onNamespaceRead(func() error {
		if broken.Load() {
			return errors.New("the test has cut the connection")
		}
		return nil
	})
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")

	broken.Store(true)
	s.Delete("profile")
	s.AwaitCondition("profile", "Reconciling", "reading the Namespace")
	s.annotateNamespace(ourPolicy + "detach")
	broken.Store(false)
	s.awaitReason("profile", "Stalled", "InvalidPolicy", "the Namespace's annotation")
	s.wantDeletes(0)

	s.annotateNamespace(ourPolicy + "manage")
	s.awaitDeleted(profileID)
}

// confine gives the operator the shipped rules as a Role in the test's namespace, with or without the one for Namespaces.
func (s *scene) confine(withNamespaces bool) {
	s.t.Helper()
	ctx, shipped := s.t.Context(), &rbacv1.ClusterRole{}
	s.must(s.Client.Get(ctx, client.ObjectKey{Name: "putless"}, shipped))
	rules := slices.DeleteFunc(shipped.Rules, func(rule rbacv1.PolicyRule) bool {
		return !withNamespaces && slices.Contains(rule.Resources, "namespaces")
	})
	name := metav1.ObjectMeta{Name: "confined"}
	s.must(s.Client.Create(ctx, &rbacv1.Role{ObjectMeta: name, Rules: rules}))
	s.must(s.Client.Create(ctx, &rbacv1.RoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: s.Namespace}},
	}))
	config, err := clientcmd.BuildConfigFromFlags("", testenv.Kubeconfig())
	s.must(err)
	config.Impersonate.UserName, config.QPS = s.Namespace, -1
	s.Config.Kubernetes = config
	confined, err := client.New(config, client.Options{Scheme: s.Client.Scheme()})
	s.must(err)
	s.Await(func() (string, bool) {
		return "the Role should apply", confined.List(ctx, &v1alpha1.ARMResourceList{}, client.InNamespace(s.Namespace)) == nil
	})
}

func TestRoleThatMayNotReadNamespacesSyncsButDeletesNothing(t *testing.T) {
	s := newScene(t)
	s.confine(false)
	s.annotateNamespace(ourPolicy + "skip")
	s.Start()
	s.Create("profile", profileSpec)
	s.ExpectRest("profile", 1)
	s.Delete("profile")
	s.awaitReason("profile", "Reconciling", "NamespaceUnreadable")
	s.wantDeletes(0)
	if warnings := strings.Count(s.Log(), "Syncs ignore the annotations of Namespaces"); warnings != 1 {
		t.Errorf("the log has %d warnings, want 1", warnings)
	}
}

// A Role can allow getting its own Namespace, but not watching it.
func TestNamespacePolicyHoldsWithoutAWatch(t *testing.T) {
	s := newScene(t)
	s.confine(true)
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.annotateNamespace(ourPolicy + "detach-on-delete")
	s.Delete("profile")
	s.AwaitEmpty()
	s.wantDeletes(0)
}

func TestObjectInASkippedNamespaceClaimsNothingInAnyShard(t *testing.T) {
	s := newShards(t)
	next := &scene{Env: s.b.Neighbour(), t: t}
	s.start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.b.Stop()
	next.Create("profile", profileSpec)
	next.Patch("profile", "metadata: {labels: {shard: b}}")
	s.b.Start()
	next.awaitReason("profile", "Stalled", "DuplicateResource", "an object in another namespace already manages")
	s.annotateNamespace(asoPolicy + "skip")
	next.awaitReason("profile", "Stalled", "AlreadyExists")
	next.adopt("profile")
	next.awaitReason("profile", "Ready", "Synced")
}

func TestDiffGoesByTheNamespacesPolicy(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Stop()
	s.annotateNamespace(asoPolicy + "skip")
	wantText(t, inspect(t, s.Env, 0, "diff", "profile"), "The policy is skip")
	s.annotateNamespace(asoPolicy + "detach")
	wantText(t, inspect(t, s.Env, 2, "diff", "profile"), "the Namespace's annotation", "unknown policy")
}
