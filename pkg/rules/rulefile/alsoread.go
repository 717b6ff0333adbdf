package rulefile

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// AlsoRead is a second GET, which shows what the first one hides. Without Get, it is of the resource itself.
type AlsoRead struct {
	Get   string          `yaml:"get,omitempty"`
	Query map[string]Text `yaml:"query,omitempty"`
	At    Text            `yaml:"at"`
}

// childSyntax leaves no room for a query, an escape or a step upwards.
var childSyntax = regexp.MustCompile(`^\w[\w-]{0,63}/\w[\w-]{0,63}$`)

func (p *parser) alsoRead(node *yaml.Node) (rule AlsoRead) {
	before := len(p.problems)
	p.mapping(node, fields{
		"get": func(n *yaml.Node) { rule.Get, _ = p.text(n, "a child's type and name, such as config/web") },
		"query": func(n *yaml.Node) {
			rule.Query = map[string]Text{}
			p.query(n, rule.Query)
		},
		"at": func(n *yaml.Node) { rule.At = p.path(n) },
	})
	switch {
	case len(p.problems) > before:
	case rule.Get == "" && len(rule.Query) == 0:
		p.problem(node, "alsoRead needs get, with a child's type and name such as config/web, or a query such as {$expand: inputs}")
	case rule.Get != "" && !childSyntax.MatchString(rule.Get):
		p.problem(node, "alsoRead needs get, with a child's type and name such as config/web, and has %.80q", rule.Get)
	case rule.At.Value == "" || strings.Contains(rule.At.Value, "*"):
		p.problem(node, "alsoRead needs at, with a path that has no *, such as /properties/siteConfig")
	}
	return rule
}
