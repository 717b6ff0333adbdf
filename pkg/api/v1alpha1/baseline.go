package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Baseline holds, in its annotations, the proxy's record of the last write to one Azure resource. The proxy creates and deletes it.
// If you delete one, the proxy forwards the next PUT of that resource.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=putless
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","kustomize.toolkit.fluxcd.io/prune=disabled","argocd.argoproj.io/sync-options=Prune=false,Delete=false"}
// +kubebuilder:selectablefield:JSONPath=`.spec.type`
// +kubebuilder:selectablefield:JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="ARM Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="ARM Name",type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="Last PUT",type=string,JSONPath=`.status.lastPut.summary`
// +kubebuilder:printcolumn:name="PUT Age",type=date,JSONPath=`.status.lastPut.time`
// +kubebuilder:printcolumn:name="Drift Age",type=date,JSONPath=`.status.lastDrift.time`
// +kubebuilder:printcolumn:name="Drift Paths",type=string,priority=1,JSONPath=`.status.lastDrift.paths`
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

// BaselineStatus shows what the proxy has recorded. It names fields by path and never shows their values.
// ---
// It is not a subresource, so that one patch writes both the annotations and the status.
type BaselineStatus struct {
	// LastPut is the latest PUT that was needed.
	// +optional
	LastPut *Put `json:"lastPut,omitempty"`

	// LastDrift is the latest change to the resource that was made outside putless.
	// +optional
	LastDrift *Drift `json:"lastDrift,omitempty"`

	// RecentDrifts are the last five changes that were made outside putless, the latest first.
	// +listType=atomic
	// +optional
	RecentDrifts []Drift `json:"recentDrifts,omitempty"`

	// Drifted is true while the change in lastDrift has been reported but not repaired.
	// +optional
	Drifted bool `json:"drifted,omitempty"`

	// KnownDifferences are declared fields that Azure returns with a different value, or does not return.
	// A change to a field that Azure does not return cannot be detected. To repair it on a schedule, set the proxy's --max-age.
	// +listType=atomic
	// +optional
	KnownDifferences []string `json:"knownDifferences,omitempty"`

	// Learned are fields that putless has learned to ignore, because repairs did not restore them. A change to them causes no PUT.
	// A * stands for any element of an array, and " (order)" after an array means that only its order is ignored.
	// +listType=atomic
	// +optional
	Learned []string `json:"learned,omitempty"`

	// LastSeen is when the proxy last got a request for the resource, to within a day.
	// +optional
	LastSeen metav1.Time `json:"lastSeen,omitzero"`
}
