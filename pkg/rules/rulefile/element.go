package rulefile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Where narrows a preserve rule to the array elements that hold a certain value.
type Where struct {
	// Path leads from the element to the value. If empty, the element is the value.
	Path string `yaml:"path,omitempty"`
	Like string `yaml:"like"`
}

// Keyed names the members that tell the elements of an array apart.
type Keyed struct {
	Path Text     `yaml:"path"`
	By   []string `yaml:"by"`
}

// LevelsBelowElement says how far a path goes on after its last segment that is * alone. It is -1 if there is none.
func LevelsBelowElement(path string) int {
	segments := Segments(path)
	slices.Reverse(segments)
	return slices.Index(segments, "*")
}

func (p *parser) where(node *yaml.Node) *Where {
	var where Where
	before := len(p.problems)
	p.mapping(node, fields{
		"path": func(n *yaml.Node) {
			if where.Path = p.path(n).Value; IsGlob(where.Path) {
				p.problem(n, "where path %.200q names one field of the element, and may not hold *", where.Path)
			}
		},
		"like": func(n *yaml.Node) { where.Like, _ = p.text(n, "a value, in which * is a wildcard") },
	})
	if len(p.problems) == before && where.Like == "" {
		p.problem(node, "where needs like: the value to look for, in which * is a wildcard")
	}
	return &where
}

func (p *parser) keyed(node *yaml.Node) (rule Keyed) {
	before := len(p.problems)
	p.mapping(node, fields{
		"path": func(n *yaml.Node) { rule.Path = p.path(n) },
		"by":   each(p, &rule.By, p.memberName),
	})
	if len(p.problems) == before && (rule.Path.Value == "" || len(rule.By) == 0) {
		p.problem(node, "keyed needs the path of an array, and by: the members that tell its elements apart")
	}
	return rule
}

func (p *parser) memberName(node *yaml.Node) string {
	name, ok := p.text(node, "the name of a member")
	if ok && (name == "" || strings.ContainsAny(name, "/*, ")) {
		p.problem(node, "by takes names of the elements' own members, as in [name, source], and %.80q is not one", name)
	}
	return name
}
