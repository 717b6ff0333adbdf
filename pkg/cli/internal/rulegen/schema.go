package rulegen

import (
	"iter"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// schema is a Swagger schema object. Bicep's definitions are translated into it.
type schema struct {
	Ref           string             `json:"$ref"`
	Type          string             `json:"type"`
	Format        string             `json:"format"`
	AllOf         []*schema          `json:"allOf"`
	Properties    map[string]*schema `json:"properties"`
	Values        mapValues          `json:"additionalProperties"`
	Items         *schema            `json:"items"`
	Required      []string           `json:"required"`
	Discriminator string             `json:"discriminator"`
	ReadOnly      *bool              `json:"readOnly"`
	Mutability    []string           `json:"x-ms-mutability"`
	Secret        bool               `json:"x-ms-secret"`

	name     string // of a definition
	target   *schema
	broken   error // why there is no target
	subtypes []*schema
	// withheld is set if a request has the value and a GET does not.
	withheld bool
	// writeOnly is Bicep's flag. Unlike withheld, it owes nothing to a name.
	writeOnly bool
}

// mapValues is additionalProperties: a schema, or a boolean that says nothing about the values.
type mapValues struct{ schema *schema }

func (m *mapValues) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if kind := decoder.PeekKind(); kind == 't' || kind == 'f' {
		return decoder.SkipValue()
	}
	return json.UnmarshalDecode(decoder, &m.schema)
}

// access is what a schema says about who sets a value.
type access int

const (
	unstated access = iota
	serviceSets
	userSets
)

// aliases yields the schema and whatever its $ref leads to.
func (s *schema) aliases() iter.Seq[*schema] {
	return func(yield func(*schema) bool) {
		var seen []*schema
		for at := s; at != nil && !slices.Contains(seen, at) && yield(at); at = at.target {
			seen = append(seen, at)
		}
	}
}

// access lets the nearest statement win: a flag beside a $ref overrides that of its target.
func (s *schema) access() access {
	for alias := range s.aliases() {
		switch {
		case slices.Contains(alias.Mutability, "create"), slices.Contains(alias.Mutability, "update"):
			return userSets
		case alias.ReadOnly != nil && !*alias.ReadOnly:
			return userSets
		case alias.ReadOnly != nil, len(alias.Mutability) > 0:
			return serviceSets
		}
	}
	return unstated
}

// definitions lists the named schemas that s stands for.
func (s *schema) definitions() []*schema {
	return slices.DeleteFunc(slices.Collect(s.aliases()), func(alias *schema) bool { return alias.name == "" })
}

// parts lists all that may describe a value of s: its bases and, if it has a discriminator, its subtypes.
func (s *schema) parts() ([]*schema, error) {
	var all partList
	all.addWithBases(s)
	if slices.ContainsFunc(all, func(part *schema) bool { return part.Discriminator != "" }) {
		// Only the subtypes of s itself: those of its bases are its siblings.
		family := s.definitions()
		for _, wrapped := range s.AllOf {
			if s.name == "" {
				family = append(family, wrapped.definitions()...)
			}
		}
		for i := 0; i < len(family); i++ {
			for _, subtype := range family[i].subtypes {
				if !slices.Contains(family, subtype) {
					family = append(family, subtype)
					all.addWithBases(subtype)
				}
			}
		}
	}
	for _, part := range all {
		if part.broken != nil {
			return nil, part.broken
		}
	}
	return all, nil
}

type partList []*schema

func (p *partList) addWithBases(s *schema) {
	if s == nil || slices.Contains(*p, s) {
		return
	}
	*p = append(*p, s)
	p.addWithBases(s.target)
	for _, base := range s.AllOf {
		p.addWithBases(base)
	}
}

// sorted keeps the output, and the choice among several errors, the same from run to run.
func sorted[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
