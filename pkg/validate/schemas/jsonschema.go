package schemas

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/putless/putless/pkg/rules/biceptypes"
)

// JSON is a JSON Schema of draft 7, with two words that the language servers for YAML and JSON add.
type JSON struct {
	Schema      string           `json:"$schema,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Type        []string         `json:"type,omitempty"`
	Enum        []string         `json:"enum,omitempty"`
	Properties  map[string]*JSON `json:"properties,omitempty"`
	Others      *JSON            `json:"additionalProperties,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Items       *JSON            `json:"items,omitempty"`
	AnyOf       []*JSON          `json:"anyOf,omitempty"`
	AllOf       []*JSON          `json:"allOf,omitempty"`
	If          *JSON            `json:"if,omitempty"`
	Then        *JSON            `json:"then,omitempty"`
	Definitions map[string]*JSON `json:"definitions,omitempty"`

	DoNotSuggest bool   `json:"doNotSuggest,omitempty"`
	Deprecation  string `json:"deprecationMessage,omitempty"`
}

// Nothing is the schema that no value fits.
var Nothing = &JSON{}

// MarshalJSON writes Nothing as false, for which an editor has its plainest message.
func (j *JSON) MarshalJSON() ([]byte, error) {
	if j == Nothing {
		return []byte("false"), nil
	}
	type fields JSON
	return json.Marshal((*fields)(j))
}

// Having returns the schema of an object that has these texts.
func Having(members map[string]string) *JSON {
	object := &JSON{Properties: map[string]*JSON{}, Required: slices.Sorted(maps.Keys(members))}
	for name, text := range members {
		object.Properties[name] = &JSON{Enum: []string{text}}
	}
	return object
}

// JSONSchema returns the schema of the body, and adds those of its objects to the definitions.
// No member is required, since valuesFrom or Azure may supply it, and any may be null, which removes it.
func (r *Resource) JSONSchema(definitions map[string]*JSON) *JSON {
	t := translator{definitions, map[*biceptypes.Type]string{}}
	return t.schemaOf(r.body)
}

type translator struct {
	definitions map[string]*JSON
	names       map[*biceptypes.Type]string
}

var unsafeInName = regexp.MustCompile(`\W+`)

func (t translator) schemaOf(of *biceptypes.Type) *JSON {
	switch of.Kind {
	case biceptypes.Object, biceptypes.Discriminated, biceptypes.Array, biceptypes.Union:
	case biceptypes.Literal:
		return &JSON{Enum: []string{of.Value}}
	case biceptypes.String:
		return &JSON{Type: []string{"string", "null"}}
	case biceptypes.Number:
		return &JSON{Type: []string{"number", "null"}}
	case biceptypes.Boolean:
		return &JSON{Type: []string{"boolean", "null"}}
	default:
		return &JSON{}
	}
	// These may contain themselves.
	name, defined := t.names[of]
	if !defined {
		name = fmt.Sprintf("%s_%d", unsafeInName.ReplaceAllString(of.Name, "_"), len(t.definitions))
		t.names[of], t.definitions[name] = name, nil
		t.definitions[name] = t.define(of)
	}
	return &JSON{Ref: "#/definitions/" + name}
}

func (t translator) define(of *biceptypes.Type) *JSON {
	switch of.Kind {
	case biceptypes.Array:
		array := &JSON{Type: []string{"array", "null"}}
		if of.Items != nil {
			array.Items = t.schemaOf(of.Items.To)
		}
		return array
	case biceptypes.Union:
		union := &JSON{}
		if texts, _ := of.Literals(); len(texts) > 0 {
			union.AnyOf = append(union.AnyOf, &JSON{Enum: texts})
		}
		for _, variant := range of.Variants {
			if variant.To.Kind != biceptypes.Literal {
				union.AnyOf = append(union.AnyOf, t.schemaOf(variant.To))
			}
		}
		union.AnyOf = append(union.AnyOf, &JSON{Type: []string{"null"}})
		return union
	case biceptypes.Discriminated:
		object := t.object(of.BaseProperties, nil)
		choice := &JSON{}
		for _, variant := range of.Variants {
			if text := discriminatorOf(variant.To, of.Discriminator); text != "" {
				choice.Enum = append(choice.Enum, text)
				object.AllOf = append(object.AllOf, &JSON{If: Having(map[string]string{of.Discriminator: text}), Then: t.object(membersOf(of, variant.To), variant.To.Values)})
			}
		}
		object.Properties[of.Discriminator], object.Others = choice, nil
		return object
	}
	return t.object(of.Properties, of.Values)
}

func (t translator) object(members map[string]biceptypes.Property, others *biceptypes.Ref) *JSON {
	object := &JSON{Type: []string{"object", "null"}, Properties: map[string]*JSON{}}
	if others != nil {
		object.Others = t.schemaOf(others.To)
	} else if len(members) > 0 {
		object.Others = Nothing
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member := &JSON{DoNotSuggest: true, Deprecation: readOnlyMessage}
		if !isReadOnly(name, members[name]) {
			member = t.schemaOf(members[name].Type.To)
		}
		if description := members[name].Description; description != "" && member.Ref != "" {
			member = &JSON{Description: description, AllOf: []*JSON{member}} // Draft 7 ignores whatever stands beside a $ref.
		} else {
			member.Description = description
		}
		object.Properties[name] = member
	}
	return object
}
