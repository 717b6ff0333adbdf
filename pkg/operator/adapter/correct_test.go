package adapter

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/putless/putless/pkg/arm"
)

func TestTheStatusHasTheIDBeforeACorrectableObjectWrites(t *testing.T) {
	id, err := arm.ParseID(groupID + "/providers/A.B/c/x")
	must(t, err)
	for _, before := range []string{"", groupID + "/providers/A.B/c/mistyped"} {
		obj := resource(t, "x", "")
		obj.Status.ID, obj.Status.Correctable = before, true
		cluster := fake.NewClientBuilder().WithScheme(testScheme(t)).WithObjects(obj).WithStatusSubresource(obj).Build()
		must(t, (&adapter{cache: cluster, api: cluster}).Prepare(t.Context(), obj, id))
		must(t, cluster.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
		if obj.Status.ID != id.String() {
			t.Errorf("status.id went from %q to %q", before, obj.Status.ID)
		}
	}
}
