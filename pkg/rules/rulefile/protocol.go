package rulefile

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Protocol is the part of a spec that says how a type is listed, written, deleted and found absent. None of it bears on the hash.
type Protocol struct {
	CreateOnly      []Text           `yaml:"createOnly,omitempty"`
	ETagInBody      *Text            `yaml:"etagInBody,omitempty"`
	WriteWith       *Text            `yaml:"writeWith,omitempty"`
	Delete          *Delete          `yaml:"delete,omitempty"`
	AbsentOn        []Absence        `yaml:"absentOn,omitempty"`
	PermanentErrors []PermanentError `yaml:"permanentErrors,omitempty"`
	Recover         []Recovery       `yaml:"recover,omitempty"`
	ThinList        *Switch          `yaml:"thinList,omitempty"`
	NoDelete        *Switch          `yaml:"noDelete,omitempty"`
	ComesWithParent *Switch          `yaml:"comesWithParent,omitempty"`
	// ReadActions and Leftovers are set in an entry only, so Join leaves them out.
	ReadActions []Text `yaml:"-"`
	Leftovers   []Text `yaml:"-"`
}

// Switch is true or false, where a later layer may undo an earlier one.
type Switch struct {
	On   bool
	Line int
}

// MarshalYAML writes the value alone.
func (s Switch) MarshalYAML() (any, error) { return s.On, nil }

// Delete is what a DELETE carries.
type Delete struct {
	Query   map[string]Text `yaml:"query,omitempty"`
	IfMatch bool            `yaml:"ifMatch,omitempty"`
	Line    int             `yaml:"-"`
}

// Absence is an answer to a GET that stands for a 404. Without a code, the status alone decides.
type Absence struct {
	Status int    `yaml:"status"`
	Code   string `yaml:"code,omitempty"`
	// When is set for a 200, and tests its body.
	When *When `yaml:"when,omitempty"`
	Line int   `yaml:"-"`
}

// Matches ignores letter case. It is false for a rule that tests the body.
func (a Absence) Matches(status int, code string) bool {
	return a.When == nil && a.Status == status && (a.Code == "" || strings.EqualFold(a.Code, code))
}

// Refusal picks errors by their code and, where a provider has one code for several causes, by a part of their message.
type Refusal struct {
	Code    string `yaml:"code"`
	Message string `yaml:"message,omitempty"`
	Line    int    `yaml:"-"`
}

// HasCode ignores letter case. A * in the rule's code stands for any text.
func (r Refusal) HasCode(code string) bool { return matchAnyGlob([]string{r.Code}, code) }

// Matches ignores letter case.
func (r Refusal) Matches(code, message string) bool {
	return r.HasCode(code) && strings.Contains(strings.ToLower(message), strings.ToLower(r.Message))
}

// PermanentError is a refusal that no retry ends.
type PermanentError struct {
	Refusal `yaml:",inline"`
	Cure    string `yaml:"cure"`
}

// Recovery answers a refused creation with a PUT that holds further values.
type Recovery struct {
	Refusal `yaml:",inline"`
	Send    Object `yaml:"send"`
}

// Object is the text of a JSON object.
type Object []byte

// MarshalYAML writes it as a mapping.
func (o Object) MarshalYAML() (any, error) {
	var members map[string]any
	err := yaml.Unmarshal(o, &members)
	return members, err
}

func (p *parser) onOrOff(into **Switch) func(*yaml.Node) {
	return func(node *yaml.Node) { *into = &Switch{p.boolean(node), node.Line} }
}

func (p *parser) etagPath(node *yaml.Node) *Text {
	switch path := p.path(node); {
	case IsGlob(path.Value):
		p.problem(node, "etagInBody names one place, such as /etag, so %.200q may hold no *", path.Value)
	case path.Value != "":
		return &path
	}
	return nil
}

func (p *parser) writeMethod(node *yaml.Node) *Text {
	if node.Value != http.MethodPut && node.Value != http.MethodPatch {
		p.problem(node, "writeWith must be PUT or PATCH, and is %s", describe(node))
		return nil
	}
	return &Text{node.Value, node.Line}
}

