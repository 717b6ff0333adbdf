package reconciler

import (
	"context"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/kube/metadata"
	"github.com/putless/putless/pkg/state"
)

// holder keeps a record in an object's annotations, and the finalizer that goes with that record.
type holder struct {
	client    client.Client
	apiReader client.Reader
	key       *fingerprint.Key
	obj       client.Object
	finalizer string
	fence     func() error
}

func (r *reconciler[T]) holderOf(obj client.Object) *holder {
	return &holder{client: r.client, apiReader: r.core.apiReader, key: r.core.opts.Key, obj: obj, finalizer: r.core.opts.Finalizer, fence: r.peers.Fence}
}

func (h *holder) Owner() string                  { return string(h.obj.GetUID()) }
func (h *holder) Name() string                   { return client.ObjectKeyFromObject(h.obj).String() }
func (h *holder) Annotations() map[string]string { return h.obj.GetAnnotations() }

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
	if current.GetAnnotations()[state.RecordAnnotation] != h.Annotations()[state.RecordAnnotation] {
		return err
	}
	// The pass goes on with the object as it saw it, so its further writes conflict and the next pass sees the change.
	latest := *h
	latest.obj = current
	return latest.annotate(ctx, annotations)
}

func (h *holder) annotate(ctx context.Context, annotations map[string]string) error {
	//safeguard:records-on-condition
	seen := h.obj.GetResourceVersion()
	patch := metadata.Patch{ResourceVersion: seen, Annotations: map[string]*string{}}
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
		patch.Finalizers = h.finalizersWith(record.Bound())
	}
	return h.patch(ctx, patch)
}

func (h *holder) setNotes(ctx context.Context, notes string) error {
	if notes == "" || notes == h.Annotations()[annotation.Detached] {
		return nil
	}
	return h.patch(ctx, metadata.Patch{ResourceVersion: h.obj.GetResourceVersion(), Annotations: map[string]*string{annotation.Detached: &notes}})
}

func (h *holder) isOurs(finalizer string) bool {
	return finalizer == h.finalizer || finalizer == goal.ProvisionalFinalizer
}

func (h *holder) hasFinalizer() bool { return slices.ContainsFunc(h.obj.GetFinalizers(), h.isOurs) }

func (h *holder) setFinalizer(ctx context.Context, wanted bool) error {
	finalizers := h.finalizersWith(wanted)
	if finalizers == nil {
		return nil
	}
	return h.patch(ctx, metadata.Patch{ResourceVersion: h.obj.GetResourceVersion(), Finalizers: finalizers})
}

// finalizersWith returns the object's finalizers with ours or without it, or nil if that is no change.
func (h *holder) finalizersWith(wanted bool) *[]string {
	if wanted && controllerutil.ContainsFinalizer(h.obj, h.finalizer) || !wanted && !h.hasFinalizer() {
		return nil
	}
	finalizers := slices.DeleteFunc(append([]string{}, h.obj.GetFinalizers()...), h.isOurs)
	if wanted {
		finalizers = append(finalizers, h.finalizer)
	}
	return &finalizers
}

// patch takes only metadata from the reply: the sync goes on with the spec and generation that it began with.
func (h *holder) patch(ctx context.Context, patch metadata.Patch) error {
	if err := h.fence(); err != nil {
		return err
	}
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
