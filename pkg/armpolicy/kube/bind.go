// Package kube keeps the records of [github.com/putless/putless/pkg/armpolicy] in the annotations of
// Kubernetes objects, where they outlive the process.
package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/intercept"
	"github.com/putless/putless/pkg/kube/metadata"
	"github.com/putless/putless/pkg/state"
)

const (
	fieldOwner = client.FieldOwner("putless")
	// maxAttempts is how often a patch is tried when it conflicts with writes to other parts of the object.
	maxAttempts = 10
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
	return intercept.WithRecords(ctx, &binding{client: c, obj: obj})
}

// binding implements intercept.Records. The object's record annotations are always the newest that it has seen.
type binding struct {
	client client.Client

	mu  sync.Mutex
	obj client.Object
	// version is the resourceVersion that those annotations were last read from.
	version string
	// settings are the annotations that steer a write, as of that version. They may be newer than the caller's.
	settings map[string]string
}

func (b *binding) Peek(_ context.Context, id arm.ID) (state.Holder, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.holder(id), nil
}

func (b *binding) Open(ctx context.Context, id arm.ID) (state.Holder, error) { return b.Fetch(ctx, id) }

func (b *binding) Fetch(ctx context.Context, id arm.ID) (state.Holder, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.refresh(ctx); err != nil {
		return nil, err
	}
	return b.holder(id), nil
}

// Inherited implements intercept.Inheritor. It reads an unstructured object, which a manager's client does not cache.
func (b *binding) Inherited(ctx context.Context) (map[string]string, error) {
	b.mu.Lock()
	name := b.obj.GetNamespace()
	b.mu.Unlock()
	if name == "" {
		return nil, nil
	}
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	if err := b.client.Get(ctx, client.ObjectKey{Name: name}, namespace); client.IgnoreNotFound(err) != nil && !apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("reading the Namespace %s: %w", name, err)
	}
	return namespace.GetAnnotations(), nil
}

func (b *binding) Polled(_ context.Context, poll string) (arm.ID, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, record := range slots(b.obj.GetAnnotations()) {
		if record.Write != nil && poll != "" && record.Write.Poll == poll {
			id, err := arm.ParseID(record.ID)
			return id, err == nil
		}
	}
	return arm.ID{}, false
}

func (b *binding) Forget(ctx context.Context, id arm.ID, accepted bool) error {
	if accepted {
		return nil // The records went before the DELETE, and the object is the caller's.
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := b.refresh(ctx); err != nil {
		return client.IgnoreNotFound(err)
	}
	return b.write(ctx, func(annotations map[string]string) (map[string]*string, error) {
		changes := map[string]*string{}
		for slot, record := range slots(annotations) {
			if intercept.Within(record.ID, id) {
				maps.Copy(changes, slot.changes(nil))
			}
		}
		return changes, nil
	})
}

// write applies the changes that plan returns, and plans again if the object has changed meanwhile.
func (b *binding) write(ctx context.Context, plan func(annotations map[string]string) (map[string]*string, error)) error {
	for attempt := 1; ; attempt++ {
		changes, err := plan(b.obj.GetAnnotations())
		if err != nil || len(changes) == 0 {
			return err
		}
		if b.version != "" {
			from := b.version
			if err = b.patch(ctx, metadata.Patch{ResourceVersion: from, Annotations: changes}); err == nil && b.obj.GetResourceVersion() == from {
				b.obj.SetResourceVersion(b.version)
			}
			if !apierrors.IsConflict(err) || attempt == maxAttempts {
				return err
			}
		}
		if err := b.refresh(ctx); err != nil {
			return err
		}
	}
}

// refresh reads the object with a patch that changes nothing, since a Get may be answered by a stale cache.
func (b *binding) refresh(ctx context.Context) error {
	return b.patch(ctx, metadata.Patch{}, client.DryRunAll)
}

// patch gives the object only the records from the reply: the caller may have changes that it has not saved.
func (b *binding) patch(ctx context.Context, patch metadata.Patch, opts ...client.PatchOption) error {
	reply, err := patch.Send(ctx, b.client, b.obj, append(opts, fieldOwner)...)
	if err != nil {
		return fmt.Errorf("patching %s: %w", client.ObjectKeyFromObject(b.obj), err)
	}
	annotations := withoutRecords(b.obj.GetAnnotations())
	b.settings = map[string]string{}
	for name, value := range reply.GetAnnotations() {
		if holdsRecord(name) {
			annotations[name] = value
		} else if slices.Contains(settingNames, name) {
			b.settings[name] = value
		}
	}
	if !maps.Equal(annotations, b.obj.GetAnnotations()) {
		b.obj.SetAnnotations(annotations)
	}
	b.version = reply.GetResourceVersion()
	return nil
}
