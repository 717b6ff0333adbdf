package rulefile

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

func (p *parser) leftover(node *yaml.Node) (Text, bool) {
	name, ok := p.text(node, "the name of a resource, in which * matches any text")
	if ok && strings.Contains(name, "/") {
		p.problem(node, "leftovers takes the name of a resource, which is the last part of its ID, and %.200q holds a /", name)
		ok = false
	}
	return Text{name, node.Line}, ok
}

// refuseLeftovers is for an object's own rules, which say nothing about resources of other types.
func (p *parser) refuseLeftovers(node *yaml.Node) {
	p.problem(node, "leftovers cannot be among an object's own rules: put it in a file in the operator's --rules-dir")
}
