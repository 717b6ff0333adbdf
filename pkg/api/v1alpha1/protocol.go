package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Protocol holds the rules for a type that is not listed, written, deleted or found absent in ARM's usual way.
type Protocol struct {
	// CreateOnly lists values that are sent only while the resource is absent.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	CreateOnly []Pointer `json:"createOnly,omitempty"`

	// ETagInBody is where an update carries the live etag.
	// +optional
	ETagInBody Pointer `json:"etagInBody,omitempty"`

	// WriteWith is the method of a write. A resource that is written by PATCH is never deleted.
	// +kubebuilder:validation:Enum=PUT;PATCH
	// +optional
	WriteWith string `json:"writeWith,omitempty"`

	// Delete says what a DELETE carries.
	// +optional
	Delete *DeleteRule `json:"delete,omitempty"`

	// AbsentOn lists the answers to a GET that stand for a 404.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	AbsentOn []Absence `json:"absentOn,omitempty"`

	// PermanentErrors lists the refusals that no retry ends. They stall the object, and are retried once a period.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	PermanentErrors []PermanentError `json:"permanentErrors,omitempty"`

	// Recover brings back a soft-deleted resource that holds the name.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Recover []Recovery `json:"recover,omitempty"`

	// ThinList says that a list's items show less than a GET, so that the resource is never read in bulk.
	// False undoes a rule that says so.
	// +optional
	ThinList *bool `json:"thinList,omitempty"`

	// NoDelete says that the type has no DELETE, so the resource always exists. It is written without consent, and never deleted.
	// False undoes a rule that says so.
	// +optional
	NoDelete *bool `json:"noDelete,omitempty"`

	// ComesWithParent says that the resource is a child with a fixed name. If it is found, it needs no consent and is never deleted.
	// False undoes a rule that says so.
	// +optional
	ComesWithParent *bool `json:"comesWithParent,omitempty"`
}

// DeleteRule is what a DELETE carries.
type DeleteRule struct {
	// Query holds query parameters, unescaped. It cannot set the api-version.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Query map[string]string `json:"query,omitempty"`

	// IfMatch reads the resource first, and sends its etag.
	// +optional
	IfMatch bool `json:"ifMatch,omitempty"`
}

// Absence is an answer that stands for a 404.
type Absence struct {
	// Status is 204, a 4xx other than 401, 408 and 429, or 200 together with when.
	Status int32 `json:"status"`

	// Code narrows the rule to one error code.
	// +optional
	Code string `json:"code,omitempty"`

	// When is what the body of a 200 holds if the resource is absent. It needs oneOf.
	// +optional
	When *When `json:"when,omitempty"`
}

// Refusal picks some of Azure's errors.
type Refusal struct {
	// Code is the error's code. A * stands for any text.
	// +kubebuilder:validation:MinLength=1
	Code string `json:"code"`

	// Message narrows the rule to errors whose message holds this text.
	// +optional
	Message string `json:"message,omitempty"`
}

// PermanentError is a refusal that no retry ends.
type PermanentError struct {
	Refusal `json:",inline"`

	// Cure says what to do. It is shown in the condition.
	// +kubebuilder:validation:MinLength=1
	Cure string `json:"cure"`
}

// Recovery answers a refused creation with one PUT that holds further values. An ordinary PUT follows.
type Recovery struct {
	Refusal `json:",inline"`

	// Send is merged into the body, as in {properties: {createMode: recover}}.
	// +kubebuilder:pruning:PreserveUnknownFields
	Send runtime.RawExtension `json:"send"`
}
