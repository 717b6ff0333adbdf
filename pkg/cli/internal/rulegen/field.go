package rulegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxDepth = 16
	// maxFields stops schemas whose references multiply. Azure's largest type has a few thousand.
	maxFields = 200_000
)

// field is one place in a body, with what all the models of a type say about it.
type field struct {
	name string
	// readOnly is set if every model that has the field says so, or if Bicep's definitions do and no request takes it.
	readOnly bool
	// input is set if some PUT or PATCH accepts it.
	input bool
	// required is set if some PUT or PATCH insists on it, and returned if some GET has it.
	required, returned bool
	// acceptedAt is the api-versions at which Bicep's definitions accept it.
	acceptedAt []string
	// mutability is all that any x-ms-mutability allows.
	mutability []string
	// withheld is set if Bicep's definitions call it write-only, or by a password's name.
	withheld bool
	// hiddenAt is the newest api-version at which Bicep's definitions call it write-only, and shownAt the newest at which they do not.
	hiddenAt, shownAt string
	// stated is set if a model goes out of its way to call it writable.
	stated bool
	secret bool
	array  bool
	// freeForm is set if some PUT or PATCH accepts anything here.
	freeForm bool
	// reference is set if it holds another resource, or the ID of one in an object.
	reference bool

	declaredIn []string  // names of definitions
	shapes     []*schema // its own definitions
	members    map[string]*field
	elements   *field // of an array or a map
}

// declaration is one model's word on a field.
type declaration struct {
	model
	name, definition string
	readOnly         bool
	required         bool
	// inReply is set if the object that holds the field is part of a GET's reply.
	inReply bool
}

// merger builds the fields of one type.
type merger struct {
	resource *resource
	// owners lists the types of which a definition is the body.
	owners map[*schema][]*resource
	open   []*schema // the definitions on the way to the current field
	count  int
}

