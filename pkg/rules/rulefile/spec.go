package rulefile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Spec is the rule language, as a file or an object spells it.
type Spec struct {
	// ADR is set in an object's own rules. An entry has its own.
	ADR Text `yaml:"-"`

	Ignore        []Text     `yaml:"ignore,omitempty"`
	Preserve      []Preserve `yaml:"preserve,omitempty"`
	Unordered     []Text     `yaml:"unordered,omitempty"`
	Keyed         []Keyed    `yaml:"keyed,omitempty"`
	Instants      []Text     `yaml:"instants,omitempty"`
	Sensitive     []Text     `yaml:"sensitive,omitempty"`
	ReadOnly      []Text     `yaml:"readOnly,omitempty"`
	WriteOnly     []Text     `yaml:"writeOnly,omitempty"`
	SettledStates []Text     `yaml:"settledStates,omitempty"`
	AlwaysPut     bool       `yaml:"alwaysPut,omitempty"`
	AlsoRead      []AlsoRead `yaml:"alsoRead,omitempty"`
	AlwaysPutLine int        `yaml:"-"`

	Protocol `yaml:",inline"`
}

// Text is a path or a name, and the line on which it is written.
type Text struct {
	Value string
	Line  int
}

// MarshalYAML leaves the line out.
func (t Text) MarshalYAML() (any, error) { return t.Value, nil }

// Preserve is one preserve rule.
type Preserve struct {
	Path      Text   `yaml:"path"`
	Override  bool   `yaml:"override,omitempty"`
	IfGreater bool   `yaml:"ifGreater,omitempty"`
	When      *When  `yaml:"when,omitempty"`
	Where     *Where `yaml:"where,omitempty"`
}

// When ties a preserve rule to another field of the request.
type When struct {
	Path  Text     `yaml:"path"`
	OneOf []string `yaml:"oneOf,omitempty"`
}

// ParseSpec reads an object's own rules. Several documents add up.
func ParseSpec(name string, data []byte) (Spec, Problems) {
	p := &parser{file: name}
	var spec Spec
	for _, document := range p.documents(data) {
		p.ownRules(document, &spec)
	}
	return spec, p.problems
}

func (p *parser) ownRules(node *yaml.Node, spec *Spec) {
	known := p.specFields(spec)
	known["adr"] = p.adr(&spec.ADR)
	// With readActions, whoever writes an object could have any action sent at every sync, even under the policy skip.
	// Leftovers are resources of other types, about which an object's rules say nothing.
	for _, key := range []string{"readActions", "leftovers"} {
		known[key] = func(n *yaml.Node) {
			p.problem(n, "%s cannot be among an object's own rules: put it in a file in the operator's --rules-dir", key)
		}
	}
	p.mapping(node, known)
}

func (p *parser) adr(into *Text) func(*yaml.Node) {
	return func(node *yaml.Node) {
		name, _ := p.text(node, "the name of an ADR")
		*into = Text{name, node.Line}
	}
}

func (p *parser) specFields(spec *Spec) fields {
	return fields{
		"ignore":        each(p, &spec.Ignore, p.path),
		"preserve":      each(p, &spec.Preserve, p.preserve),
		"unordered":     each(p, &spec.Unordered, p.path),
		"keyed":         each(p, &spec.Keyed, p.keyed),
		"instants":      each(p, &spec.Instants, p.path),
		"sensitive":     each(p, &spec.Sensitive, p.path),
		"readOnly":      each(p, &spec.ReadOnly, p.path),
		"writeOnly":     each(p, &spec.WriteOnly, p.path),
		"settledStates": each(p, &spec.SettledStates, p.state),
		"alsoRead":      each(p, &spec.AlsoRead, p.alsoRead),
		"alwaysPut": func(node *yaml.Node) {
			if p.boolean(node) {
				spec.AlwaysPut, spec.AlwaysPutLine = true, node.Line
			}
		},

		"createOnly":      each(p, &spec.CreateOnly, p.path),
		"etagInBody":      func(n *yaml.Node) { spec.ETagInBody = p.etagPath(n) },
		"writeWith":       func(n *yaml.Node) { spec.WriteWith = p.writeMethod(n) },
		"delete":          func(n *yaml.Node) { spec.Delete = p.deletion(n, spec.Delete) },
		"absentOn":        each(p, &spec.AbsentOn, p.absence),
		"permanentErrors": each(p, &spec.PermanentErrors, p.permanentError),
		"recover":         each(p, &spec.Recover, p.recovery),
		"readActions":     each(p, &spec.ReadActions, p.readAction),
		"thinList":        p.onOrOff(&spec.ThinList),
		"noDelete":        p.onOrOff(&spec.NoDelete),
		"comesWithParent": p.onOrOff(&spec.ComesWithParent),
		"leftovers":       each(p, &spec.Leftovers, p.leftover),
	}
}

// each adds to a list the items that parse without a problem.
func each[T any](p *parser, list *[]T, parse func(*yaml.Node) T) func(*yaml.Node) {
	return func(node *yaml.Node) {
		*list = slices.Grow(*list, len(items(node)))
		for _, item := range items(node) {
			before := len(p.problems)
			if parsed := parse(item); len(p.problems) == before {
				*list = append(*list, parsed)
			}
		}
	}
}

// path returns the zero Text after a problem.
func (p *parser) path(node *yaml.Node) Text {
	text, ok := p.text(node, "a path, such as /properties/state")
	if !ok {
		return Text{}
	}
	if err := checkPath(text); err != nil {
		p.problem(node, "%v", err)
		return Text{}
	}
	return Text{text, node.Line}
}

func (p *parser) state(node *yaml.Node) Text {
	text, _ := p.text(node, "a provisioningState, such as Running")
	return Text{text, node.Line}
}

// preserve takes a bare path as short for {path: ...}.
func (p *parser) preserve(node *yaml.Node) (rule Preserve) {
	if node.Kind != yaml.MappingNode {
		return Preserve{Path: p.path(node)}
	}
	before := len(p.problems)
	p.mapping(node, fields{
		"path":      func(n *yaml.Node) { rule.Path = p.path(n) },
		"override":  func(n *yaml.Node) { rule.Override = p.boolean(n) },
		"ifGreater": func(n *yaml.Node) { rule.IfGreater = p.boolean(n) },
		"when":      func(n *yaml.Node) { rule.When = p.when(n) },
		"where":     func(n *yaml.Node) { rule.Where = p.where(n) },
	})
	switch {
	case len(p.problems) > before:
	case rule.Path.Value == "":
		p.problem(node, "preserve needs a path")
	case rule.IfGreater && !rule.Override:
		p.problem(node, "ifGreater narrows override: set override: true as well")
	case rule.Where != nil && LevelsBelowElement(rule.Path.Value) < 0:
		p.problem(node, "where chooses among the elements of an array: path %.200q needs a * for them, as in /properties/rules/*", rule.Path.Value)
	case rule.When == nil:
	case rule.When.Path.Value == "":
		p.problem(node, "when needs a path")
	default:
		if _, down := Route(rule.Path.Value, rule.When.Path.Value); slices.ContainsFunc(down, IsGlob) {
			p.problem(node, "when path %q may hold * only in the part that it shares with %q", rule.When.Path.Value, rule.Path.Value)
		}
	}
	return rule
}

func (p *parser) when(node *yaml.Node) *When {
	var when When
	p.mapping(node, fields{
		"path": func(n *yaml.Node) { when.Path = p.path(n) },
		"oneOf": each(p, &when.OneOf, func(n *yaml.Node) string {
			value, _ := p.text(n, "a value")
			return value
		}),
	})
	return &when
}
