package reconciler

import (
	"context"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// holder keeps a record in an object's annotations.
type holder struct {
	client    client.Client
	obj       client.Object
	finalizer string
}

func (h *holder) Owner() string                  { return string(h.obj.GetUID()) }
func (h *holder) Annotations() map[string]string { return h.obj.GetAnnotations() }

func (h *holder) hasFinalizer() bool { return controllerutil.ContainsFinalizer(h.obj, h.finalizer) }

// Annotate adds the finalizer along with the tombstone that precedes a PUT. An object that never got that far
// has nothing to clean up, and its deletion cannot touch a resource that was there before it.
func (h *holder) Annotate(ctx context.Context, annotations map[string]string, exclusive bool) error {
	patch := metadataPatch{Annotations: map[string]*string{}}
	for name, value := range annotations {
		patch.Annotations[name] = nil
		if value != "" {
			patch.Annotations[name] = &value
		}
	}
	if exclusive {
		patch.ResourceVersion = h.obj.GetResourceVersion()
		if !h.hasFinalizer() && h.obj.GetDeletionTimestamp() == nil {
			patch.Finalizers = new(append(slices.Clone(h.obj.GetFinalizers()), h.finalizer))
		}
	}
	return h.patch(ctx, patch)
}

// setFinalizer adds or removes the finalizer, if need be.
func (h *holder) setFinalizer(ctx context.Context, present bool) error {
	if h.hasFinalizer() == present {
		return nil
	}
	finalizers := slices.DeleteFunc(append([]string{}, h.obj.GetFinalizers()...), func(name string) bool { return name == h.finalizer })
	if present {
		finalizers = append(finalizers, h.finalizer)
	}
	return h.patch(ctx, metadataPatch{ResourceVersion: h.obj.GetResourceVersion(), Finalizers: &finalizers})
}

// metadataPatch is a JSON merge patch, in which UID and ResourceVersion act as preconditions.
type metadataPatch struct {
	UID             types.UID          `json:"uid,omitempty"`
	ResourceVersion string             `json:"resourceVersion,omitempty"`
	Annotations     map[string]*string `json:"annotations,omitempty"`
	Finalizers      *[]string          `json:"finalizers,omitempty"`
}

// patch takes only metadata from the reply: the sync goes on with the spec and generation that it began with.
func (h *holder) patch(ctx context.Context, patch metadataPatch) error {
	patch.UID = h.obj.GetUID()
	data, err := json.Marshal(map[string]metadataPatch{"metadata": patch})
	if err != nil {
		return err
	}
	reply := h.obj.DeepCopyObject().(client.Object)
	if err := h.client.Patch(ctx, reply, client.RawPatch(types.MergePatchType, data)); err != nil {
		return err
	}
	h.obj.SetAnnotations(reply.GetAnnotations())
	h.obj.SetFinalizers(reply.GetFinalizers())
	h.obj.SetResourceVersion(reply.GetResourceVersion())
	return nil
}
