package rulefile

import (
	"regexp"

	"go.yaml.in/yaml/v3"
)

// Entry is a spec and the resources that it applies to.
type Entry struct {
	File  string
	Line  int
	Types []string
	// TypeLines holds the line of each type.
	TypeLines   []int
	APIVersions []string
	ADR         Text
	Spec        Spec
	// Cases are read by ParseMixed only.
	Cases []Case
	// Broken marks an entry with a problem, of which something may be missing.
	Broken bool
}

// AppliesTo reports whether the entry is about the type at the api-version.
func (e *Entry) AppliesTo(resourceType, apiVersion string) bool {
	return matchAnyGlob(e.Types, resourceType) && (len(e.APIVersions) == 0 || matchAnyGlob(e.APIVersions, apiVersion))
}

// Parse reads any number of documents, each an entry or a list of entries. It passes over their cases.
func Parse(file File) ([]Entry, Problems) {
	p := &parser{file: file.Name}
	var entries []Entry
	for _, document := range p.documents(file.Data) {
		for _, node := range items(document) {
			entries = append(entries, p.entry(node, false))
		}
	}
	return entries, p.problems
}

func (p *parser) entry(node *yaml.Node, withCases bool) Entry {
	entry, before := Entry{File: p.file, Line: node.Line}, len(p.problems)
	known := p.specFields(&entry.Spec)
	known["type"] = each(p, &entry.Types, func(n *yaml.Node) string {
		resourceType := p.resourceType(n)
		if resourceType != "" {
			entry.TypeLines = append(entry.TypeLines, n.Line)
		}
		return resourceType
	})
	known["apiVersion"] = each(p, &entry.APIVersions, p.apiVersion)
	known["adr"] = p.adr(&entry.ADR)
	known["cases"] = func(*yaml.Node) {}
	if withCases {
		known["cases"] = each(p, &entry.Cases, p.testCase)
	}
	if p.mapping(node, known); len(entry.Types) == 0 && len(p.problems) == before {
		p.problem(node, `type is missing: name a resource type, or "*" for all`)
	}
	entry.Broken = len(p.problems) > before
	return entry
}

var (
	typeSyntax       = regexp.MustCompile(`^(\*|[\w.*-]+(/[\w.*-]+)+)$`)
	apiVersionSyntax = regexp.MustCompile(`^(\d{4}-\d\d-\d\d[\w.-]*|\d+\.\d+(-[\w.-]+)?|[\w.-]*\*[\w.*-]*)$`)
)

// IsType reports whether text is spelt as a resource type, or as a pattern for some.
func IsType(text string) bool { return typeSyntax.MatchString(text) }

// resourceType returns "" after a problem.
func (p *parser) resourceType(node *yaml.Node) string {
	text, ok := p.text(node, "a resource type")
	if ok && !IsType(text) {
		p.problem(node, "type %.200q must look like Microsoft.Network/virtualNetworks", text)
		return ""
	}
	return text
}

func (p *parser) apiVersion(node *yaml.Node) string {
	text, ok := p.text(node, "an api-version")
	if ok && !apiVersionSyntax.MatchString(text) {
		p.problem(node, "apiVersion %.80q must look like 2024-05-01 or 2024-*; give several as a list", text)
	}
	return text
}
