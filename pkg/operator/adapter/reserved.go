package adapter

import (
	"fmt"
	"slices"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

// KeySecret is in the operator's own namespace, and named as reconciler.LoadKey has it.
const KeySecret = "putless-key"

// alwaysReserved are the names that the manifests give to what configures the operator.
var alwaysReserved = []string{KeySecret, "putless-settings", "putless-rules", "putless-scopes"}

// isReserved reports whether a Secret or ConfigMap of that name, beside obj, configures the operator, or would if it existed.
func (a *adapter) isReserved(obj *v1alpha1.ARMResource, name string) bool {
	return obj.Namespace == a.namespace && (slices.Contains(alwaysReserved, name) || slices.Contains(a.reserved, name))
}

// checkTargets keeps an export from configuring the operator. That an export overwrites nothing is not enough, since the settings and the rules are optional.
func (a *adapter) checkTargets(obj *v1alpha1.ARMResource) error {
	for i, export := range obj.Spec.Exports {
		if target := armresource.TargetOf(export); a.isReserved(obj, target.Name) {
			return reconciler.Invalid(reasonSecretRefused, fmt.Errorf("spec.exports[%d]: %s is the operator's own, and is never written: export to another name", i, target))
		}
	}
	return nil
}
