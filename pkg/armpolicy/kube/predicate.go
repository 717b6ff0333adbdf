package kube

import (
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/putless/putless/pkg/kube/slots"
)

// IgnoreRecordUpdates drops the update events that change nothing but records. A controller that uses [Bind] needs it,
// unless it filters by generation already: a PUT that keeps failing would otherwise trigger its own retry, with no backoff.
func IgnoreRecordUpdates() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return maps.Equal(e.ObjectOld.GetAnnotations(), e.ObjectNew.GetAnnotations()) ||
			!equality.Semantic.DeepEqual(callersPart(e.ObjectOld), callersPart(e.ObjectNew))
	}}
}

func callersPart(obj client.Object) client.Object {
	part := obj.DeepCopyObject().(client.Object)
	part.SetAnnotations(slots.Without(part.GetAnnotations()))
	part.SetResourceVersion("")
	part.SetManagedFields(nil)
	return part
}
