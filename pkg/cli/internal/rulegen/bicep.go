package rulegen

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// bicepType is a member of a types.json of bicep-types-az. Its kind says which of the other fields it has.
type bicepType struct {
	Kind           string                   `json:"$type"`
	Name           string                   `json:"name"`
	Value          string                   `json:"value"`
	Sensitive      bool                     `json:"sensitive"`
	Properties     map[string]bicepProperty `json:"properties"`
	BaseProperties map[string]bicepProperty `json:"baseProperties"`
	Values         *bicepRef                `json:"additionalProperties"`
	Items          *bicepRef                `json:"itemType"`
	Discriminator  string                   `json:"discriminator"`
	Variants       bicepVariants            `json:"elements"`
	Body           bicepRef                 `json:"body"`
	ReadableScopes *int                     `json:"readableScopes"`
	WritableScopes *int                     `json:"writableScopes"`
}

type bicepProperty struct {
	Type  bicepRef `json:"type"`
	Flags int      `json:"flags"`
}

// The flags of a property.
const (
	bicepRequired = 1 << iota
	bicepReadOnly
	bicepWriteOnly
)

// bicepExtensionScope is the bit, among a type's scopes, that stands for a resource of another type.
const bicepExtensionScope = 16

// bicepRef points into the same file, as in "#/12".
type bicepRef struct {
	Ref string `json:"$ref"`
}

// bicepVariants is an array in a union, and a map by discriminator value in an object.
type bicepVariants []bicepRef

func (v *bicepVariants) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '[' {
		return json.UnmarshalDecode(decoder, (*[]bicepRef)(v))
	}
	var byValue map[string]bicepRef
	err := json.UnmarshalDecode(decoder, &byValue)
	for _, variant := range sorted(byValue) {
		*v = append(*v, variant)
	}
	return err
}

var versionedType = regexp.MustCompile(`^(\w[\w.-]*(?:/\w[\w.-]*)+)@(.+)$`)

// addBicep adds what the types.json files below dir say about each type.
func (all resources) addBicep(dir fs.FS) error {
	found := false
	err := readJSONFiles(dir, func(name string, text []byte) error {
		if path.Base(name) != "types.json" {
			return nil
		}
		found = true
		var file bicepFile
		if err := decode(text, &file.types, "Bicep's type definitions"); err != nil {
			return err
		}
		return file.addTo(all)
	})
	if err == nil && !found {
		return errors.New("no types.json found")
	}
	return err
}

// bicepFile translates one types.json into schemas.
type bicepFile struct {
	types   []bicepType
	schemas []schema // by the same index
	err     error    // the first broken reference
}

func (f *bicepFile) addTo(all resources) error {
	f.schemas = make([]schema, len(f.types))
	for i, t := range f.types {
		if !f.translate(t, &f.schemas[i]) {
			return fmt.Errorf("/%d: unknown $type %q", i, t.Kind)
		}
	}
	copies := f.embeddedResources()
	for i, t := range f.types {
		if t.Kind != "ResourceType" {
			continue
		}
		parts := versionedType.FindStringSubmatch(t.Name)
		if parts == nil || !datedVersion.MatchString(parts[2]) {
			return fmt.Errorf("/%d: the name %q is not TYPE@VERSION", i, t.Name)
		}
		if t.ReadableScopes == nil || t.WritableScopes == nil {
			return fmt.Errorf("/%d: %s lacks readableScopes or writableScopes; use a newer bicep-types-az", i, t.Name)
		}
		r, body := all.add(parts[1], parts[2]), f.schema(t.Body)
		readable, writable := *t.ReadableScopes != 0, *t.WritableScopes != 0
		r.hasGet, r.hasPut = r.hasGet || readable, r.hasPut || writable
		// Without a PUT, Bicep calls all of a body read-only, even what a PATCH takes.
		if writable {
			r.putAt = append(r.putAt, parts[2])
			r.isExtension = r.isExtension || *t.WritableScopes&bicepExtensionScope != 0
			r.addNames(f.namesOf(t.Body))
			delete(body.Properties, "apiVersion") // It belongs to a template, not to the body.
			r.models = append(r.models, model{schema: body, input: true, returned: readable, apiVersion: parts[2]})
			r.copies = append(r.copies, copies[propertiesOf(body)]...)
		}
	}
	return f.err
}

