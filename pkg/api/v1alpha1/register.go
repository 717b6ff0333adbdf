// Package v1alpha1 holds the kinds ARMResource, which declares one Azure resource of any type, and Baseline, the proxy's record of one.
//
// The fields of the kinds are promised, and this Go package is not.
// It is not part of the library that the manual describes, and may change in any release.
//
// +kubebuilder:object:generate=true
// +groupName=putless.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "putless.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds in this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ARMResource{}, &ARMResourceList{}, &Baseline{}, &BaselineList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
