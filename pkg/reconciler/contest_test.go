package reconciler

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
)

type conditionsAdapter struct{ Adapter[*v1alpha1.ARMResource] }

func (conditionsAdapter) Conditions(obj *v1alpha1.ARMResource) *[]metav1.Condition {
	return &obj.Status.Conditions
}

func TestNoClaimIsLostToAnObjectThatHasGone(t *testing.T) {
	holder := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: "holder"}}
	for name, existing := range map[string][]client.Object{"there": {holder}, "gone": nil} {
		t.Run(name, func(t *testing.T) {
			p := deletionPass(t, drift.Record{}, existing...)
			p.adapter, p.apiReader = conditionsAdapter{}, p.client
			p.reservations.reserve(client.ObjectKeyFromObject(holder), resourceKey(p.address.ID.String()), false)
			winner, err := p.contest(t.Context())
			if _, putOff := errors.AsType[pacedError](err); putOff != (existing == nil) || putOff == (winner != nil) {
				t.Errorf("the winner is %+v, with the error %v", winner, err)
			}
		})
	}
}