// namesOf returns the names that a resource's body is limited to, or nil if it takes any.
func (f *bicepFile) namesOf(ref bicepRef) []string {
	body := f.typeAt(ref)
	if body.Discriminator != "name" {
		return f.literalsOf(cmp.Or(body.Properties["name"], body.BaseProperties["name"]))
	}
	var names []string
	for _, variant := range body.Variants {
		names = append(names, f.literalsOf(f.typeAt(variant).Properties["name"])...)
	}
	return names
}

// literalsOf passes over the plain string that ends most enums, which only leaves room for later api-versions.
func (f *bicepFile) literalsOf(p bicepProperty) []string {
	if p.Type.Ref == "" {
		return nil
	}
	var literals []string
	for _, ref := range append([]bicepRef{p.Type}, f.typeAt(p.Type).Variants...) {
		if t := f.typeAt(ref); t.Kind == "StringLiteralType" {
			literals = append(literals, t.Value)
		}
	}
	return literals
}

func (f *bicepFile) typeAt(ref bicepRef) bicepType {
	if i, ok := f.index(ref); ok {
		return f.types[i]
	}
	return bicepType{}
}

func (f *bicepFile) translate(t bicepType, s *schema) (known bool) {
	s.Secret = t.Sensitive
	switch t.Kind {
	case "ObjectType":
		s.name = t.Name
		f.addMembers(s, t.Properties)
		if t.Values != nil {
			s.Values.schema = f.schema(*t.Values)
		}
	case "DiscriminatedObjectType":
		s.name, s.Discriminator, s.subtypes = cmp.Or(t.Name, t.Kind), t.Discriminator, f.variants(t)
		f.addMembers(s, t.BaseProperties)
	case "UnionType":
		s.AllOf = f.variants(t)
	case "ArrayType":
		if s.Type = "array"; t.Items != nil {
			s.Items = f.schema(*t.Items)
		}
	case "StringType", "StringLiteralType", "IntegerType", "BooleanType", "NullType":
		s.Type = "scalar"
	case "AnyType", "ResourceType", "ResourceFunctionType", "FunctionType":
	default:
		return false
	}
	return true
}

// variants leaves out the values of an enum but for the first, since they all say the same.
func (f *bicepFile) variants(t bicepType) []*schema {
	var variants []*schema
	for _, ref := range t.Variants {
		if i, ok := f.index(ref); ok && (variants == nil || f.types[i].Kind != "StringLiteralType") {
			variants = append(variants, &f.schemas[i])
		}
	}
	return variants
}

func (f *bicepFile) addMembers(s *schema, properties map[string]bicepProperty) {
	s.Properties = make(map[string]*schema, len(properties))
	for name, p := range sorted(properties) {
		member := &schema{target: f.schema(p.Type), writeOnly: p.Flags&bicepWriteOnly != 0}
		member.withheld = member.writeOnly || passwordName.MatchString(strings.ToLower(name))
		if p.Flags&bicepReadOnly != 0 {
			member.ReadOnly = new(true)
		}
		if p.Flags&bicepRequired != 0 {
			s.Required = append(s.Required, name)
		}
		s.Properties[name] = member
	}
}

func (f *bicepFile) index(ref bicepRef) (int, bool) {
	i, err := strconv.Atoi(strings.TrimPrefix(ref.Ref, "#/"))
	if err != nil || i < 0 || i >= len(f.types) {
		f.err = cmp.Or(f.err, fmt.Errorf("$ref %q names no member of this file", ref.Ref))
		return 0, false
	}
	return i, true
}

func (f *bicepFile) schema(ref bicepRef) *schema {
	if i, ok := f.index(ref); ok {
		return &f.schemas[i]
	}
	return &schema{}
}

// embeddedResources lists the objects that have an id, by the definition of their properties.
// Bicep gives a resource a body of its own, so that definition is all that it shares with its copies in other bodies.
func (f *bicepFile) embeddedResources() map[*schema][]*schema {
	byProperties := map[*schema][]*schema{}
	for i := range f.schemas {
		s := &f.schemas[i]
		if properties := propertiesOf(s); properties != nil && s.Properties["id"] != nil && !strings.Contains(s.name, "/") {
			byProperties[properties] = append(byProperties[properties], s)
		}
	}
	return byProperties
}

// propertiesOf is nil unless a body's properties have members, and so tell its type from others.
func propertiesOf(body *schema) *schema {
	if member := body.Properties["properties"]; member != nil && len(member.target.Properties) > 0 {
		return member.target
	}
	return nil
}
