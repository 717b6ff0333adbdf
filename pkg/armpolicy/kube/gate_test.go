package kube_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armpolicy/kube"
)

func (w *world) annotateNamespace(annotations map[string]string) {
	namespace := &corev1.Namespace{}
	w.check(w.env.Client.Get(w.Context(), client.ObjectKey{Name: w.env.Namespace}, namespace))
	namespace.Annotations = annotations
	w.check(w.env.Client.Update(w.Context(), namespace))
}

// refused sends a PUT that must not reach Azure.
func (r *replica) refused(ctx context.Context, value string, status int) {
	r.Helper()
	before := r.azure.Counts()
	err := r.put(ctx, widget, withPassword(value))
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); !ok || refusal.StatusCode != status || r.azure.Counts().Since(before).Puts > 0 {
		r.Fatalf("got %v, want a %d and no PUT", err, status)
	}
}

func TestTheNamespaceHoldsWritesBack(t *testing.T) {
	w := newWorld(t)
	one := w.start()
	one.sync("a", 1)
	w.check(w.azure.Edit(widget, `{"properties": {"size": "large"}}`))

	w.annotateNamespace(map[string]string{"putless.dev/paused": "true"})
	w.env.Patch(name, `{metadata: {annotations: {putless.dev/paused: "false"}}}`)
	one.sync("a", 0)
	one.refused(w.bind(w.object()), "b", http.StatusConflict)

	w.annotateNamespace(map[string]string{"putless.dev/on-drift": "report", "serviceoperator.azure.com/reconcile-policy": "skip"})
	one.sync("a", 0)
	one.sync("b", 1)
}

func TestAPauseThatComesWithTheTombstoneHoldsThePut(t *testing.T) {
	for level, pause := range map[string]func(*world){
		"object":    func(w *world) { w.env.Patch(name, `{metadata: {annotations: {putless.dev/paused: "true"}}}`) },
		"Namespace": func(w *world) { w.annotateNamespace(map[string]string{"putless.dev/paused": "true"}) },
	} {
		t.Run(level, func(t *testing.T) {
			w := newWorld(t)
			one := w.start()
			one.sync("a", 1)
			w.patch = func(dryRun bool) error {
				if !dryRun {
					w.patch = nil
					pause(w)
				}
				return nil
			}
			one.refused(w.bind(w.object()), "b", http.StatusConflict)
			w.start().sync("a", 0)
		})
	}
}

func TestAStaleObjectApprovesNothing(t *testing.T) {
	for _, old := range []string{"putless.dev/force-put: old", "putless.dev/on-drift: repair"} {
		t.Run(old, func(t *testing.T) {
			w := newWorld(t)
			w.annotateNamespace(map[string]string{"putless.dev/on-drift": "report"})
			w.env.Patch(name, `{metadata: {annotations: {`+old+`}}}`)
			w.start().sync("a", 1)
			stale := w.object()
			w.env.Patch(name, `{metadata: {annotations: {putless.dev/force-put: new, putless.dev/on-drift: null}}}`)
			w.start().sync("a", 1)
			w.check(w.azure.Edit(widget, `{"properties": {"size": "large"}}`))
			w.start().syncIn(w.bind(stale), widget, "a", 0)
		})
	}
}

// failingGets fails every Get. A binding sends none but for the Namespace.
type failingGets struct {
	client.Client
	err error
}

func (f failingGets) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return f.err
}

func TestANamespaceThatCannotBeRead(t *testing.T) {
	w := newWorld(t)
	one := w.start()
	bind := func(err error) context.Context {
		return kube.Bind(t.Context(), failingGets{w.env.Client, err}, w.object())
	}
	forbidden := apierrors.NewForbidden(corev1.Resource("namespaces"), w.env.Namespace, errors.New("no role"))
	one.syncIn(bind(forbidden), widget, "a", 1)
	one.syncIn(bind(forbidden), widget, "b", 1)

	one.syncIn(bind(errDown), widget, "b", 0)
	one.refused(bind(errDown), "c", http.StatusServiceUnavailable)
}
