package export

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

var conn = armresource.DataRef{Kind: armresource.Secret, Name: "conn"}

func exporter(namespace, name string) *v1alpha1.ARMResource {
	return &v1alpha1.ARMResource{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID("uid-" + name)},
		Spec:       v1alpha1.ARMResourceSpec{Exports: []v1alpha1.Export{{SecretName: "conn", Key: "host", Path: "/host"}}},
	}
}

// exportOver has obj export to a Secret that exists with the mark, and reports whether that was written.
func exportOver(t *testing.T, mark string, obj *v1alpha1.ARMResource, inCluster ...client.Object) (written bool, err error) {
	t.Helper()
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: obj.Namespace, Name: conn.Name, Annotations: map[string]string{markAnnotation: mark}}}
	cluster := fake.NewClientBuilder().WithScheme(scheme).WithObjects(append(inCluster, secret)...).
		WithIndex(&corev1.Secret{}, byOwner, ownerKeys).WithIndex(&corev1.ConfigMap{}, byOwner, ownerKeys).Build()
	err = Writer{Cache: cluster, API: cluster, Log: &Log{}}.Write(t.Context(), obj, reconciler.Live{}, [][]byte{[]byte("h")})
	if err := cluster.Get(t.Context(), client.ObjectKeyFromObject(secret), secret); err != nil {
		t.Fatal(err)
	}
	return len(secret.Data) > 0, err
}

func TestMarkOfAnotherTargetOrObjectIsRefused(t *testing.T) {
	obj := exporter("default", "x")
	for name, mark := range map[string]string{
		"another target":    markFor(obj, arm.ID{}, armresource.DataRef{Kind: armresource.Secret, Name: "original"}),
		"another object":    markFor(exporter("default", "y"), arm.ID{}, conn),
		"another namespace": markFor(exporter("other", "x"), arm.ID{}, conn),
	} {
		if written, err := exportOver(t, mark, obj, obj.DeepCopy()); written || err == nil || !strings.Contains(err.Error(), "does not belong") {
			t.Errorf("%s: written is %t, and the error %v", name, written, err)
		}
	}
}

// kubectl delete --cascade=orphan strips the owner reference, which wakes the object, perhaps before the cache shows its deletion.
func TestOrphanedTargetIsNotTakenBackByAStaleObject(t *testing.T) {
	cached, deleted := exporter("default", "x"), exporter("default", "x")
	deleted.DeletionTimestamp, deleted.Finalizers = new(metav1.Now()), []string{"putless.dev/finalizer"}
	for name, c := range map[string]struct {
		objects []client.Object
		written bool
	}{
		"staying":       {[]client.Object{cached.DeepCopy()}, true},
		"being deleted": {[]client.Object{deleted}, false},
		"gone":          {nil, false},
	} {
		if written, err := exportOver(t, markFor(cached, arm.ID{}, conn), cached, c.objects...); written != c.written || (err == nil) != c.written {
			t.Errorf("%s: written is %t and the error %v, want %t", name, written, err, c.written)
		}
	}
}
