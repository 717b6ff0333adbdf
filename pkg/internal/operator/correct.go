package operator

import (
	"context"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/reconciler"
)

// isBound reports whether the object may have written the resource in status.id. Until then its address can be corrected.
func isBound(obj *v1alpha1.ARMResource) bool { return hasFinalizer(obj) && !wasDuplicate(obj) }

// mayBeCorrected reports whether status.id may be that of an address which an edit has since replaced.
func mayBeCorrected(obj *v1alpha1.ARMResource) bool {
	return obj.Status.Correctable && obj.Status.ObservedGeneration != obj.Generation && !isBound(obj)
}

// isPlacedUnder reports whether the object has its ID from this parent, and not from one that was mistyped.
func isPlacedUnder(obj, parent *v1alpha1.ARMResource) bool {
	id, scope := obj.Status.ID, parent.Status.ID
	return id != "" && isBound(obj) || len(id) > len(scope) && strings.EqualFold(id[:len(scope)+1], scope+"/")
}

// checkUnmoved is the reconciler's check of the record, made on the status, which outlasts a lost record.
func checkUnmoved(obj *v1alpha1.ARMResource, id arm.ID) error {
	if known := obj.Status.ID; known != "" && !strings.EqualFold(known, id.String()) && isBound(obj) {
		return reconciler.Invalid(reasonIDChanged, fmt.Errorf("the object manages %s, and cannot move to %s: undo the change, or make a new object", known, id))
	}
	return nil
}

// correctID stores a corrected ID before anything is written there. If a crash left the mistyped one
// in the status of an object with a finalizer, a deletion after the loss of the record would go to it.
func (a *adapter) correctID(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID) error {
	if obj.Status.ID == "" || strings.EqualFold(obj.Status.ID, id.String()) || isDeleting(obj) {
		return nil
	}
	corrected := obj.DeepCopy()
	corrected.Status.ID = id.String()
	if err := a.api.Status().Patch(ctx, corrected, client.MergeFromWithOptions(obj, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("correcting status.id: %w", err)
	}
	obj.Status.ID, obj.ResourceVersion = id.String(), corrected.ResourceVersion
	return nil
}

// reportAddress must come before observedGeneration is set.
//
// The API server admits an edit by the status, which lags behind the first PUT. An edit that slips in is never acted on,
// since the record has the ID. The object then stays correctable until its spec names that ID again, so the edit can be undone.
func reportAddress(status *v1alpha1.ARMResourceStatus, report reconciler.Report) {
	if edited := status.ObservedGeneration != report.Generation; report.ID != "" || edited && !report.Written {
		status.ID = report.ID
	}
	status.Correctable = !report.Written || status.Correctable && !report.Located
}
