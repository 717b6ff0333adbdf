package compat_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/testenv"
)

// oldDefaults are what releases up to 0.2.0 did unasked, and no --help shows. Each function finds out whether that is still done.
var oldDefaults = map[string]func(*testing.T, *testenv.Env) bool{
	"a new object overwrites a resource that exists": func(t *testing.T, env *testenv.Env) bool {
		must(t, env.Azure.Put(routesID, `{"location": "westus2", "tags": {"team": "another"}}`))
		env.Start()
		env.Create("routes", routesSpec)
		return happens(t, env, "routes", "AlreadyExists", func() bool { return env.Azure.CountsFor(routesID).Puts > 0 })
	},
	"a group is deleted with whatever it holds": func(t *testing.T, env *testenv.Env) bool {
		group := createSpecs(env, "shop")
		must(t, env.Azure.Put(group+"/providers/"+routeTables+"/theirs", routesBody))
		return isDeleted(t, env, "shop", "NotEmpty")
	},
	"a parent is deleted with a child whose object stays": func(t *testing.T, env *testenv.Env) bool {
		createSpecs(env, "shop", "network", "apps")
		return isDeleted(t, env, "network", "NotEmpty")
	},
	"a deletion goes ahead if the role cannot read Namespaces": func(t *testing.T, env *testenv.Env) bool {
		env.Config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper { return namespacesForbidden{next} })
		createSpecs(env, "routes")
		return isDeleted(t, env, "routes", "NamespaceUnreadable")
	},
	"an undeclared change to an adopted resource is repaired": func(t *testing.T, env *testenv.Env) bool {
		must(t, env.Azure.Put(routesID, routesBody))
		env.Start()
		env.Create("routes", routesSpec, `putless.dev/adopt: "true"`)
		env.Edit(env.AwaitReady("routes"), `{"tags": {"owner": "someone"}}`)
		env.Await(func() (string, bool) { return "the change is not seen", env.Get("routes").Status.LastDrift != nil })
		return !env.Get("routes").Status.LastDrift.Kept
	},
	"the operator's credential serves every namespace": func(t *testing.T, env *testenv.Env) bool {
		env.Config.OwnCredentialNamespaces = nil
		env.Start()
		env.Create("routes", routesSpec)
		return happens(t, env, "routes", "ScopeRefused", func() bool { return env.Azure.Exists(routesID) })
	},
	"a Secret's workload identity presents the operator's token": func(t *testing.T, env *testenv.Env) bool {
		const guid = "aaaaaaaa-0000-0000-0000-000000000001"
		env.StartEntra().Register(guid, testenv.App{Subject: testenv.OperatorSubject})
		env.SetSecretData("aso-credential", map[string]string{"AZURE_SUBSCRIPTION_ID": guid, "AZURE_TENANT_ID": guid, "AZURE_CLIENT_ID": guid})
		env.Start()
		env.Create("routes", routesSpec)
		return happens(t, env, "routes", "CredentialFailed", func() bool { return env.Azure.Exists(routesID) })
	},
	"a list of children stays when it leaves the body": func(_ *testing.T, env *testenv.Env) bool {
		env.Start()
		env.Create("routes", strings.Replace(routesSpec, `"tags"`, `"properties": {"routes": [{"name": "out"}]}, "tags"`, 1))
		env.AwaitReady("routes")
		env.Patch("routes", `spec: {body: {properties: null}}`)
		env.ExpectRest("routes", 2)
		return env.Azure.Exists(routesID + "/routes/out")
	},
	"an object lifts the operator's pause": func(t *testing.T, env *testenv.Env) bool {
		env.Config.Paused = true
		env.Start()
		env.Create("routes", routesSpec, `putless.dev/paused: "false"`)
		return happens(t, env, "routes", "Paused", func() bool { return env.Azure.Exists(routesID) })
	},
	"detach-on-delete lifts the operator's skip": func(_ *testing.T, env *testenv.Env) bool {
		env.Config.DefaultPolicy = "skip"
		env.Start()
		env.Create("routes", routesSpec, `putless.dev/reconcile-policy: detach-on-delete`)
		env.AwaitSyncs(routesID, 3)
		return env.Azure.Exists(routesID)
	},
	"an adoption under report overwrites what differs": func(t *testing.T, env *testenv.Env) bool {
		must(t, env.Azure.Put(routesID, `{"location": "westus2", "tags": {"team": "another"}}`))
		env.Start()
		env.Create("routes", routesSpec, `{putless.dev/adopt: "true", putless.dev/on-drift: report}`)
		return happens(t, env, "routes", "Reported", func() bool { return env.Azure.CountsFor(routesID).Puts > 0 })
	},
	"a secret is exported to a ConfigMap by its path": func(t *testing.T, env *testenv.Env) bool {
		env.Start()
		env.Create("routes", strings.Replace(routesSpec, `"tags"`, `"properties": {"password": "hunter2"}, "tags"`, 1))
		env.AwaitReady("routes")
		env.Patch("routes", `spec: {exports: [{configMapName: copy, key: all, path: /properties}]}`)
		return happens(t, env, "routes", "InvalidSpec", func() bool {
			return env.Client.Get(t.Context(), client.ObjectKey{Name: "copy"}, &corev1.ConfigMap{}) == nil
		})
	},
}

func changedDefaults(t *testing.T) (breaks []string) {
	t.Helper()
	var mu sync.Mutex
	t.Run("defaults", func(t *testing.T) { // A group returns only when its parallel subtests have.
		for name, stillDone := range oldDefaults {
			t.Run(name, func(t *testing.T) {
				if !stillDone(t, testenv.New(t)) {
					mu.Lock()
					defer mu.Unlock()
					breaks = append(breaks, "default "+name)
				}
			})
		}
	})
	return breaks
}

// createSpecs starts the operator, makes the named objects of specs, and returns the ARM ID of the last.
func createSpecs(env *testenv.Env, names ...string) (id string) {
	env.Start()
	for _, name := range names {
		for _, s := range specs {
			if s.name == name {
				env.Create(name, s.spec)
			}
		}
		id = env.AwaitReady(name)
	}
	return id
}

func isDeleted(t *testing.T, env *testenv.Env, name, refusal string) bool {
	t.Helper()
	id := env.AwaitReady(name)
	env.Delete(name)
	return happens(t, env, name, refusal, func() bool { return env.Azure.CountsFor(id).Deletes > 0 })
}

// happens waits until the thing is done, or the object gives this reason for not doing it.
func happens(t *testing.T, env *testenv.Env, name, refusal string, done func() bool) bool {
	t.Helper()
	env.Await(func() (string, bool) {
		var object v1alpha1.ARMResource
		must(t, client.IgnoreNotFound(env.Client.Get(t.Context(), client.ObjectKey{Name: name}, &object)))
		ready := meta.FindStatusCondition(object.Status.Conditions, "Ready")
		return fmt.Sprintf("%s should go ahead or say %s, and has %+v", name, refusal, ready), done() || ready != nil && ready.Reason == refusal
	})
	return done()
}

type namespacesForbidden struct{ next http.RoundTripper }

func (n namespacesForbidden) RoundTrip(r *http.Request) (*http.Response, error) {
	if rest, ok := strings.CutPrefix(r.URL.Path, "/api/v1/namespaces"); ok && strings.Count(rest, "/") <= 1 {
		return &http.Response{Request: r, StatusCode: http.StatusForbidden, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(""))}, nil
	}
	return n.next.RoundTrip(r)
}
