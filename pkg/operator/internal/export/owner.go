package export

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

// markAnnotation is the annotation by which a target is recognized after a restore, which strips or outdates its owner reference.
const markAnnotation = "putless.dev/export"

var exporterKind = v1alpha1.GroupVersion.WithKind("ARMResource")

// markFor covers the names and the resource, so a mark holds neither on a copy of the target, nor for a later object that stands
// for something else. It needs no key: whoever can write the mark can delete the target as well.
func markFor(obj *v1alpha1.ARMResource, id arm.ID, ref armresource.DataRef) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{obj.Namespace, obj.Name, ref.IndexKey(), id.Key()}, "\n")))
	return fmt.Sprintf("%x", sum[:16])
}

// checkOwner fails unless obj may write the existing target, or has no need to. In that case it leaves t with nothing to write.
func (w Writer) checkOwner(ctx context.Context, obj *v1alpha1.ARMResource, t *target) error {
	controller := metav1.GetControllerOfNoCopy(t.current)
	mark, marked := t.current.GetAnnotations()[markAnnotation]
	switch {
	case metav1.IsControlledBy(t.current, obj):
		return nil
	case controller == nil && mark == t.mark, isPredecessor(controller, obj) && (!marked || mark == t.mark):
		return w.confirmStaying(ctx, obj)
	case controller == nil && !marked && t.isUpToDate() && t.hasMetadata():
		// An earlier release may have written it, and so may a user. It serves as it is, and stays theirs.
		w.Log.leave(t.DataRef, exported{t.current.GetResourceVersion(), t.digest})
		t.current = nil
		return nil
	}
	return reconciler.Invalid("ExportConflict",
		fmt.Errorf("spec.exports: %s exists and does not belong to this object: delete it, or export to another name", t.DataRef))
}

// isPredecessor reports whether a reference names an earlier object of obj's name. The garbage collector deletes what that one owned.
func isPredecessor(owner *metav1.OwnerReference, obj *v1alpha1.ARMResource) bool {
	return owner != nil && owner.Name == obj.Name && schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == exporterKind.GroupKind()
}

// confirmStaying asks the API server, since the cache may not show that obj is being deleted and has just orphaned its targets.
// To take one back then would have it deleted after all.
func (w Writer) confirmStaying(ctx context.Context, obj *v1alpha1.ARMResource) error {
	current := &v1alpha1.ARMResource{}
	err := w.API.Get(ctx, client.ObjectKeyFromObject(obj), current)
	if client.IgnoreNotFound(err) == nil && (current.UID != obj.UID || armresource.IsDeleting(current)) {
		return reconciler.Paced(time.Second)
	}
	return err
}

func (t *target) isUpToDate() bool {
	return maps.EqualFunc(armresource.DataOf(t.current), t.data, bytes.Equal)
}

// own makes obj the controller of the target and marks it. It reports whether that is a change.
func (t *target) own(obj *v1alpha1.ARMResource) (changed bool) {
	annotations := t.current.GetAnnotations()
	if metav1.IsControlledBy(t.current, obj) && annotations[markAnnotation] == t.mark {
		return false
	}
	t.current.SetAnnotations(armresource.Merged(annotations, map[string]string{markAnnotation: t.mark}))
	others := slices.DeleteFunc(t.current.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return isPredecessor(&owner, obj) })
	t.current.SetOwnerReferences(append(others, *metav1.NewControllerRef(obj, exporterKind)))
	return true
}

// HandOver gives an object's heir the targets that both export to.
func HandOver(ctx context.Context, api client.Client, from, to *v1alpha1.ARMResource, id arm.ID) error {
	for _, export := range to.Spec.Exports {
		ref := armresource.TargetOf(export)
		t := &target{DataRef: ref, mark: markFor(to, id, ref), current: ref.Object(to.Namespace)}
		err := api.Get(ctx, client.ObjectKeyFromObject(t.current), t.current)
		if err == nil && metav1.IsControlledBy(t.current, from) {
			t.current.SetOwnerReferences(slices.DeleteFunc(t.current.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == from.UID }))
			t.own(to)
			err = api.Update(ctx, t.current)
		}
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("handing %s over to %s: %w", ref, to.Name, err)
		}
	}
	return nil
}

// byOwner indexes Secrets and ConfigMaps by the UID of the ARMResource that controls them.
const byOwner = "owner"

// IndexOwners adds the index that a Writer needs to a cache.
func IndexOwners(ctx context.Context, indexer client.FieldIndexer) error {
	for _, kind := range armresource.DataKinds {
		if err := indexer.IndexField(ctx, kind.Metadata(), byOwner, ownerKeys); err != nil {
			return fmt.Errorf("indexing %ss: %w", kind, err)
		}
	}
	return nil
}

func ownerKeys(obj client.Object) []string {
	if owner := metav1.GetControllerOfNoCopy(obj); owner != nil && owner.Kind == "ARMResource" {
		return []string{string(owner.UID)}
	}
	return nil
}
