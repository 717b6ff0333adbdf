package operator

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/ownership"
)

func isDeleting(obj *v1alpha1.ARMResource) bool { return !obj.DeletionTimestamp.IsZero() }

// isReady reports whether obj is Ready for its current generation.
func isReady(obj *v1alpha1.ARMResource) bool {
	ready := meta.FindStatusCondition(obj.Status.Conditions, "Ready")
	return ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == obj.Generation && !isDeleting(obj)
}

// isBound reports whether the object has written or adopted the resource in status.id. A restored or copied one has not.
func isBound(obj *v1alpha1.ARMResource) bool {
	return slices.Contains(obj.Finalizers, goal.Finalizer) && !wasDuplicate(obj) && !ownership.DoubtsFinalizer(obj.Status.Conditions)
}

// isLeaving reports whether the object is being deleted, and is not done with its resource.
func isLeaving(obj *v1alpha1.ARMResource) bool { return isDeleting(obj) && hasFinalizer(obj) }

func hasFinalizer(obj *v1alpha1.ARMResource) bool {
	return slices.Contains(obj.Finalizers, goal.Finalizer) || slices.Contains(obj.Finalizers, goal.ProvisionalFinalizer)
}

func wasDuplicate(obj *v1alpha1.ARMResource) bool {
	ready := meta.FindStatusCondition(obj.Status.Conditions, "Ready")
	return ready != nil && ready.Reason == "DuplicateResource"
}
