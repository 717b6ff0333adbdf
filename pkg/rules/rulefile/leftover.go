package rulefile

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

func (p *parser) leftover(node *yaml.Node) Text {
	name, ok := p.text(node, "the name of a resource, in which * matches any text")
	if ok && strings.Contains(name, "/") {
		p.problem(node, "leftovers takes the name of a resource, which is the last part of its ID, and %.200q holds a /", name)
	}
	return Text{name, node.Line}
}
