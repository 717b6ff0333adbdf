package reconciler

import (
	"context"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/kube/metadata"
	"github.com/putless/putless/pkg/state"
)

// provisionalFinalizer stands in for the real one while a PUT may have reached a resource that is not ours.
// It delays the object's deletion until we have seen it, but does not prove ownership.
const provisionalFinalizer = goal.ProvisionalFinalizer

// holder keeps a record in an object's annotations, and the finalizer that goes with that record.
// Should the record be lost, the finalizer alone says whether there is something of ours to delete.
type holder struct {
	client    client.Client
	apiReader client.Reader
	key       *fingerprint.Key
	obj       client.Object
	finalizer string
}

func (r *reconciler[T]) holderOf(obj client.Object) *holder {
	return &holder{client: r.client, apiReader: r.apiReader, key: r.opts.Key, obj: obj, finalizer: r.opts.Finalizer}
}

func (h *holder) Owner() string                  { return string(h.obj.GetUID()) }
func (h *holder) Name() string                   { return client.ObjectKeyFromObject(h.obj).String() }
func (h *holder) Annotations() map[string]string { return h.obj.GetAnnotations() }

func (h *holder) has(finalizer string) bool {
	return controllerutil.ContainsFinalizer(h.obj, finalizer)
}

// hasFinalizer reports whether the object has the real finalizer or the provisional one.
func (h *holder) hasFinalizer() bool { return h.has(h.finalizer) || h.has(provisionalFinalizer) }

// finalizerFor returns "" for a record that leaves nothing to clean up.
func (h *holder) finalizerFor(record drift.Record) string {
	switch {
	case record.Owns():
		return h.finalizer
	case record.MayHaveWritten():
		return provisionalFinalizer
	}
	return ""
}

// Annotate changes the finalizer in the same write as the record. An object that is being deleted can get no new one.
//
// Every write is conditional, or a former leader could replace its successor's record. One that is not exclusive
// is tried again if something other than the record has changed: the object may have moved to another shard,
// which needs the outcome of our PUT. After a conflict the store still has the record in memory.
func (h *holder) Annotate(ctx context.Context, annotations map[string]string, exclusive bool) error {
	err := h.annotate(ctx, annotations)
	if exclusive || !apierrors.IsConflict(err) {
		return err
	}
	current := h.obj.DeepCopyObject().(client.Object)
	current.SetAnnotations(nil) // Decoding would add to the map.
	current.SetFinalizers(nil)
	if h.apiReader.Get(ctx, client.ObjectKeyFromObject(h.obj), current) != nil || current.GetUID() != h.obj.GetUID() {
		return err
	}
	//safeguard:later-records-on-condition
	if current.GetAnnotations()[state.RecordAnnotation] != h.Annotations()[state.RecordAnnotation] {
		return err
	}
	// The pass goes on with the object as it saw it, so its further writes conflict and the next pass sees the change.
	latest := *h
	latest.obj = current
	return latest.annotate(ctx, annotations)
}

func (h *holder) annotate(ctx context.Context, annotations map[string]string) error {
	patch := metadata.Patch{ResourceVersion: h.obj.GetResourceVersion(), Annotations: map[string]*string{}}
	for name, value := range annotations {
		patch.Annotations[name] = nil
		if value != "" {
			patch.Annotations[name] = &value
		}
	}
	record, err := state.Read(h.key, h.Owner(), annotations)
	if err != nil {
		return err
	}
	if h.obj.GetDeletionTimestamp() == nil {
		patch.Finalizers = h.finalizersWith(h.finalizerFor(record))
	}
	return h.patch(ctx, patch)
}

// setFinalizer leaves the object with this finalizer of ours, or with none for "".
func (h *holder) setFinalizer(ctx context.Context, finalizer string) error {
	finalizers := h.finalizersWith(finalizer)
	if finalizers == nil {
		return nil
	}
	return h.patch(ctx, metadata.Patch{ResourceVersion: h.obj.GetResourceVersion(), Finalizers: finalizers})
}

// finalizersWith returns the object's finalizers with only the wanted one of ours, or nil if that is no change.
func (h *holder) finalizersWith(wanted string) *[]string {
	finalizers := slices.DeleteFunc(append([]string{}, h.obj.GetFinalizers()...), func(name string) bool {
		return name != wanted && (name == h.finalizer || name == provisionalFinalizer)
	})
	if wanted != "" && !h.has(wanted) {
		finalizers = append(finalizers, wanted)
	}
	if slices.Equal(finalizers, h.obj.GetFinalizers()) {
		return nil
	}
	return &finalizers
}

// disown removes the record, and leaves only the provisional finalizer.
func (h *holder) disown(ctx context.Context) error {
	patch := metadata.Patch{
		ResourceVersion: h.obj.GetResourceVersion(), Annotations: map[string]*string{}, Finalizers: h.finalizersWith(provisionalFinalizer),
	}
	for _, name := range goal.RecordAnnotations {
		patch.Annotations[name] = nil
	}
	return h.patch(ctx, patch)
}

// patch takes only metadata from the reply: the sync goes on with the spec and generation that it began with.
func (h *holder) patch(ctx context.Context, patch metadata.Patch) error {
	reply, err := patch.Send(ctx, h.client, h.obj)
	if err != nil {
		return err
	}
	h.obj.SetAnnotations(reply.GetAnnotations())
	h.obj.SetFinalizers(reply.GetFinalizers())
	h.obj.SetResourceVersion(reply.GetResourceVersion())
	return nil
}

// Size implements state.Sized.
func (h *holder) Size() int {
	data, _ := json.Marshal(h.obj) // It was decoded from the API server.
	return len(data)
}
