package rulefile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Annotation holds an object's own rules.
const Annotation = "putless.dev/rules"

// Manifest is what a Kubernetes object in a file says about rules.
type Manifest struct {
	File string
	Line int
	// Name is the kind and the name.
	Name string
	// Type is the resource type of an ARMResource.
	Type Text
	// Rules are those of spec.rules and of the annotation, where it has them.
	Rules []OwnRules
}

// OwnRules are the rules in one field of an object.
type OwnRules struct {
	Field string
	Line  int
	Spec  Spec
	// JSON is spec.rules as the API server gets it, and nil for the annotation.
	JSON []byte
	// Broken marks rules with a problem, of which something may be missing.
	Broken bool
}

// ParseMixed is Parse for a file that may hold Kubernetes manifests too. It also reads the cases.
func ParseMixed(file File) ([]Entry, []Manifest, Problems) {
	p := &parser{file: file.Name}
	var entries []Entry
	var objects []Manifest
	for _, document := range p.documents(file.Data) {
		for _, node := range items(document) {
			if isManifest(node) {
				objects = p.appendObjects(objects, node, "")
			} else {
				entries = append(entries, p.entry(node, true))
			}
		}
	}
	return entries, objects, p.problems
}

// isManifest leaves an entry with a stray kind to be refused as an entry.
func isManifest(node *yaml.Node) bool {
	return find(node, "kind") != nil && (find(node, "type") == nil || find(node, "metadata") != nil)
}

// find follows keys through mappings. It returns nil where there is no value.
func find(node *yaml.Node, keys ...string) *yaml.Node {
	if node == nil || isNull(node) {
		return nil
	}
	if len(keys) == 0 {
		return node
	}
	if node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Value == keys[0] {
				return find(pair[1], keys[1:]...)
			}
		}
	}
	return nil
}

func textAt(node *yaml.Node, keys ...string) Text {
	if found := find(node, keys...); found != nil {
		return Text{found.Value, found.Line}
	}
	return Text{}
}

// appendObjects takes the kind that a list implies, since the API server leaves it out of the items of some.
func (p *parser) appendObjects(objects []Manifest, node *yaml.Node, kind string) []Manifest {
	if own := textAt(node, "kind").Value; own != "" {
		kind = own
	}
	if itemKind, isList := strings.CutSuffix(kind, "List"); isList && find(node, "items") != nil {
		for _, item := range items(find(node, "items")) {
			objects = p.appendObjects(objects, item, itemKind)
		}
		return objects
	}
	object := Manifest{File: p.file, Line: node.Line, Name: strings.TrimSpace(kind + " " + textAt(node, "metadata", "name").Value)}
	if kind == "ARMResource" {
		object.Type = textAt(node, "spec", "type")
		if rules := find(node, "spec", "rules"); rules != nil {
			object.Rules = append(object.Rules, p.specRules(rules))
		}
	}
	if annotation := find(node, "metadata", "annotations", Annotation); annotation != nil {
		object.Rules = append(object.Rules, p.annotationRules(annotation))
	}
	return append(objects, object)
}

func (p *parser) specRules(node *yaml.Node) OwnRules {
	own, before := OwnRules{Field: "spec.rules", Line: node.Line}, len(p.problems)
	p.ownRules(node, &own.Spec)
	if own.Broken = len(p.problems) > before; !own.Broken {
		own.JSON = p.appendJSON(nil, node)
	}
	return own
}

func (p *parser) annotationRules(node *yaml.Node) OwnRules {
	own := OwnRules{Field: "the annotation " + Annotation, Line: node.Line}
	text, ok := p.text(node, "text in the annotation "+Annotation+", such as a block after |")
	spec, problems := ParseSpec("", []byte(text))
	// Only in a literal block do the lines of the text match those of the file.
	lineInFile := func(line int) int {
		if node.Style&yaml.LiteralStyle != 0 {
			return node.Line + line
		}
		return node.Line
	}
	for _, problem := range problems {
		p.problems = append(p.problems, Problem{File: p.file, Line: lineInFile(problem.Line), Cause: own.Field + ": " + problem.Cause})
	}
	spec.ADR.Line = lineInFile(spec.ADR.Line)
	own.Spec, own.Broken = spec, !ok || len(problems) > 0
	return own
}
