package install_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/testenv"
)

const protect = "putless.dev/protect"

var protected = map[string]string{protect: "true"}

func (c *cluster) addNamespace(name string, annotations map[string]string) *corev1.Namespace {
	c.t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: annotations}}
	must(c.t, c.admin.Create(c.t.Context(), namespace))
	return namespace
}

// addGroup makes an ARMResource, which no operator serves.
func (c *cluster) addGroup(namespace, name string, annotations map[string]string) *v1alpha1.ARMResource {
	c.t.Helper()
	c.apply(fmt.Sprintf(`{apiVersion: putless.dev/v1alpha1, kind: ARMResource, metadata: {namespace: %s, name: %s},
  spec: {type: Microsoft.Resources/resourceGroups, apiVersion: "2021-04-01", body: {location: westus2}}}`, namespace, name))
	object := &v1alpha1.ARMResource{}
	must(c.t, c.get(namespace, name, object))
	unannotated := object.DeepCopy()
	object.Annotations = annotations
	must(c.t, c.admin.Patch(c.t.Context(), object, client.MergeFrom(unannotated)))
	eventually(c.t, "admission has the Namespace in its cache", func() bool {
		return !apierrors.IsNotFound(c.admin.Delete(c.t.Context(), object, client.DryRunAll))
	})
	return object
}

// awaitProtection waits until the CRD is served and the policy is enforced.
func (c *cluster) awaitProtection() {
	c.t.Helper()
	probe := c.addNamespace("probe", protected)
	eventually(c.t, "the admission policy is enforced", func() bool {
		return c.admin.List(c.t.Context(), &v1alpha1.ARMResourceList{}) == nil && apierrors.IsForbidden(c.admin.Delete(c.t.Context(), probe, client.DryRunAll))
	})
}

// expectProtected checks that a deletion was refused, with the command that lifts the protection.
func (c *cluster) expectProtected(err error, command string) {
	c.t.Helper()
	if !apierrors.IsForbidden(err) || !strings.HasSuffix(err.Error(), command+" "+protect+"-") {
		c.t.Errorf("got %v, want a refusal that names %q", err, command)
	}
}

// `make test` runs this on a recent Kubernetes, and `make test-install` on the oldest.
func TestAdmissionPolicy(t *testing.T) {
	c := newCluster(t)
	c.apply(string(output(t, putless(t, "manifests", "--crds"))))
	c.awaitProtection()
	for _, step := range []struct {
		name string
		run  func(*cluster)
	}{
		{"only false lets a deletion through", onlyFalseLetsThrough},
		{"a Namespace protects its ARMResources, and no other kind", namespaceProtectsItsObjects},
		{"deleting a collection spares what is protected", collectionSparesTheProtected},
		{"the CRD can be deleted", crdCanBeDeleted}, // which must come last
	} {
		t.Run(step.name, func(t *testing.T) {
			inner := *c
			inner.t = t
			step.run(&inner)
		})
	}
}

func onlyFalseLetsThrough(c *cluster) {
	ctx := c.t.Context()
	for i, value := range []string{"true", "True", "1", "", "yes", "no", "ture", " false", "fALSE", "0", "f", "F", "false", "FALSE", "False"} {
		name, annotations := fmt.Sprint("value-", i), map[string]string{protect: value}
		namespace := c.addNamespace(name, annotations)
		errs := map[string]error{
			"kubectl -n default annotate armresource " + name: c.admin.Delete(ctx, c.addGroup("default", name, annotations)),
		}
		inside := c.admin.Delete(ctx, c.addGroup(name, "inside", nil))
		errs["kubectl annotate namespace "+name] = c.admin.Delete(ctx, namespace)

		if on, err := strconv.ParseBool(value); on || err != nil {
			c.expectProtected(inside, "kubectl annotate namespace "+name)
			for command, err := range errs {
				c.expectProtected(err, command)
			}
			continue
		}
		must(c.t, inside)
		for _, err := range errs {
			must(c.t, err)
		}
	}
	for name, annotations := range map[string]map[string]string{"bare": nil, "noted": {"example.com/note": "true"}} {
		namespace := c.addNamespace(name, annotations)
		must(c.t, c.admin.Delete(ctx, c.addGroup(name, name, annotations)))
		must(c.t, c.admin.Delete(ctx, namespace))
	}
}

func namespaceProtectsItsObjects(c *cluster) {
	ctx, namespace := c.t.Context(), c.addNamespace("shop", protected)
	object := c.addGroup("shop", "group", map[string]string{protect: "false"})
	c.expectProtected(c.admin.Delete(ctx, object), "kubectl annotate namespace shop")
	c.expectProtected(c.admin.DeleteAllOf(ctx, &v1alpha1.ARMResource{}, client.InNamespace("shop")), "kubectl annotate namespace shop")

	meta := metav1.ObjectMeta{Namespace: "shop", Name: "other", Annotations: protected}
	for _, other := range []client.Object{
		&corev1.Secret{ObjectMeta: meta},
		&v1alpha1.Baseline{ObjectMeta: meta, Spec: v1alpha1.BaselineSpec{ID: testenv.Group, Type: "Microsoft.Resources/resourceGroups", Name: "rg"}},
	} {
		must(c.t, c.admin.Create(ctx, other))
		must(c.t, c.admin.Delete(ctx, other))
	}

	must(c.t, c.admin.Patch(ctx, namespace, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": null}}`))))
	// The API server reads an object's Namespace from a cache.
	eventually(c.t, "the object can be deleted", func() bool { return c.admin.Delete(ctx, object) == nil })
	must(c.t, c.admin.Delete(ctx, namespace))
}

func collectionSparesTheProtected(c *cluster) {
	c.addNamespace("mixed", nil)
	c.addGroup("mixed", "a-plain", nil)
	kept := c.addGroup("mixed", "b-kept", protected)
	c.expectProtected(c.admin.DeleteAllOf(c.t.Context(), &v1alpha1.ARMResource{}, client.InNamespace("mixed")), "kubectl -n mixed annotate armresource b-kept")
	must(c.t, c.get("mixed", "b-kept", kept))

	must(c.t, c.admin.Patch(c.t.Context(), kept, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": null}}`))))
	must(c.t, c.admin.DeleteAllOf(c.t.Context(), &v1alpha1.ARMResource{}, client.InNamespace("mixed")))
	if err := c.get("mixed", "b-kept", kept); !apierrors.IsNotFound(err) {
		c.t.Errorf("without its annotation, the object gives %v", err)
	}
}

// The API server deletes a CRD's objects straight from storage, with no admission. It still waits for their finalizers.
func crdCanBeDeleted(c *cluster) {
	ctx := c.t.Context()
	c.addNamespace("vault", protected)
	object := c.addGroup("vault", "group", protected)
	must(c.t, c.admin.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": ["example.com/operator"]}}`))))

	must(c.t, c.admin.Delete(ctx, testenv.CRD()))
	eventually(c.t, "the protected object is being deleted", func() bool {
		must(c.t, c.get("vault", "group", object))
		return object.DeletionTimestamp != nil
	})
	must(c.t, c.admin.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`))))
	eventually(c.t, "the CRD is gone", func() bool { return apierrors.IsNotFound(c.get("", testenv.CRD().GetName(), testenv.CRD())) })

	c.expectProtected(c.admin.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "vault"}}), "kubectl annotate namespace vault")
	must(c.t, c.admin.Delete(ctx, c.addNamespace("afterwards", nil)))
}
