// Package kube keeps the records of [github.com/putless/putless/pkg/armpolicy] in the annotations of
// Kubernetes objects, where they outlive the process.
package kube

import (
	"context"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/intercept"
	"github.com/putless/putless/pkg/kube/slots"
	"github.com/putless/putless/pkg/state"
)

// Bind returns a context whose ARM calls keep their records on obj. Use it for every call about the object's
// resources, polls included. The client needs to patch the kind, and may read from a cache. The object's annotations
// putless.dev/rules, force-put, on-drift, paused, reconcile-policy and adopt apply to each of those resources.
// So do the last four on its Namespace, if the client may get that.
//
// A call may change obj: its record annotations and, unless somebody else has written the object since it was read,
// its resourceVersion. So the caller's own next write succeeds, or meets the conflict that it would have met anyway.
// Calls may share the context concurrently, but nothing else may use obj while one is in progress.
//
// Writing a record is an update event: see [IgnoreRecordUpdates]. An object with no UID is not stored anywhere,
// so for one of those Bind returns ctx.
func Bind(ctx context.Context, c client.Client, obj client.Object) context.Context {
	if obj.GetUID() == "" {
		return ctx
	}
	return intercept.WithRecords(ctx, binding{slots.On(c, obj, new(sync.Mutex)), c, obj.GetNamespace()})
}

// binding implements intercept.Records.
type binding struct {
	*slots.Object
	client    client.Client
	namespace string
}

func (b binding) Peek(_ context.Context, id arm.ID) (state.Holder, error) { return b.Holder(id), nil }

func (b binding) Open(ctx context.Context, id arm.ID) (state.Holder, error) { return b.Fetch(ctx, id) }

func (b binding) Fetch(ctx context.Context, id arm.ID) (state.Holder, error) {
	if err := b.Refresh(ctx); err != nil {
		return nil, err
	}
	return b.Holder(id), nil
}

// Inherited implements intercept.Inheritor. It reads an unstructured object, which a manager's client does not cache.
func (b binding) Inherited(ctx context.Context) (map[string]string, error) {
	if b.namespace == "" {
		return nil, nil
	}
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	if err := b.client.Get(ctx, client.ObjectKey{Name: b.namespace}, namespace); client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("reading the Namespace %s: %w", b.namespace, err)
	}
	return namespace.GetAnnotations(), nil
}

func (b binding) Polled(_ context.Context, poll string) (arm.ID, bool) {
	for _, record := range b.Unverified() {
		if record.Write != nil && poll != "" && record.Write.Poll == poll {
			id, err := arm.ParseID(record.ID)
			return id, err == nil
		}
	}
	return arm.ID{}, false
}

func (b binding) Forget(ctx context.Context, id arm.ID, accepted bool) error {
	if accepted {
		return nil // The records went before the DELETE, and the object is the caller's.
	}
	return b.Remove(ctx, id.Contains)
}
