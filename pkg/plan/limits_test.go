package plan

import (
	"testing"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

func TestAListPastTheLimitOfTheCRDIsRefused(t *testing.T) {
	obj := &v1alpha1.ARMResource{Spec: v1alpha1.ARMResourceSpec{Type: "A.B/c", APIVersion: "2024-01-01", DependsOn: make([]v1alpha1.Dependency, 64)}}
	obj.Name = "x"
	if err := checkShape(obj); err != nil {
		t.Error(err)
	}
	obj.Spec.ValuesFrom = make([]v1alpha1.ValueFrom, 257)
	if err := checkShape(obj); err == nil || err.Error() != "spec.valuesFrom has 257 entries, and the limit is 256" {
		t.Errorf("got %v", err)
	}
}
