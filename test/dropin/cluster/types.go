// Package cluster is the kind of a second example operator, which is shaped like real ones: one object has several resources,
// and others write some of them too. The packages beside this one hold its reconciler in three versions.
//
// +groupName=example.putless.dev
// +versionName=v1
package cluster

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The operator's own finalizer and condition.
const (
	Finalizer           = "example.putless.dev/cluster"
	InfrastructureReady = "InfrastructureReady"
)

// Cluster is a resource group with a network, a security group and a storage account, all of its name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Cluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// Spec is what the resources should be.
//
// +kubebuilder:object:generate=true
type Spec struct {
	Subscription string `json:"subscription"`
	Location     string `json:"location"`
	AddressSpace string `json:"addressSpace"`
	APIPort      string `json:"apiPort"`
	AccessTier   string `json:"accessTier"`
}

// Status says how the last sync went.
//
// +kubebuilder:object:generate=true
type Status struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// BlobEndpoint is set once all resources have been made.
	BlobEndpoint string `json:"blobEndpoint,omitempty"`
	// Ownership is for the version with the Syncer, by ARM ID.
	Ownership map[string]string `json:"ownership,omitempty"`
}

// ClusterList is a list of Clusters.
//
// +kubebuilder:object:root=true
type ClusterList struct { //nolint:revive // Kubernetes finds a list by the name of its kind.
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Cluster `json:"items"`
}

// AddToScheme registers the kind.
func AddToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "example.putless.dev", Version: "v1"}
	scheme.AddKnownTypes(version, &Cluster{}, &ClusterList{})
	metav1.AddToGroupVersion(scheme, version)
}
