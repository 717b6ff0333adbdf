package rulegen

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/putless/putless/pkg/rules/biceptypes"
)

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
		if err := biceptypes.Link(file.types); err != nil {
			return err
		}
		return file.addTo(all, name)
	})
	if err == nil && !found {
		return errors.New("no types.json found")
	}
	return err
}

// bicepFile translates one types.json into schemas.
type bicepFile struct {
	types   []biceptypes.Type
	schemas map[*biceptypes.Type]*schema
}

func (f *bicepFile) addTo(all resources, name string) error {
	f.schemas = make(map[*biceptypes.Type]*schema, len(f.types))
	for i := range f.types {
		f.schemas[&f.types[i]] = &schema{}
	}
	for i, t := range f.types {
		if !f.translate(t, f.schemas[&f.types[i]]) {
			return fmt.Errorf("/%d: unknown $type %q", i, t.Kind)
		}
	}
	copies := f.embeddedResources()
	for i, t := range f.types {
		if t.Kind != biceptypes.Resource {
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
		r.hasGet, r.hasPut, r.files = r.hasGet || readable, r.hasPut || writable, append(r.files, name)
		// Without a PUT, Bicep calls all of a body read-only, even what a PATCH takes.
		if writable {
			r.putAt = append(r.putAt, parts[2])
			r.isExtension = r.isExtension || *t.WritableScopes&biceptypes.Extension != 0
			r.addNames(namesOf(t.Body.To))
			delete(body.Properties, "apiVersion") // It belongs to a template, not to the body.
			r.models = append(r.models, model{schema: body, input: true, returned: readable, apiVersion: parts[2]})
			r.copies = append(r.copies, copies[propertiesOf(body)]...)
		}
	}
	return nil
}

// namesOf returns the names that a resource's body is limited to, or nil if it takes any.
// The plain string that ends most enums only leaves room for later api-versions.
func namesOf(body *biceptypes.Type) (names []string) {
	if body.Discriminator == "name" {
		for _, variant := range body.Variants {
			names = append(names, namesOf(&biceptypes.Type{Properties: variant.To.Properties})...)
		}
	} else if name := cmp.Or(body.Properties["name"].Type, body.BaseProperties["name"].Type); name != nil {
		names, _ = name.To.Literals()
	}
	return names
}

func (f *bicepFile) translate(t biceptypes.Type, s *schema) (known bool) {
	s.Secret = t.Sensitive
	switch t.Kind {
	case biceptypes.Object:
		s.name = t.Name
		f.addMembers(s, t.Properties)
		if t.Values != nil {
			s.Values.schema = f.schema(t.Values)
		}
	case biceptypes.Discriminated:
		s.name, s.Discriminator, s.subtypes = cmp.Or(t.Name, string(t.Kind)), t.Discriminator, f.variants(t)
		f.addMembers(s, t.BaseProperties)
	case biceptypes.Union:
		s.AllOf = f.variants(t)
	case biceptypes.Array:
		if s.Type = "array"; t.Items != nil {
			s.Items = f.schema(t.Items)
		}
	case biceptypes.String, biceptypes.Literal, biceptypes.Number, biceptypes.Boolean, biceptypes.Null:
		s.Type = "scalar"
	case biceptypes.Any, biceptypes.Resource, "ResourceFunctionType", "FunctionType":
	default:
		return false
	}
	return true
}

// variants leaves out the values of an enum but for the first, since they all say the same.
func (f *bicepFile) variants(t biceptypes.Type) []*schema {
	var variants []*schema
	for _, ref := range t.Variants {
		if variants == nil || ref.To.Kind != biceptypes.Literal {
			variants = append(variants, f.schema(ref))
		}
	}
	return variants
}

func (f *bicepFile) addMembers(s *schema, properties map[string]biceptypes.Property) {
	s.Properties = make(map[string]*schema, len(properties))
	for name, p := range sorted(properties) {
		member := &schema{target: f.schema(p.Type), writeOnly: p.Flags&biceptypes.WriteOnly != 0}
		member.withheld = member.writeOnly || passwordName.MatchString(strings.ToLower(name))
		if p.Flags&biceptypes.ReadOnly != 0 {
			member.ReadOnly = new(true)
		}
		if p.Flags&biceptypes.Required != 0 {
			s.Required = append(s.Required, name)
		}
		s.Properties[name] = member
	}
}

func (f *bicepFile) schema(ref *biceptypes.Ref) *schema { return f.schemas[ref.To] }

// embeddedResources lists the objects that have an id, by the definition of their properties.
// Bicep gives a resource a body of its own, so that definition is all that it shares with its copies in other bodies.
func (f *bicepFile) embeddedResources() map[*schema][]*schema {
	byProperties := map[*schema][]*schema{}
	for i := range f.types {
		s := f.schemas[&f.types[i]]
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
