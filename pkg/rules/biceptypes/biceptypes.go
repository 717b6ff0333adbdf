// Package biceptypes describes the types.json files of the repository Azure/bicep-types-az.
// It is not part of the library that the manual describes, and may change in any release.
package biceptypes

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind says which fields of a Type are in use.
type Kind string

// The kinds that a body can have, and that of a resource.
const (
	Any           Kind = "AnyType"
	Array         Kind = "ArrayType"
	Boolean       Kind = "BooleanType"
	Discriminated Kind = "DiscriminatedObjectType"
	// Number stands for fractions too.
	Number   Kind = "IntegerType"
	Literal  Kind = "StringLiteralType"
	Null     Kind = "NullType"
	Object   Kind = "ObjectType"
	Resource Kind = "ResourceType"
	String   Kind = "StringType"
	Union    Kind = "UnionType"
)

// Type is a member of a file, which is an array of them.
type Type struct {
	Kind           Kind                `json:"$type"`
	Name           string              `json:"name"`
	Value          string              `json:"value"`
	Sensitive      bool                `json:"sensitive"`
	Pattern        string              `json:"pattern"`
	MinLength      *float64            `json:"minLength"`
	MaxLength      *float64            `json:"maxLength"`
	MinValue       *float64            `json:"minValue"`
	MaxValue       *float64            `json:"maxValue"`
	Properties     map[string]Property `json:"properties"`
	BaseProperties map[string]Property `json:"baseProperties"`
	Values         *Ref                `json:"additionalProperties"`
	Items          *Ref                `json:"itemType"`
	Discriminator  string              `json:"discriminator"`
	Variants       Variants            `json:"elements"`
	Body           *Ref                `json:"body"`
	ReadableScopes *Scopes             `json:"readableScopes"`
	WritableScopes *Scopes             `json:"writableScopes"`
}

// Property is a member of an object.
type Property struct {
	Type        *Ref   `json:"type"`
	Flags       int    `json:"flags"`
	Description string `json:"description"`
}

// The flags of a property.
const (
	Required = 1 << iota
	ReadOnly
	WriteOnly
)

// Scopes has a bit for each sort of parent that a resource can have.
type Scopes int

// The scopes. Extension stands for a resource of another type.
const (
	Tenant Scopes = 1 << iota
	ManagementGroup
	Subscription
	ResourceGroup
	Extension
)

// Ref points into the same file, as in "#/12". [Link] sets To.
type Ref struct {
	Ref string `json:"$ref"`
	To  *Type  `json:"-"`
}

// Variants is an array in a union, and a map by the discriminator's value in an object.
type Variants []*Ref

// UnmarshalJSONFrom takes both forms.
func (v *Variants) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		return json.UnmarshalDecode(decoder, (*[]*Ref)(v))
	}
	var byValue map[string]*Ref
	err := json.UnmarshalDecode(decoder, &byValue)
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		*v = append(*v, byValue[value])
	}
	return err
}

// Link resolves every reference in a file.
func Link(file []Type) error {
	for i := range file {
		for _, ref := range file[i].refs() {
			if ref == nil {
				return fmt.Errorf("/%d lacks a $ref", i)
			}
			to, err := strconv.Atoi(strings.TrimPrefix(ref.Ref, "#/"))
			if err != nil || to < 0 || to >= len(file) {
				return fmt.Errorf("$ref %q names no member of this file", ref.Ref)
			}
			ref.To = &file[to]
		}
	}
	return nil
}

// refs has nil for one that must be there, and is not.
func (t *Type) refs() []*Ref {
	refs := append(slices.DeleteFunc([]*Ref{t.Values, t.Items}, func(ref *Ref) bool { return ref == nil }), t.Variants...)
	if t.Kind == Resource {
		refs = append(refs, t.Body)
	}
	for _, members := range []map[string]Property{t.Properties, t.BaseProperties} {
		for _, member := range members {
			refs = append(refs, member.Type)
		}
	}
	return refs
}

// Literals returns the texts that an enum lists, or that of a literal. It is open if any other text will do too.
func (t *Type) Literals() (texts []string, open bool) {
	for _, ref := range append(Variants{{To: t}}, t.Variants...) {
		if open = open || ref.To.Kind == String; ref.To.Kind == Literal {
			texts = append(texts, ref.To.Value)
		}
	}
	return texts, open
}
