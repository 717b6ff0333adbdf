package armresource

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// Prerequisite is what one ARMResource waits for in another: that it is Ready, or only that its resource has settled, which comes before its exports.
type Prerequisite struct {
	Name  v1alpha1.ObjectName
	Ready bool
}

// Prerequisites returns what obj may wait for before its resource settles, and if ready is set, before it is Ready.
func Prerequisites(obj *v1alpha1.ARMResource, ready bool) (all []Prerequisite) {
	if parent := obj.Spec.Parent; parent != nil && parent.Name != "" {
		all = append(all, Prerequisite{parent.Name, true})
	}
	for _, r := range ReferencesInUse(&obj.Spec, ready) {
		if r.ResourceRef != nil {
			all = append(all, Prerequisite{r.ResourceRef.Name, false})
		}
	}
	for _, on := range Awaited(obj) {
		all = append(all, Prerequisite{on.Name, true})
	}
	return all
}

// Awaited returns dependsOn for as long as it holds the object back. Once there is a resource, its drift must not wait for others.
func Awaited(obj *v1alpha1.ARMResource) []v1alpha1.Dependency {
	if len(obj.Spec.DependsOn) == 0 || IsBound(obj) || IsReady(obj) {
		return nil
	}
	return obj.Spec.DependsOn
}

// SiblingKey names another ARMResource in the namespace of obj.
func SiblingKey(obj *v1alpha1.ARMResource, name v1alpha1.ObjectName) client.ObjectKey {
	return client.ObjectKey{Namespace: obj.Namespace, Name: string(name)}
}
