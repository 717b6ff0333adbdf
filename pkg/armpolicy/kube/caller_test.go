package kube_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armpolicy/kube"
)

func TestTheCallersOwnWritesSucceed(t *testing.T) {
	type write func(ctx context.Context, c client.Client, obj, before client.Object) error
	for kind, write := range map[string]write{
		"update": func(ctx context.Context, c client.Client, obj, _ client.Object) error { return c.Update(ctx, obj) },
		"status update": func(ctx context.Context, c client.Client, obj, _ client.Object) error {
			return c.Status().Update(ctx, obj)
		},
		"patch": func(ctx context.Context, c client.Client, obj, before client.Object) error {
			return c.Patch(ctx, obj, client.MergeFrom(before))
		},
		"status patch": func(ctx context.Context, c client.Client, obj, before client.Object) error {
			return c.Status().Patch(ctx, obj, client.MergeFrom(before))
		},
	} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t)
			one, obj := w.start(), w.object()
			ctx := w.bind(obj)
			for _, value := range []string{"a", "b"} {
				before := obj.DeepCopy()
				obj.Labels, obj.Status.ID = map[string]string{"mine": value}, value
				one.syncIn(ctx, widget, value, 1)
				w.check(write(ctx, w.env.Client, obj, before))
				if stored := w.object(); stored.Labels["mine"] != value && stored.Status.ID != value {
					t.Fatalf("the caller's change is lost: %+v", stored)
				}
				w.start().sync(value, 0)
			}
		})
	}
}

func TestUnsavedChangesAreNeitherLostNorSaved(t *testing.T) {
	w := newWorld(t)
	w.env.Patch(name, `{metadata: {annotations: {removed: x}}}`)
	obj := w.object()
	obj.Annotations, obj.Spec.MaxAge, obj.Status.ID = map[string]string{"added": "x"}, "1h", "mine"
	want := obj.DeepCopy()
	w.start().syncIn(w.bind(obj), widget, "a", 1)

	stored := w.object()
	if stored.Annotations["removed"] == "" || stored.Annotations["added"] != "" || stored.Spec.MaxAge != "" {
		t.Errorf("the caller's changes were saved: %+v", stored)
	}
	want.ResourceVersion, want.Annotations = stored.ResourceVersion, stored.Annotations
	want.Annotations["added"] = "x"
	delete(want.Annotations, "removed")
	if diff := cmp.Diff(want, obj); diff != "" {
		t.Errorf("the object in memory (-want +got):\n%s", diff)
	}
}

// Somebody else writes the object just before the nth patch of a sync, for every n.
func TestARealConflictIsNotHidden(t *testing.T) {
	w := newWorld(t)
	one := w.start()
	for n := 1; ; n++ {
		obj, patches, value := w.object(), 0, fmt.Sprint("v", n)
		w.patch = func(bool) error {
			if patches++; patches == n {
				w.env.Patch(name, `{metadata: {labels: {theirs: `+value+`}}}`)
			}
			return nil
		}
		one.syncIn(w.bind(obj), widget, value, 1)
		if w.patch = nil; patches < n {
			if n == 1 {
				t.Fatal("a changed PUT sent no patch")
			}
			return
		}
		if err := w.env.Client.Update(t.Context(), obj); !apierrors.IsConflict(err) {
			t.Fatalf("after a write before patch %d, the caller's update gave %v", n, err)
		}
		w.start().sync(value, 0)
	}
}

func TestAnUnstructuredObject(t *testing.T) {
	w := newWorld(t)
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind("ARMResource"))
	w.check(w.env.Client.Get(t.Context(), client.ObjectKey{Name: name}, obj))
	w.start().syncIn(w.bind(obj), widget, "a", 1)
	w.check(w.env.Client.Update(t.Context(), obj))
	w.start().sync("a", 0)
}

func TestAnObjectThatIsNotStoredKeepsRecordsInMemory(t *testing.T) {
	w := newWorld(t)
	one, ctx := w.start(), w.bind(&v1alpha1.ARMResource{})
	one.syncIn(ctx, widget, "a", 1)
	one.syncIn(ctx, widget, "a", 0)
}

func TestIgnoreRecordUpdates(t *testing.T) {
	w := newWorld(t)
	one, before := w.start(), w.object()
	expect := func(what string, want bool) {
		t.Helper()
		after := w.object()
		if got := kube.IgnoreRecordUpdates().Update(event.UpdateEvent{ObjectOld: before, ObjectNew: after}); got != want {
			t.Errorf("%s passes: %t, want %t", what, got, want)
		}
		before = after
	}
	expect("a resync", true)
	one.sync("a", 1)
	expect("a first record", false)
	one.syncIn(w.bind(w.object()), widget+"2", "a", 1)
	expect("a further record", false)
	w.env.Patch(name, `{metadata: {annotations: {putless.dev/force-put: now}}}`)
	expect("force-put", true)
	one.sync("b", 1)
	w.env.Patch(name, `{spec: {maxAge: 1h}}`)
	expect("a record with a change of spec", true)
}