// merge gives every type its tree of fields.
func (all resources) merge() error {
	owners := map[*schema][]*resource{}
	for _, r := range all {
		for _, definition := range r.copies {
			owners[definition] = append(owners[definition], r)
		}
		for _, m := range r.models {
			for _, definition := range m.schema.definitions() {
				if m.returned {
					owners[definition] = append(owners[definition], r)
				}
			}
		}
	}
	for _, r := range sorted(all) {
		var bodies []declaration
		for _, m := range r.models {
			bodies = append(bodies, declaration{model: m})
		}
		var err error
		if r.root, err = (&merger{resource: r, owners: owners}).field(bodies, 0); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func (m *merger) field(declarations []declaration, depth int) (*field, error) {
	if m.count++; m.count > maxFields {
		return nil, fmt.Errorf("its schemas expand to more than %d fields", maxFields)
	}
	f := &field{readOnly: len(declarations) > 0}
	inside := contents{members: map[string][]declaration{}}
	var seen []model
	for _, d := range declarations {
		f.note(d)
		if !slices.Contains(seen, d.model) {
			seen = append(seen, d.model)
			if err := inside.add(f, d.model); err != nil {
				return nil, err
			}
		}
	}
	// The Swagger often has no flag in a model that only a GET uses. Bicep compares it with the PUT's, and sets one.
	if !f.input && slices.ContainsFunc(declarations, func(d declaration) bool { return d.readOnly && d.apiVersion != "" }) {
		f.readOnly = true
	}
	foreign := depth > 0 && slices.ContainsFunc(f.shapes, m.isForeign)
	f.reference = foreign || inside.members["id"] != nil

	// One cycle ends the descent for all models: to go on with the rest could lose the one that makes a field writable.
	cycle := slices.ContainsFunc(f.shapes, func(s *schema) bool { return slices.Contains(m.open, s) })
	if foreign || cycle || depth == maxDepth {
		return f, nil
	}
	defer func(outer int) { m.open = m.open[:outer] }(len(m.open))
	m.open = append(m.open, f.shapes...)

	var err error
	// A * would match the named members as well.
	if len(inside.members) == 0 && len(inside.elements) > 0 {
		f.elements, err = m.field(inside.elements, depth+1)
		return f, err
	}
	f.members = make(map[string]*field, len(inside.members))
	for key, member := range sorted(inside.members) {
		if f.members[key], err = m.field(member, depth+1); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// isForeign recognizes a reference that is typed as the whole resource. A GET shows only its ID.
func (m *merger) isForeign(definition *schema) bool {
	owners := m.owners[definition]
	return len(owners) > 0 && !slices.ContainsFunc(owners, func(r *resource) bool { return r.isBelow(m.resource) })
}

func (f *field) note(d declaration) {
	f.name = max(f.name, d.name) // Of several spellings, the one in lower camel case.
	f.readOnly = f.readOnly && d.readOnly
	f.input = f.input || d.input
	if d.input && d.apiVersion != "" {
		f.acceptedAt = append(f.acceptedAt, d.apiVersion)
	}
	f.mutability = union(f.mutability, d.schema.Mutability)
	f.withheld = f.withheld || d.schema.withheld
	if d.inReply && d.schema.writeOnly {
		f.hiddenAt = max(f.hiddenAt, d.apiVersion)
	} else if d.inReply {
		f.shownAt = max(f.shownAt, d.apiVersion)
	}
	f.required = f.required || d.required
	f.returned = f.returned || d.returned
	f.stated = f.stated || d.schema.access() == userSets
	f.shapes = append(f.shapes, d.schema.definitions()...)
	if d.definition != "" && !slices.Contains(f.declaredIn, d.definition) {
		f.declaredIn = append(f.declaredIn, d.definition)
	}
}

// contents gathers the declarations one level below a field.
type contents struct {
	members  map[string][]declaration
	elements []declaration
}

func (c *contents) add(f *field, m model) error {
	parts, err := m.schema.parts()
	if err != nil {
		return err
	}
	// A discriminator and a required field are sent, whatever their flags say.
	var sent []string
	for _, part := range parts {
		if sent = append(sent, part.Discriminator); m.input {
			sent = append(sent, part.Required...)
		}
	}
	described := false
	for _, part := range parts {
		f.secret = f.secret || part.Secret || part.Format == "password"
		// A bag of settings takes any key, the flagged ones included. Under properties, it only leaves room for newer fields.
		f.freeForm = f.freeForm || m.input && part.Values.schema != nil && len(part.Properties) > 0 && !strings.EqualFold(f.name, "properties")
		f.array = f.array || part.Items != nil
		described = described || len(part.Properties) > 0 || part.Type != "" && part.Type != "object"
		for name, member := range part.Properties {
			if member == nil {
				continue
			}
			readOnly := member.access() == serviceSets && !slices.Contains(sent, name)
			key := strings.ToLower(name)
			c.members[key] = append(c.members[key], declaration{
				model: model{member, m.input && !readOnly, m.returned && !member.withheld, m.apiVersion},
				name:  name, definition: part.name,
				readOnly: readOnly, required: m.input && slices.Contains(sent, name), inReply: m.returned,
			})
		}
		for _, element := range []*schema{part.Items, part.Values.schema} {
			if element != nil {
				described = true
				c.elements = append(c.elements, declaration{model: model{element, m.input, m.returned, m.apiVersion}})
			}
		}
	}
	f.freeForm = f.freeForm || m.input && !described
	return nil
}

// member is safe on a field that is not there.
func (f *field) member(key string) *field {
	if f == nil {
		return nil
	}
	return f.members[key]
}

// at follows a path in which * stands for the elements. It is nil where the tree ends before the path does.
func (f *field) at(path string) *field {
	for token := range jsontext.Pointer(path).Tokens() {
		if f != nil && token == "*" {
			f = f.elements
		} else {
			f = f.member(strings.ToLower(token))
		}
	}
	return f
}

// item is the element of a collection, or else the field itself.
func (f *field) item() *field {
	if f.elements != nil {
		return f.elements
	}
	return f
}
