package v1alpha1

// Rules say which parts of a resource are not drift. In their paths, * matches within one segment.
type Rules struct {
	// ADR names the decision record that says why these rules are safe, for putless rules lint. It changes nothing else.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	ADR string `json:"adr,omitempty"`

	// Ignore lists read-only and volatile paths. It never hides a value that the body declares.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Ignore []Pointer `json:"ignore,omitempty"`

	// Preserve lists what belongs to someone else: it is not drift, and a PUT carries its live value.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Preserve []Preserve `json:"preserve,omitempty"`

	// Unordered lists arrays whose order does not count.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Unordered []Pointer `json:"unordered,omitempty"`

	// Keyed lists arrays whose elements are matched by some of their members, in any order.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Keyed []Keyed `json:"keyed,omitempty"`

	// Instants lists times of which only the instant counts, and not the spelling.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Instants []Pointer `json:"instants,omitempty"`

	// Sensitive lists paths whose values are masked in a diff.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	Sensitive []Pointer `json:"sensitive,omitempty"`

	// ReadOnly lists values that Azure sets. A PUT never carries them, and a change to one still counts.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	ReadOnly []Pointer `json:"readOnly,omitempty"`

	// WriteOnly lists values that Azure takes and no GET shows. Their absence is expected, and a PUT cannot carry them.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	// +optional
	WriteOnly []Pointer `json:"writeOnly,omitempty"`

	// SettledStates lists further values of provisioningState in which the resource is at rest.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	SettledStates []string `json:"settledStates,omitempty"`

	// AlwaysPut sends a PUT once per sync period, for a type that has no GET or whose PUT is an action.
	// +optional
	AlwaysPut bool `json:"alwaysPut,omitempty"`

	// AlsoRead lists further GETs, which show what the first one hides.
	// +kubebuilder:validation:MaxItems=4
	// +listType=atomic
	// +optional
	AlsoRead []AlsoRead `json:"alsoRead,omitempty"`

	Protocol `json:",inline"`
}

// Preserve hands one path to someone else, wherever the body leaves it out.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.ifGreater) && self.ifGreater) || (has(self.override) && self.override)",message="ifGreater narrows override: set override to true as well"
type Preserve struct {
	Path Pointer `json:"path"`

	// Override applies the rule also where the body declares the path, which then counts at creation only.
	// +optional
	Override bool `json:"override,omitempty"`

	// IfGreater overrides only while the live value is greater than the declared one.
	// +optional
	IfGreater bool `json:"ifGreater,omitempty"`

	// When ties the rule to another field of the body.
	// +optional
	When *When `json:"when,omitempty"`

	// Where narrows the rule to some of the array elements for which the last * in its path stands.
	// +optional
	Where *Where `json:"where,omitempty"`
}

// Where chooses array elements by a value in them, as Azure returns it.
type Where struct {
	// Path leads from the element to the value. Left out, the element is the value.
	// +optional
	Path Pointer `json:"path,omitempty"`

	// Like is the value, in any letter case. A * stands for any text.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Like string `json:"like"`
}

// Keyed says what tells the elements of one array apart.
type Keyed struct {
	Path Pointer `json:"path"`

	// By names the members whose values together are an element's key.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=256
	// +kubebuilder:validation:items:Pattern=`^[^/*, ]+$`
	// +listType=atomic
	By []string `json:"by"`
}

// When is a condition on one field of the body.
type When struct {
	Path Pointer `json:"path"`

	// OneOf lists the values, as text, for which the condition holds.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	OneOf []string `json:"oneOf,omitempty"`
}

// AlsoRead is a second GET.
//
// +kubebuilder:validation:XValidation:rule="has(self.get) || has(self.query)",message="alsoRead needs get or query"
type AlsoRead struct {
	// Get is a child's type and name, such as config/web. Left out, the resource itself is read again.
	// +kubebuilder:validation:Pattern=`^\w[\w-]{0,63}/\w[\w-]{0,63}$`
	// +optional
	Get string `json:"get,omitempty"`

	// Query holds query parameters, unescaped. It cannot set the api-version.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Query map[string]string `json:"query,omitempty"`

	// At is the object in the resource whose members are the properties in the reply.
	At Pointer `json:"at"`
}
