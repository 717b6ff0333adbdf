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
// +kubebuilder:printcolumn:name="Last PUT",type=string,JSONPath=`.status.lastPut.summary`
// +kubebuilder:printcolumn:name="PUT Age",type=date,JSONPath=`.status.lastPut.time`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Owned",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Owned")].reason`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="self.spec.type == oldSelf.spec.type || has(oldSelf.status) && has(oldSelf.status.correctable) && oldSelf.status.correctable",message="type is immutable, unless status.correctable says that nothing was written: create another ARMResource",fieldPath=".spec.type"
// +kubebuilder:validation:XValidation:rule="(has(self.spec.name) ? has(oldSelf.spec.name) && self.spec.name == oldSelf.spec.name : !has(oldSelf.spec.name)) || has(oldSelf.status) && has(oldSelf.status.correctable) && oldSelf.status.correctable",message="name is immutable, and cannot be added or removed, unless status.correctable says that nothing was written: create another ARMResource",fieldPath=".spec.name"
// +kubebuilder:validation:XValidation:rule="(has(self.spec.parent) ? has(oldSelf.spec.parent) && (self.spec.parent == oldSelf.spec.parent || has(self.spec.parent.name) && has(oldSelf.spec.parent.name)) : !has(oldSelf.spec.parent)) || has(oldSelf.status) && has(oldSelf.status.correctable) && oldSelf.status.correctable",message="parent is immutable, and cannot be added or removed, unless status.correctable says that nothing was written: create another ARMResource",fieldPath=".spec.parent"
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
// +kubebuilder:validation:XValidation:rule="!(has(self.name) && has(self.nameFrom))",message="set at most one of name and nameFrom"
type ARMResourceSpec struct {
	// Type is the full resource type, such as Microsoft.Network/virtualNetworks/subnets. It can be changed only while status.correctable is true.
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[\w-]+(\.[\w-]+)*(/[\w-]+(\.[\w-]+)*)+$')`,message="must be a namespace and a type, such as Microsoft.Storage/storageAccounts"
	Type string `json:"type"`

	// APIVersion is ARM's api-version for the type, such as "2024-08-01".
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^(\d{4}-\d{2}-\d{2}|\d+\.\d+)([-.][0-9A-Za-z]+)*$')`,message="must be an ARM api-version, such as 2024-08-01 or 2024-08-01-preview"
	APIVersion string `json:"apiVersion"`

	// Name is the name in Azure, by default metadata.name. It can be changed only while status.correctable is true.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:XValidation:rule=`!self.matches(r'[/\\?#]|\.\.')`,message="must be a single name, without slashes, ?, # or two dots in a row; a child names its parent in spec.parent"
	// +optional
	Name string `json:"name,omitempty"`

	// NameFrom computes the name in Azure, such as the GUID of a role assignment.
	// +optional
	NameFrom *NameFrom `json:"nameFrom,omitempty"`

	// Parent is the scope or resource that holds this one, by default the operator's subscription. It can be changed only while status.correctable is true.
	// Only parent.name can then still be edited, to follow a renamed object for the same parent.
	// +optional
	Parent *Parent `json:"parent,omitempty"`

	// DependsOn lists ARMResources in this namespace that must be Ready before this one is first written.
	// If they are deleted together with this one, this one is deleted first.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	DependsOn []Dependency `json:"dependsOn,omitempty"`

	// Body is the JSON body of the PUT, as described in Azure's REST API reference.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Body runtime.RawExtension `json:"body,omitzero"`

	// Inputs names values of other objects in this namespace, which expressions read as inputs.NAME.
	// +kubebuilder:validation:MaxItems=64
	// +listType=map
	// +listMapKey=name
	// +optional
	Inputs []Input `json:"inputs,omitempty"`

	// ValuesFrom sets fields of the body from other objects in this namespace, or from expressions.
	// +kubebuilder:validation:MaxItems=256
	// +listType=map
	// +listMapKey=path
	// +optional
	ValuesFrom []ValueFrom `json:"valuesFrom,omitempty"`

	// Exports copies values from Azure to Secrets and ConfigMaps that this object owns.
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:XValidation:rule="self.all(a, has(a.secretName) == has(a.configMapName) || self.exists_one(b, a.key == b.key && (has(a.secretName) && has(b.secretName) && a.secretName == b.secretName || has(a.configMapName) && has(b.configMapName) && a.configMapName == b.configMapName)))",message="two exports write the same key of the same object"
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

	// MaxAge, such as 168h, sends a PUT when the last one is that old, even if nothing seems to have changed.
	// Use it to repair fields that Azure never returns, such as passwords.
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

// NameFrom computes a name.
type NameFrom struct {
	// Expression must evaluate to a string. Its inputs may be keys of ConfigMaps, and the /id of ARMResources.
	Expression Expression `json:"expression"`
}

// Dependency names another ARMResource in this namespace.
type Dependency struct {
	Name ObjectName `json:"name"`
}

// Input gives a name to one value of another object.
//
// +kubebuilder:validation:XValidation:rule="(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.resourceRef) ? 1 : 0) == 1",message="set exactly one of secretKeyRef, configMapKeyRef and resourceRef"
type Input struct {
	// Name is what follows "inputs." in an expression.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[A-Za-z_]\w*$')`,message="must be letters, digits and _, and not start with a digit"
	Name string `json:"name"`

	// SecretKeyRef takes a string from a Secret. Whatever is computed from it is a secret too.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`

	// ConfigMapKeyRef takes a string from a ConfigMap.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`

	// ResourceRef takes a value of any JSON type from what Azure returns for another ARMResource.
	// +optional
	ResourceRef *ResourceRef `json:"resourceRef,omitempty"`
}

// ValueFrom sets one field of the body.
//
// +kubebuilder:validation:XValidation:rule="(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) + (has(self.resourceRef) ? 1 : 0) + (has(self.expression) ? 1 : 0) == 1",message="set exactly one of secretKeyRef, configMapKeyRef, resourceRef and expression"
type ValueFrom struct {
	// Path is the JSON Pointer of the field to set. Missing parent objects are created, but array elements must exist.
	// A segment such as name=DB chooses an element by its name, which is safer than its index.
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

	// Expression computes a value of any JSON type from self and inputs. One that uses a secret must give a string.
	// +optional
	Expression Expression `json:"expression,omitempty"`
}

// KeyRef names one key of a Secret or a ConfigMap in this namespace.
type KeyRef struct {
	Name ObjectName `json:"name"`
	Key  DataKey    `json:"key"`
}

// ResourceRef names one value of another ARMResource in this namespace.
type ResourceRef struct {
	Name ObjectName `json:"name"`
	// Path is a JSON Pointer into what a GET of that resource returns, such as /id.
	Path Pointer `json:"path"`
}

// Export copies one value from Azure to one key.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretName) != has(self.configMapName)",message="set exactly one of secretName and configMapName"
// +kubebuilder:validation:XValidation:rule="!(has(self.action) && has(self.configMapName))",message="an action returns secrets, which may not go to a ConfigMap: use secretName"
// +kubebuilder:validation:XValidation:rule="has(self.path) != has(self.expression)",message="set exactly one of path and expression"
type Export struct {
	// SecretName is the Secret to write.
	// +optional
	SecretName ObjectName `json:"secretName,omitempty"`

	// ConfigMapName is the ConfigMap to write.
	// +optional
	ConfigMapName ObjectName `json:"configMapName,omitempty"`

	// Key receives the value: a string as it is, anything else as JSON.
	Key DataKey `json:"key"`

	// Path is a JSON Pointer into what a GET of the resource returns, or into the action's reply.
	// +optional
	Path Pointer `json:"path,omitempty"`

	// Expression computes the value from self, inputs, resource (the GET) and reply (the action's).
	// +optional
	Expression Expression `json:"expression,omitempty"`

	// Action is a POST that only reads: one whose name starts with list, or that the operator's rules name under readActions.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`self.matches(r'^[A-Za-z][\w-]*$') && !self.matches(r'^(?i:regenerate|rotate|reset|renew|revoke|delete|purge|start|stop|restart|failover)')`,message="must be one word that starts with list, such as listKeys, or another action that only reads, such as sharedKeys"
	// +optional
	Action string `json:"action,omitempty"`

	// Metadata is set on the Secret or ConfigMap. If several exports write to the same one, their metadata is merged.
	// +optional
	Metadata *ExportMetadata `json:"metadata,omitempty"`
}

// ExportMetadata holds labels and annotations for the target of an export.
type ExportMetadata struct {
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// +kubebuilder:validation:MaxProperties=64
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Expression is written in CEL, the Common Expression Language.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=4096
type Expression string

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
