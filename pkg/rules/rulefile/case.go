package rulefile

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// Case shows what an entry does: Desired was PUT, Baseline was recorded, and a later sync reads Observed.
type Case struct {
	Line int
	Name string
	// Type and APIVersion are "" where the case leaves them to its entry.
	Type, APIVersion string
	// The bodies are JSON objects.
	Desired, Baseline, Observed []byte
	// Expect is "put" or "skip".
	Expect string
}

func (p *parser) testCase(node *yaml.Node) Case {
	c, before := Case{Line: node.Line, Desired: []byte("{}")}, len(p.problems)
	complete := p.mapping(node, fields{
		"name":       func(n *yaml.Node) { c.Name, _ = p.text(n, "a name") },
		"type":       func(n *yaml.Node) { c.Type = p.resourceType(n) },
		"apiVersion": func(n *yaml.Node) { c.APIVersion = p.apiVersion(n) },
		"desired":    func(n *yaml.Node) { c.Desired = p.body(n) },
		"baseline":   func(n *yaml.Node) { c.Baseline = p.body(n) },
		"observed":   func(n *yaml.Node) { c.Observed = p.body(n) },
		"expect": func(n *yaml.Node) {
			if c.Expect = n.Value; c.Expect != "put" && c.Expect != "skip" {
				p.problem(n, "expect must be put or skip, and is %s", describe(n))
			}
		},
	})
	if complete && len(p.problems) == before && (c.Name == "" || c.Baseline == nil || c.Observed == nil || c.Expect == "") {
		p.problem(node, "a case needs name, baseline, observed and expect")
	}
	return c
}

func (p *parser) body(node *yaml.Node) []byte {
	if node.Kind != yaml.MappingNode {
		p.problem(node, "expected the body of a resource, which is a mapping, and found %s", describe(node))
		return nil
	}
	return p.appendJSON(nil, node)
}

// appendJSON keeps numbers as written, and takes as text whatever JSON has no type for, such as a date.
func (p *parser) appendJSON(out []byte, node *yaml.Node) []byte {
	switch {
	case node.Kind == yaml.MappingNode:
		out = append(out, '{')
		seen := map[string]bool{}
		for pair := range slices.Chunk(node.Content, 2) {
			name, _ := p.text(pair[0], "a name")
			if seen[name] {
				p.problem(pair[0], "key %.80q appears twice", name)
			} else if len(seen) > 0 {
				out = append(out, ',')
			}
			seen[name] = true
			out = p.appendJSON(append(appendQuoted(out, name), ':'), pair[1])
		}
		return append(out, '}')
	case node.Kind == yaml.SequenceNode:
		out = append(out, '[')
		for i, element := range node.Content {
			if i > 0 {
				out = append(out, ',')
			}
			out = p.appendJSON(out, element)
		}
		return append(out, ']')
	case isNull(node):
		return append(out, "null"...)
	case node.Tag == "!!bool":
		return strconv.AppendBool(out, p.boolean(node))
	case node.Tag == "!!int" || node.Tag == "!!float":
		if number := jsontext.Value(node.Value); number.Kind() == '0' && number.IsValid() {
			return append(out, number...)
		}
	}
	return appendQuoted(out, node.Value)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Broken UTF-8 is replaced.
	return out
}
