package armresource

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/state"
)

// IsDeleting reports whether the object has been deleted, and only waits for its finalizers.
func IsDeleting(obj *v1alpha1.ARMResource) bool { return !obj.DeletionTimestamp.IsZero() }

// IsReady reports whether obj is Ready for its current generation.
func IsReady(obj *v1alpha1.ARMResource) bool {
	ready := meta.FindStatusCondition(obj.Status.Conditions, "Ready")
	return ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == obj.Generation && !IsDeleting(obj)
}

// MayShowFormerSecrets is for someone who cannot read the object's record. It reports whether Azure may show a secret that the spec no longer
// tells of. That takes an object which has had one, or whose record does not say, and a spec that Azure is not known to have taken.
func MayShowFormerSecrets(obj *v1alpha1.ARMResource) bool {
	record := state.Unverified(obj.Annotations)
	hadSecrets := record.Secrets != "" || record.SecretsLost || record.Declared == "" && IsBound(obj)
	taken := IsReady(obj) && !obj.Status.Paused && meta.FindStatusCondition(obj.Status.Conditions, "Ready").Reason == "Synced"
	return hadSecrets && !taken
}

// IsLeaving reports whether the object is being deleted, and is not done with its resource.
func IsLeaving(obj *v1alpha1.ARMResource) bool { return IsDeleting(obj) && HasFinalizer(obj) }

// HasFinalizer reports whether the object has one of ours.
func HasFinalizer(obj *v1alpha1.ARMResource) bool {
	return slices.Contains(obj.Finalizers, goal.Finalizer) || slices.Contains(obj.Finalizers, goal.ProvisionalFinalizer)
}

// IsBound reports whether the object owns the resource in status.id, or did until that went missing. A restored or copied one does not.
func IsBound(obj *v1alpha1.ARMResource) bool {
	stored, _ := owned.Stored(obj.Status.Conditions)
	return stored.HasOwned()
}

// HasAccess reports whether Azure has shown that the object has a role on its resource.
func HasAccess(obj *v1alpha1.ARMResource) bool {
	state, _ := owned.Stored(obj.Status.Conditions)
	return state.HasAccess()
}

// IsSomeoneElses reports whether the object has found a resource under its name that it has no consent to take over.
func IsSomeoneElses(obj *v1alpha1.ARMResource) bool {
	stored, _ := owned.Stored(obj.Status.Conditions)
	return stored.Reason == ownership.AlreadyExists
}