// deletion adds to what an earlier document has said, if any.
func (p *parser) deletion(node *yaml.Node, rule *Delete) *Delete {
	if rule == nil {
		rule = &Delete{Line: node.Line, Query: map[string]Text{}}
	}
	p.mapping(node, fields{
		"query":   func(n *yaml.Node) { p.query(n, rule.Query) },
		"ifMatch": func(n *yaml.Node) { rule.IfMatch = p.boolean(n) || rule.IfMatch },
	})
	return rule
}

var parameterSyntax = regexp.MustCompile(`^[\w$][\w.$-]*$`)

func (p *parser) query(node *yaml.Node, query map[string]Text) {
	if node.Kind != yaml.MappingNode {
		p.problem(node, "expected query parameters, such as {force: false}, and found %s", describe(node))
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0].Value
		value, ok := p.text(pair[1], "the value of a query parameter")
		switch {
		case !parameterSyntax.MatchString(name):
			p.problem(pair[0], "query parameter %.80q may hold only letters, digits and _ . $ -", name)
		case strings.EqualFold(name, "api-version"):
			p.problem(pair[0], "a rule cannot set %s: a request has the api-version of its resource", name)
		case seen[strings.ToLower(name)]:
			p.problem(pair[0], "query parameter %.80q appears twice", name)
		case ok:
			maps.DeleteFunc(query, func(earlier string, _ Text) bool { return strings.EqualFold(earlier, name) })
			query[name] = Text{value, pair[0].Line}
		}
		seen[strings.ToLower(name)] = true
	}
}

func (p *parser) absence(node *yaml.Node) Absence {
	rule, before := Absence{Line: node.Line}, len(p.problems)
	p.mapping(node, fields{
		"status": func(n *yaml.Node) {
			if rule.Status, _ = strconv.Atoi(n.Value); n.Tag == "!!str" || !canMeanAbsent(rule.Status) {
				p.problem(n, "status must be 204, a 4xx other than 401, 408 and 429, or 200 together with when, and is %s", describe(n))
			}
		},
		"code": func(n *yaml.Node) { rule.Code, _ = p.text(n, "an error code") },
		"when": func(n *yaml.Node) { rule.When = p.when(n) },
	})
	switch {
	case len(p.problems) > before:
	case rule.Status == 0:
		p.problem(node, "absentOn needs a status")
	case rule.Status == http.StatusNoContent && rule.Code != "":
		p.problem(node, "a 204 has no body, and so no code")
	case (rule.Status == http.StatusOK) != (rule.When != nil):
		p.problem(node, "status 200 and when go together, as in {status: 200, when: {path: /properties/state, oneOf: [Deleted]}}")
	case rule.When != nil && (rule.Code != "" || rule.When.Path.Value == "" || IsGlob(rule.When.Path.Value) || len(rule.When.OneOf) == 0):
		p.problem(node, "a 200 needs when, with oneOf and a path that has no *, and has no code")
	}
	return rule
}

// canMeanAbsent leaves out what ARM answers before it has looked for the resource.
func canMeanAbsent(status int) bool {
	unlooked := []int{http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusTooManyRequests}
	return status == http.StatusOK || status == http.StatusNoContent || status/100 == 4 && !slices.Contains(unlooked, status)
}

// refusal reads a mapping of code, message and the further keys.
func (p *parser) refusal(node *yaml.Node, further fields) Refusal {
	rule := Refusal{Line: node.Line}
	further["code"] = func(n *yaml.Node) { rule.Code, _ = p.text(n, "an error code") }
	further["message"] = func(n *yaml.Node) { rule.Message, _ = p.text(n, "a part of the error's message") }
	p.mapping(node, further)
	return rule
}

func (p *parser) permanentError(node *yaml.Node) (rule PermanentError) {
	before := len(p.problems)
	rule.Refusal = p.refusal(node, fields{"cure": func(n *yaml.Node) { rule.Cure, _ = p.text(n, "a sentence that says what to do") }})
	if len(p.problems) == before && (rule.Code == "" || rule.Cure == "") {
		p.problem(node, "permanentErrors needs a code and a cure")
	}
	return rule
}

func (p *parser) recovery(node *yaml.Node) (rule Recovery) {
	before := len(p.problems)
	rule.Refusal = p.refusal(node, fields{"send": func(n *yaml.Node) { rule.Send = p.body(n) }})
	if len(p.problems) == before && (rule.Code == "" || len(rule.Send) <= len("{}")) {
		p.problem(node, "recover needs a code, and values to send, such as {properties: {createMode: recover}}")
	}
	return rule
}
