package armresource

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// ConditionDrifted is true while an outside change is reported and not repaired.
const ConditionDrifted = "Drifted"

// IsDrifted reports whether the object has that condition.
func IsDrifted(obj *v1alpha1.ARMResource) bool {
	return meta.IsStatusConditionTrue(obj.Status.Conditions, ConditionDrifted)
}

// DriftedKeysAnnotation holds DriftedKeys on a Secret or ConfigMap. It is written with the data, so no reader sees one without the other.
const DriftedKeysAnnotation = "putless.dev/drifted-keys"

// DriftedKeys are those that an export has changed while its ARMResource was drifted.
type DriftedKeys struct {
	Exporter string
	Keys     []string
}

// DriftedKeysIn reads the annotation.
func DriftedKeysIn(annotations map[string]string) DriftedKeys {
	exporter, keys, ok := strings.Cut(annotations[DriftedKeysAnnotation], ": ")
	if !ok {
		return DriftedKeys{}
	}
	return DriftedKeys{exporter, strings.Split(keys, ",")}
}

// String returns the value of the annotation, which is "" if there are no keys.
func (d DriftedKeys) String() string {
	if len(d.Keys) == 0 {
		return ""
	}
	return d.Exporter + ": " + strings.Join(d.Keys, ",")
}
