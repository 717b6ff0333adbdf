// Package rules parses, merges and matches the rules that say which parts of a resource are not drift.
//
// Paths are JSON Pointers in which * matches within one segment. Like ARM's property names, they ignore letter case.
package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// spec is the rule language, as a file or an object spells it.
type spec struct {
	Ignore        []pattern  `yaml:"ignore"`
	Preserve      []preserve `yaml:"preserve"`
	Unordered     []pattern  `yaml:"unordered"`
	Sensitive     []pattern  `yaml:"sensitive"`
	SettledStates []string   `yaml:"settledStates"`
	AlwaysPut     bool       `yaml:"alwaysPut"`
}

var specKeys = []string{"ignore", "preserve", "unordered", "sensitive", "settledStates", "alwaysPut"}

type preserve struct {
	Path      pattern `yaml:"path"`
	Override  bool    `yaml:"override"`
	IfGreater bool    `yaml:"ifGreater"`
	When      *when   `yaml:"when"`
}

// UnmarshalYAML takes a bare path as short for {path: ...}.
func (p *preserve) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&p.Path)
	}
	type plain preserve
	if err := decodeMapping(node, (*plain)(p), "path", "override", "ifGreater", "when"); err != nil {
		return err
	}
	return atLine(node, p.check())
}

func (p *preserve) check() error {
	switch {
	case p.Path.text == "":
		return errors.New("preserve needs a path")
	case p.IfGreater && !p.Override:
		return errors.New("ifGreater narrows override: set override: true as well")
	case p.When == nil:
		return nil
	case p.When.Path.text == "":
		return errors.New("when needs a path")
	}
	if _, rest := p.When.Path.from(p.Path); slices.ContainsFunc(rest, isGlob) {
		return fmt.Errorf("when path %q may hold * only in the part that it shares with %q", p.When.Path.text, p.Path.text)
	}
	return nil
}

type when struct {
	Path  pattern `yaml:"path"`
	OneOf texts   `yaml:"oneOf"`
}

func (w *when) UnmarshalYAML(node *yaml.Node) error {
	type plain when
	return decodeMapping(node, (*plain)(w), "path", "oneOf")
}

// texts is one scalar or a list of them, as written: an unquoted date or boolean stays text.
type texts []string

func (t *texts) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = texts{node.Value}
		return nil
	}
	return node.Decode((*[]string)(t))
}

// decodeMapping refuses unknown keys: a misspelt one would otherwise be a rule that silently does nothing.
func decodeMapping[T any](node *yaml.Node, into *T, keys ...string) error {
	if node.Kind != yaml.MappingNode {
		return atLine(node, fmt.Errorf("expected a mapping with keys from: %s", strings.Join(keys, ", ")))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if key := pair[0]; !slices.Contains(keys, key.Value) {
			return atLine(key, fmt.Errorf("unknown key %q, expected one of: %s", key.Value, strings.Join(keys, ", ")))
		}
	}
	return node.Decode(into)
}

func atLine(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", node.Line, err)
}
