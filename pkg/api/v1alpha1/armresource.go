package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ARMResource keeps one Azure resource as declared, and sends a PUT only when something changed.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=arm,categories=putless
// +kubebuilder:metadata:annotations={"helm.sh/resource-policy=keep","kustomize.toolkit.fluxcd.io/prune=disabled","argocd.argoproj.io/sync-options=Prune=false,Delete=false"}
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Drifted",type=string,JSONPath=`.status.conditions[?(@.type=="Drifted")].status`
// +kubebuilder:printcolumn:name="Last PUT",type=string,JSONPath=`.status.lastPut.reason`
// +kubebuilder:printcolumn:name="PUT Age",type=date,JSONPath=`.status.lastPut.time`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type ARMResource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ARMResourceSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	// +optional
	Status ARMResourceStatus `json:"status,omitzero"`
}

// ARMResourceList is a list of ARMResources.
//
// +kubebuilder:object:root=true
type ARMResourceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ARMResource `json:"items"`
}

// ARMResourceSpec is the address of a resource and the body of its PUT.
//
// +kubebuilder:validation:XValidation:rule="self.type == oldSelf.type",message="type is immutable: create another ARMResource",fieldPath=".type"
// +kubebuilder:validation:XValidation:rule="has(self.name) ? has(oldSelf.name) && self.name == oldSelf.name : !has(oldSelf.name)",message="name is immutable, and cannot be added or removed: create another ARMResource",fieldPath=".name"
// +kubebuilder:validation:XValidation:rule="has(self.parent) ? has(oldSelf.parent) && self.parent == oldSelf.parent : !has(oldSelf.parent)",message="parent is immutable, and cannot be added or removed: create another ARMResource",fieldPath=".parent"
type ARMResourceSpec struct {
	// Type is the full resource type, such as Microsoft.Network/virtualNetworks/subnets. It is immutable.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\w-]+(\.[\w-]+)*(/[\w-]+(\.[\w-]+)*)+$')`,message="must be a namespace and a type, such as Microsoft.Storage/storageAccounts"
	Type string `json:"type"`

	// APIVersion is ARM's api-version for the type, such as "2024-08-01".
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^(\d{4}-\d{2}-\d{2}|\d+\.\d+)([-.][0-9A-Za-z]+)*$')`,message="must be an ARM api-version, such as 2024-08-01 or 2024-08-01-preview"
	APIVersion string `json:"apiVersion"`

	// Name is the name in Azure, by default metadata.name. It is immutable.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'[/\\?#]|\.\.')`,message="must be a single name, without slashes, ?, # or two dots in a row; a child names its parent in spec.parent"
	// +optional
	Name string `json:"name,omitempty"`

	// Parent is the scope or resource that holds this one, by default the operator's subscription. It is immutable.
	// +optional
	Parent *Parent `json:"parent,omitempty"`

	// Body is the JSON body of the PUT, as Azure's REST reference gives it.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Body runtime.RawExtension `json:"body,omitzero"`

	// ValuesFrom fills places in the body from other objects in this namespace.
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=path
	// +optional
	ValuesFrom []ValueFrom `json:"valuesFrom,omitempty"`

	// Exports copies values from Azure to Secrets and ConfigMaps that this object owns.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a == b || a.key == b.key && (has(a.secretName) && has(b.secretName) && a.secretName == b.secretName || has(a.configMapName) && has(b.configMapName) && a.configMapName == b.configMapName)))",message="two exports write the same key of the same object"
	// +listType=atomic
	// +optional
	Exports []Export `json:"exports,omitempty"`

	// Rules add to the operator's rules for this type.
	// +optional
	Rules *Rules `json:"rules,omitempty"`

	// SyncPeriod is the time between reads of Azure, such as 10m, or "never". The default is the operator's.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self == 'never' || (self.matches(r'^(\d{1,5}(\.\d{1,3})?(ms|s|m|h)){1,4}$') && duration(self) > duration('0s'))`,message="must be never, or a duration above zero in h, m, s or ms, such as 10m or 1h30m"
	// +optional
	SyncPeriod string `json:"syncPeriod,omitempty"`

	// MaxAge, such as 168h, sends a PUT when the last one is that old. It repairs fields that Azure never returns.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^(\d{1,5}(\.\d{1,3})?(ms|s|m|h)){1,4}$') && duration(self) > duration('0s')`,message="must be a duration above zero in h, m, s or ms, such as 168h"
	// +optional
	MaxAge string `json:"maxAge,omitempty"`
}

