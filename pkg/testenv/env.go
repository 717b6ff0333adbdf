package testenv

import (
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
)

const (
	// SyncPeriod is the operator's, unless a test changes Config.
	SyncPeriod = 200 * time.Millisecond
	// Group is the ID of a resource group that every test's emulator starts with.
	Group = "/subscriptions/" + armtest.Subscription + "/resourceGroups/rg"
)

// Env is one test's world. Its methods fail the test on an error, so call them from the test's goroutine.
type Env struct {
	Namespace string
	// Client is an administrator's, uncached and confined to Namespace.
	Client client.Client
	Azure  *armtest.Server
	// Config takes effect at the next Start.
	Config Config

	t           *testing.T
	cluster     *cluster
	stop        func()
	metrics     *prometheus.Registry
	writes, log journal
}

// New marks the test as parallel, and makes its namespace and emulator. The operator waits for Start.
func New(t *testing.T) *Env {
	t.Helper()
	t.Parallel()
	return shared.newEnv(t)
}

// NewAlone is New for a test that needs so much CPU that, beside others, its waits would time out.
func NewAlone(t *testing.T) *Env {
	t.Helper()
	return shared.newEnv(t)
}

func (c *cluster) newEnv(t *testing.T) *Env {
	t.Helper()
	e := c.envIn(t, c.addNamespace(t), armtest.Start(t, armtest.Options{OperationTime: 50 * time.Millisecond}))
	must(t, e.Azure.Put(Group, `{"location": "westus2"}`))
	e.Config = e.defaultConfig()
	t.Cleanup(func() {
		e.Stop()
		if t.Failed() {
			t.Logf("the operator's log:\n%s", e.Log())
		}
	})
	return e
}

func (c *cluster) envIn(t *testing.T, namespace string, azure *armtest.Server) *Env {
	return &Env{Namespace: namespace, Client: client.NewNamespacedClient(c.client, namespace), Azure: azure, t: t, cluster: c}
}

// Neighbour returns the Env of a new namespace that this Env's operator serves too, from its next Start.
func (e *Env) Neighbour() *Env {
	e.t.Helper()
	namespace := e.cluster.addNamespace(e.t)
	e.Config.TargetNamespaces = append(e.Config.TargetNamespaces, namespace)
	return e.cluster.envIn(e.t, namespace, e.Azure)
}

// ActAsTenant makes Client a user's who may edit ARMResources, Secrets, ConfigMaps and service accounts in Namespace, and may write no status.
func (e *Env) ActAsTenant() {
	e.t.Helper()
	name, user := metav1.ObjectMeta{Name: "tenant"}, "tenant-of-"+e.Namespace
	must(e.t, e.Client.Create(e.t.Context(), &rbacv1.Role{ObjectMeta: name, Rules: []rbacv1.PolicyRule{{
		Verbs: []string{rbacv1.VerbAll}, APIGroups: []string{"", v1alpha1.GroupVersion.Group, "events.k8s.io"},
		Resources: []string{"armresources", "secrets", "configmaps", "serviceaccounts", "events"},
	}}}))
	must(e.t, e.Client.Create(e.t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
	}))
	config, err := e.cluster.plane.AddUser(user)
	must(e.t, err)
	tenant, err := client.New(config, client.Options{Scheme: e.Client.Scheme(), FieldValidation: metav1.FieldValidationStrict})
	must(e.t, err)
	e.Client = client.NewNamespacedClient(tenant, e.Namespace)
	e.Await(func() (string, bool) {
		err := e.Client.List(e.t.Context(), &v1alpha1.ARMResourceList{})
		return fmt.Sprint("the tenant's role does not apply: ", err), err == nil
	})
}

// Shard returns an Env with the same namespace and emulator, and an operator of its own that waits for Start.
func (e *Env) Shard(selector string) *Env {
	shard := &Env{Namespace: e.Namespace, Client: e.Client, Azure: e.Azure, t: e.t, cluster: e.cluster}
	shard.Config = shard.defaultConfig()
	shard.Config.ShardSelector = selector
	e.t.Cleanup(func() {
		shard.Stop()
		if e.t.Failed() {
			e.t.Logf("the log of the shard %s:\n%s", selector, shard.Log())
		}
	})
	return shard
}

// Create makes an ARMResource from the YAML of its spec, and of its annotations if given.
func (e *Env) Create(name, spec string, annotations ...string) {
	e.t.Helper()
	must(e.t, e.TryCreate(name, spec, annotations...))
}

// TryCreate is Create for an object that the API server may refuse.
func (e *Env) TryCreate(name, spec string, annotations ...string) error {
	e.t.Helper()
	var parsed any
	must(e.t, yaml.UnmarshalStrict([]byte(spec), &parsed))
	object := &unstructured.Unstructured{Object: map[string]any{"spec": parsed}}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ARMResource"))
	object.SetName(name)
	byName := map[string]string{}
	for _, text := range annotations {
		must(e.t, yaml.Unmarshal([]byte(text), &byName))
	}
	object.SetAnnotations(byName)
	return e.Client.Create(e.t.Context(), object)
}

// Get reads an ARMResource.
func (e *Env) Get(name string) *v1alpha1.ARMResource {
	e.t.Helper()
	object := e.named(name)
	must(e.t, e.Client.Get(e.t.Context(), client.ObjectKeyFromObject(object), object))
	return object
}

// Patch applies a merge patch, written as YAML, to an ARMResource.
func (e *Env) Patch(name, patch string) {
	e.t.Helper()
	text, err := yaml.YAMLToJSONStrict([]byte(patch))
	must(e.t, err)
	must(e.t, e.Client.Patch(e.t.Context(), e.named(name), client.RawPatch(types.MergePatchType, text)))
}

// Delete asks for an ARMResource to be deleted, and does not wait.
func (e *Env) Delete(name string) {
	e.t.Helper()
	must(e.t, e.Client.Delete(e.t.Context(), e.named(name)))
}

// SetSecret creates or replaces a Secret with one key.
func (e *Env) SetSecret(name, key, value string) {
	e.t.Helper()
	e.SetSecretData(name, map[string]string{key: value})
}

// SetSecretData creates or replaces a Secret.
func (e *Env) SetSecretData(name string, data map[string]string) {
	e.t.Helper()
	// StringData would not do for a value that is not UTF-8, such as a key.
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{}}
	for key, value := range data {
		secret.Data[key] = []byte(value)
	}
	err := e.Client.Update(e.t.Context(), secret)
	if apierrors.IsNotFound(err) {
		err = e.Client.Create(e.t.Context(), secret)
	}
	must(e.t, err)
}

// Edit applies a JSON merge patch to a resource in Azure, as someone else would.
func (e *Env) Edit(id, patch string) {
	e.t.Helper()
	must(e.t, e.Azure.Edit(id, patch))
}

func (e *Env) named(name string) *v1alpha1.ARMResource {
	return &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Namespace: e.Namespace, Name: name}}
}
