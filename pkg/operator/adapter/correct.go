package adapter

import (
	"context"
	"fmt"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

// mayBeCorrected reports whether status.id may be that of an address which an edit has since replaced.
func mayBeCorrected(obj *v1alpha1.ARMResource) bool {
	return obj.Status.Correctable && obj.Status.ObservedGeneration != obj.Generation && !armresource.IsBound(obj)
}

// isPlacedUnder reports whether the object has its ID from this parent, and not from one that was mistyped.
func isPlacedUnder(obj, parent *v1alpha1.ARMResource) bool {
	id, scope := obj.Status.ID, parent.Status.ID
	return id != "" && armresource.IsBound(obj) || len(id) > len(scope) && strings.EqualFold(id[:len(scope)+1], scope+"/")
}

// checkUnmoved is the reconciler's check of the record, made on the status, which outlasts a lost record.
func checkUnmoved(obj *v1alpha1.ARMResource, id arm.ID) error {
	if known := obj.Status.ID; known != "" && !strings.EqualFold(known, id.String()) && armresource.IsBound(obj) {
		return reconciler.Invalid(reasonIDChanged, fmt.Errorf("the object manages %s, and cannot move to %s: undo the change, or make a new object", known, id))
	}
	return nil
}

// storeID puts the ID in the status before anything is written there, if the status admits edits or has another ID.
// Otherwise, after a crash and the loss of the record, a deletion would go to the mistyped ID, or to whatever the spec says by then.
func (a *adapter) storeID(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID) error {
	if obj.Status.ID == "" && !obj.Status.Correctable || strings.EqualFold(obj.Status.ID, id.String()) || armresource.IsDeleting(obj) {
		return nil
	}
	corrected := obj.DeepCopy()
	corrected.Status.ID = id.String()
	if err := a.api.Status().Patch(ctx, corrected, client.MergeFromWithOptions(obj, client.MergeFromWithOptimisticLock{})); err != nil {
		return fmt.Errorf("storing status.id: %w", err)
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
