package reconciler

import (
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/ownership"
)

func TestNothingIsGivenToAnObjectThatHasGone(t *testing.T) {
	named := func(uid types.UID) []client.Object {
		return []client.Object{&v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: "other", UID: uid}}}
	}
	deleted := deletedObject()
	deleted.Name, deleted.UID = "other", "cached"
	for name, test := range map[string]struct {
		inCluster []client.Object
		putOff    bool
	}{
		"there":         {named("cached"), false},
		"gone":          {nil, true},
		"made again":    {named("newer"), true},
		"being deleted": {[]client.Object{deleted}, true},
	} {
		p := deletionPass(t, drift.Record{}, test.inCluster...)
		p.apiReader = p.client
		_, err := p.readAfresh(t.Context(), &ownership.Object{Name: "other", UID: "cached"})
		if _, putOff := errors.AsType[pacedError](err); putOff != test.putOff || !putOff && err != nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
