package adapter

import (
	"fmt"
	"strings"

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

// checkUnmoved is the reconciler's own check, for an object of an earlier release that has lost its record and has no condition Owned yet.
func checkUnmoved(obj *v1alpha1.ARMResource, id arm.ID) error {
	if known := obj.Status.ID; known != "" && !strings.EqualFold(known, id.String()) && armresource.IsBound(obj) {
		return reconciler.Invalid(reasonIDChanged, fmt.Errorf("the object manages %s, and cannot move to %s: undo the change, or make a new object", known, id))
	}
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
