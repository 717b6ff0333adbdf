// Package example is a small typed operator for storage accounts, in two versions: plain.go PUTs on every sync,
// and swap.go replaces it with package reconciler.
//
// +groupName=example.putless.dev
// +versionName=v1
package example

import (
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const finalizer = "example.putless.dev/account"

// Account is a storage account of the same name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Account struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec AccountSpec `json:"spec"`
	// +optional
	Status AccountStatus `json:"status,omitzero"`
}

// AccountSpec is what the account should be.
//
// +kubebuilder:object:generate=true
type AccountSpec struct {
	Subscription  string `json:"subscription"`
	ResourceGroup string `json:"resourceGroup"`
	Location      string `json:"location"`
	// +kubebuilder:validation:Enum=Hot;Cool
	AccessTier string `json:"accessTier"`
}

// AccountStatus says how the last sync went.
//
// +kubebuilder:object:generate=true
type AccountStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// AccountList is a list of Accounts.
//
// +kubebuilder:object:root=true
type AccountList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Account `json:"items"`
}

// AddToScheme registers the kind.
func AddToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "example.putless.dev", Version: "v1"}
	scheme.AddKnownTypes(version, &Account{}, &AccountList{})
	metav1.AddToGroupVersion(scheme, version)
}

// parameters is the body of the PUT, in both versions.
func (a *Account) parameters() armstorage.AccountCreateParameters {
	return armstorage.AccountCreateParameters{
		Location:   &a.Spec.Location,
		Kind:       new(armstorage.KindStorageV2),
		SKU:        &armstorage.SKU{Name: new(armstorage.SKUNameStandardLRS)},
		Properties: &armstorage.AccountPropertiesCreateParameters{AccessTier: new(armstorage.AccessTier(a.Spec.AccessTier))},
	}
}
