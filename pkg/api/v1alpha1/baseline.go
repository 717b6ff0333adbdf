package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Baseline holds the proxy's record of one Azure resource, in its annotations. The proxy makes and removes it.
// Deleting one costs one PUT.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=putless
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","kustomize.toolkit.fluxcd.io/prune=disabled","argocd.argoproj.io/sync-options=Prune=false,Delete=false"}
// +kubebuilder:selectablefield:JSONPath=`.spec.type`
// +kubebuilder:selectablefield:JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="ARM Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="ARM Name",type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="Last PUT",type=date,JSONPath=`.status.lastPut.time`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.lastPut.reason`
// +kubebuilder:printcolumn:name="Last Drift",type=date,JSONPath=`.status.lastDrift.time`
// +kubebuilder:printcolumn:name="Drifted",type=string,priority=1,JSONPath=`.status.lastDrift.paths`
// +kubebuilder:printcolumn:name="ID",type=string,priority=1,JSONPath=`.spec.id`
type Baseline struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec is immutable"
	Spec BaselineSpec `json:"spec"`
	// +optional
	Status BaselineStatus `json:"status,omitzero"`
}

// BaselineList is a list of Baselines.
//
// +kubebuilder:object:root=true
type BaselineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Baseline `json:"items"`
}

// BaselineSpec names the resource, in the letter case of its first PUT.
type BaselineSpec struct {
	// ID is the resource's ARM ID.
	ID string `json:"id"`
	// Type is the ARM type, such as Microsoft.Network/virtualNetworks.
	Type string `json:"type"`
	// Name is the last segment of the ID.
	Name string `json:"name"`
}

// BaselineStatus shows the record, with paths and never values. It is no subresource, so that one patch writes both.
type BaselineStatus struct {
	// LastPut is the latest PUT that was needed.
	// +optional
	LastPut *Put `json:"lastPut,omitempty"`

	// LastDrift is the latest outside change that was found.
	// +optional
	LastDrift *Drift `json:"lastDrift,omitempty"`

	// RecentDrifts are the last five outside changes that were found, the latest first.
	// +listType=atomic
	// +optional
	RecentDrifts []Drift `json:"recentDrifts,omitempty"`

	// Drifted is set while the last drift is reported and not repaired.
	// +optional
	Drifted bool `json:"drifted,omitempty"`

	// KnownDifferences are declared paths that Azure returns otherwise, or not at all.
	// Drift in a field that Azure does not return goes unseen until the proxy's --max-age.
	// +listType=atomic
	// +optional
	KnownDifferences []string `json:"knownDifferences,omitempty"`

	// Learned are paths that repairs have proved to move by themselves. A change there alone draws no PUT.
	// A * stands for any element of an array, and " (order)" follows an array whose order alone is learned.
	// +listType=atomic
	// +optional
	Learned []string `json:"learned,omitempty"`

	// LastSeen is, to within a day, when a request for the resource last came through.
	// +optional
	LastSeen metav1.Time `json:"lastSeen,omitzero"`
}
