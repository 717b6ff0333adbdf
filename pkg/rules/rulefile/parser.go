// Package rulefile is the syntax of rules. It parses files into entries, and reports every problem with its line.
//
// It is not part of the library that the manual describes, and may change in any release.
package rulefile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Problem is something wrong at a line of a file.
type Problem struct {
	File  string
	Line  int
	Cause string
}

func (p Problem) String() string { return fmt.Sprintf("%s: line %d: %s", p.File, p.Line, p.Cause) }

// Problems are in the order in which they were found.
type Problems []Problem

// Err tells the first problem and counts the others. It is nil if there is none.
func (p Problems) Err() error {
	switch len(p) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("%s", p[0])
	}
	return fmt.Errorf("%s (and %d more)", p[0], len(p)-1)
}

// parser walks nodes by hand: decoding into structs would stop at the first problem, and speak of Go types.
type parser struct {
	file     string
	problems Problems
}

func (p *parser) problem(at *yaml.Node, format string, args ...any) {
	p.problems = append(p.problems, Problem{File: p.file, Line: at.Line, Cause: fmt.Sprintf(format, args...)})
}

// fields says what to do with the value of each key.
type fields map[string]func(*yaml.Node)

func (f fields) String() string { return strings.Join(slices.Sorted(maps.Keys(f)), ", ") }

// mapping refuses unknown keys: a misspelt one would otherwise be a rule that silently does nothing.
// It reports whether the node is a mapping with known keys only.
func (p *parser) mapping(node *yaml.Node, known fields) bool {
	if node.Kind != yaml.MappingNode {
		p.problem(node, "expected a mapping with keys from: %s", known)
		return false
	}
	ok, seen := true, map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case known[key.Value] == nil:
			p.problem(key, "unknown key %.80q, expected one of: %s", key.Value, known)
			ok = false
		case seen[key.Value]:
			p.problem(key, "key %q appears twice: merge the two, or start a new entry", key.Value)
		case !isNull(value):
			known[key.Value](value)
		}
		seen[pair[0].Value] = true
	}
	return ok
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// items takes anything but a list as short for a list of that one item.
func items(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// text returns a scalar as written, so that an unquoted date or boolean stays text.
func (p *parser) text(node *yaml.Node, what string) (string, bool) {
	if node.Kind != yaml.ScalarNode || isNull(node) {
		p.problem(node, "expected %s, and found %s", what, describe(node))
		return "", false
	}
	return node.Value, true
}

func (p *parser) boolean(node *yaml.Node) bool {
	var value bool
	if node.Kind != yaml.ScalarNode || node.Decode(&value) != nil {
		p.problem(node, "expected true or false, without quotes, and found %s", describe(node))
	}
	return value
}

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "a mapping"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(node):
		return "nothing"
	}
	return fmt.Sprintf("%.80q", node.Value)
}