// Parent names a parent by its ARM ID or by its ARMResource.
//
// +kubebuilder:validation:XValidation:rule="has(self.id) != has(self.name)",message="set exactly one of id and name"
type Parent struct {
	// ID is an ARM ID, or "/" for the tenant.
	// +kubebuilder:validation:MaxLength=4096
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^(/|/(?i:subscriptions|providers)/[^/?#]+(/[^/?#]+/[^/?#]+)*)$')`,message="must be an ARM ID, such as /subscriptions/ID/resourceGroups/NAME, or / for the tenant"
	// +optional
	ID string `json:"id,omitempty"`

	// Name is another ARMResource in this namespace.
	// +optional
	Name ObjectName `json:"name,omitempty"`
}

// ValueFrom sets one place in the body.
//
// +kubebuilder:validation:XValidation:rule="(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.resourceRef) ? 1 : 0) == 1",message="set exactly one of secretKeyRef, configMapKeyRef and resourceRef"
type ValueFrom struct {
	// Path is the place in the body. Objects on the way are created; array elements must exist.
	Path Pointer `json:"path"`

	// SecretKeyRef takes a string from a Secret.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`

	// ConfigMapKeyRef takes a string from a ConfigMap.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`

	// ResourceRef takes a value of any JSON type from what Azure returns for another ARMResource.
	// +optional
	ResourceRef *ResourceRef `json:"resourceRef,omitempty"`
}

// KeyRef names one key of a Secret or a ConfigMap in this namespace.
type KeyRef struct {
	Name ObjectName `json:"name"`
	Key  DataKey    `json:"key"`
}

// ResourceRef names one value of another ARMResource in this namespace.
type ResourceRef struct {
	Name ObjectName `json:"name"`
	// Path is the place in that resource's GET, such as /id.
	Path Pointer `json:"path"`
}

// Export copies one value from Azure to one key.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretName) != has(self.configMapName)",message="set exactly one of secretName and configMapName"
// +kubebuilder:validation:XValidation:rule="!(has(self.action) && has(self.configMapName))",message="an action returns secrets, which may not go to a ConfigMap: use secretName"
type Export struct {
	// SecretName is the Secret to write.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// ConfigMapName is the ConfigMap to write.
	// +optional
	ConfigMapName ObjectName `json:"configMapName,omitempty"`

	// Key receives the value: a string as it is, anything else as JSON.
	Key DataKey `json:"key"`

	// Path is the place in the resource's GET, or in the action's reply.
	Path Pointer `json:"path"`

	// Action is a POST that lists secrets, such as listKeys.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[Ll][Ii][Ss][Tt][\w-]*$')`,message="must be one word that starts with list, such as listKeys"
	// +optional
	Action string `json:"action,omitempty"`
}

// Pointer is a JSON Pointer (RFC 6901) with no empty segment.
//
// +kubebuilder:validation:MaxLength=1024
// +kubebuilder:validation:XValidation:rule=`self.matches(r'^(/([^/~]|~[01])+)+$')`,message="must be a JSON Pointer, such as /properties/state; within a name, write ~ as ~0 and / as ~1"
type Pointer string

// ObjectName is the name of a Kubernetes object.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')`,message="must be the name of an object in this namespace: lower-case letters, digits, - and ."
type ObjectName string

// DataKey is a key of a Secret or a ConfigMap.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[-.\w]+$') && self != '.' && !self.startsWith('..')`,message="must be a key of a Secret or ConfigMap: letters, digits, -, _ and ."
type DataKey string
