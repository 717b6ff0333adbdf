package adapter

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/tenant"
)

const groupID = "/subscriptions/s/resourceGroups/rg"

// bench is an adapter over a fake cluster, which counts what would leave the process.
type bench struct {
	*adapter
	cluster             client.Client
	reads, writes, gets int
	live                string
	woken               []string
}

func (b *bench) Do(r *http.Request) (*http.Response, error) {
	b.gets++
	return &http.Response{Request: r, StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(b.live))}, nil
}

func (b *bench) IndexField(_ context.Context, obj client.Object, field string, keys client.IndexerFunc) error {
	return fake.AddIndex(b.cluster, obj, field, keys)
}

func testScheme(t *testing.T) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	return scheme
}

func newBench(t *testing.T, objects ...client.Object) *bench {
	t.Helper()
	cluster := fake.NewClientBuilder().WithScheme(testScheme(t)).WithObjects(objects...).Build()
	b := &bench{cluster: cluster}
	must(t, addIndexes(t.Context(), b))
	subscription, err := armresource.SubscriptionScope("s")
	must(t, err)
	own, err := arm.NewClient(armtest.Credential{}, arm.Options{Transport: b})
	must(t, err)
	b.adapter = &adapter{cache: cluster, own: own, grants: tenant.Grants{Namespaces: []string{tenant.AllNamespaces}}, subscription: subscription, key: fingerprint.RandomKey()}
	b.wake = func(key types.NamespacedName) { b.woken = append(b.woken, key.Name) }
	b.api = interceptor.NewClient(cluster, interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
			b.reads++
			return c.Get(ctx, key, obj, opts...)
		},
		Create: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.CreateOption) error {
			b.writes++
			return c.Create(ctx, obj, opts...)
		},
		Update: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.UpdateOption) error {
			b.writes++
			return c.Update(ctx, obj, opts...)
		},
	})
	b.tenants = newCredentials(b.api, tenant.Entra{}, arm.Options{Transport: b})
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

// resource returns an ARMResource whose spec has these YAML fields.
func resource(t *testing.T, name, fields string, changes ...func(*v1alpha1.ARMResource)) *v1alpha1.ARMResource {
	t.Helper()
	obj := &v1alpha1.ARMResource{ObjectMeta: named(name), Spec: v1alpha1.ARMResourceSpec{Type: "A.B/c", APIVersion: "2024-01-01"}}
	obj.UID, obj.Generation = types.UID("uid-"+name), 1
	must(t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), &obj.Spec))
	for _, change := range changes {
		change(obj)
	}
	return obj
}

func ready(obj *v1alpha1.ARMResource) {
	obj.Status.ID = groupID
	obj.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionTrue, ObservedGeneration: obj.Generation}}
}

func edited(obj *v1alpha1.ARMResource) { obj.Generation++ }

func deleting(obj *v1alpha1.ARMResource) {
	obj.DeletionTimestamp, obj.Finalizers = new(metav1.Now()), []string{"putless.dev/finalizer"}
}

func TestLocate(t *testing.T) {
	const childID = groupID + "/providers/A.B/c/x"
	located := func(obj *v1alpha1.ARMResource) { obj.Status.ID = childID }
	b := newBench(t,
		resource(t, "rg", "", ready), resource(t, "updating", "", ready, edited), resource(t, "leaving", "", ready, deleting),
		resource(t, "x", ""), resource(t, "loop", "valuesFrom: [{path: /a, resourceRef: {name: x, path: /id}}]"),
		resource(t, "ping", "parent: {name: pong}"), resource(t, "pong", "parent: {name: ping}"))

	for name, tc := range map[string]struct {
		obj         *v1alpha1.ARMResource
		id, problem string
	}{
		"subscription":              {obj: resource(t, "x", "type: Microsoft.Resources/resourceGroups, name: rg"), id: groupID},
		"tenant":                    {obj: resource(t, "x", "parent: {id: /}"), id: "/providers/A.B/c/x"},
		"by ID":                     {obj: resource(t, "x", "parent: {id: "+groupID+"}"), id: childID},
		"by name":                   {obj: resource(t, "x", "parent: {name: rg}"), id: childID},
		"bad ID":                    {obj: resource(t, "x", "parent: {id: /subscriptions/s/x/y}"), problem: "spec.parent.id"},
		"wrong type of parent":      {obj: resource(t, "x", "type: A.B/c/d, parent: {name: rg}"), problem: "needs a parent of type A.B/c"},
		"missing parent":            {obj: resource(t, "x", "parent: {name: none}", located), problem: `"none" does not exist`},
		"new child, parent updates": {obj: resource(t, "x", "parent: {name: updating}"), problem: "is not Ready"},
		"old child, parent updates": {obj: resource(t, "x", "parent: {name: updating}", located), id: childID},
		"parent leaves":             {obj: resource(t, "x", "parent: {name: leaving}", located), problem: "is being deleted"},
		"both leave":                {obj: resource(t, "x", "parent: {name: leaving}", deleting), id: childID},
		"child leaves last":         {obj: resource(t, "x", "parent: {name: none}", located, deleting), id: childID},
		"itself":                    {obj: resource(t, "x", "parent: {name: x}"), problem: "refers to itself"},
		"cycle through a value":     {obj: resource(t, "x", "parent: {name: loop}"), problem: "x -> loop -> x"},
		"below a cycle":             {obj: resource(t, "x", "parent: {name: ping}"), problem: `"ping" is not Ready`},
	} {
		t.Run(name, func(t *testing.T) {
			address, err := b.Locate(t.Context(), tc.obj)
			if tc.problem != "" {
				wantError(t, err, tc.problem)
			} else if err != nil || address.ID.String() != tc.id {
				t.Errorf("got %s, %v, want %s", address.ID, err, tc.id)
			}
		})
	}

	b.subscription = arm.ID{}
	_, err := b.Locate(t.Context(), resource(t, "x", ""))
	wantError(t, err, "AZURE_SUBSCRIPTION_ID")
}
