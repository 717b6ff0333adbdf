package suggest

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/putless/putless/pkg/cli/internal/rulelint"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

const maxNameBytes = 100

type entryYAML struct {
	Type  string        `yaml:"type"`
	ADR   string        `yaml:"adr"`
	Spec  rulefile.Spec `yaml:",inline"`
	Cases []caseYAML    `yaml:"cases"`
}

type caseYAML struct {
	Name       string       `yaml:"name"`
	APIVersion string       `yaml:"apiVersion,omitempty"`
	Desired    bodyYAML     `yaml:"desired"`
	Baseline   bodyYAML     `yaml:"baseline"`
	Observed   bodyYAML     `yaml:"observed"`
	Expect     drift.Action `yaml:"expect"`
}

// bodyYAML is JSON, and stays so on one line: YAML takes that as it is.
type bodyYAML []byte

func (b bodyYAML) MarshalYAML() (any, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(b, &document); err != nil {
		return nil, err
	}
	return document.Content[0], nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameFor is safe as the name of a file, whatever the path holds.
func nameFor(resourceType, path string) string {
	segments := slices.DeleteFunc(segmentsOf(path), func(segment string) bool { return segment == "properties" })
	name := strings.TrimPrefix(strings.ToLower(resourceType+"-"+strings.Join(segments, "-")), "microsoft.")
	name = notInName.ReplaceAllString(name, "-")
	return strings.Trim(name[:min(len(name), maxNameBytes)], "-")
}

func newCase(title, apiVersion string, t trees, expect drift.Action) caseYAML {
	bodies := t.bodies()
	return caseYAML{textutil.Escape(title), apiVersion, bodies.Desired, bodies.Baseline, bodies.Observed, expect}
}

// code makes a Markdown code span that no backtick in the text can end.
func code(text string) string {
	text, fence := textutil.Escape(text), "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func render(findings []finding) (*Suggestion, error) {
	firstPath := findings[0].spec.Removals()[0].Rule.Value
	name := nameFor(findings[0].resourceType, firstPath)
	var entries []entryYAML
	var evidence strings.Builder
	for _, f := range findings {
		entries = append(entries, entryYAML{Type: f.resourceType, ADR: name, Spec: f.spec, Cases: []caseYAML{
			newCase("a change at "+f.paths[0]+" is not drift", f.apiVersion, f.skipped, drift.Skip),
			newCase("a change at "+f.neighbour+" is caught", f.apiVersion, f.kept, drift.Put),
		}})
		var paths []string
		for _, path := range f.paths {
			paths = append(paths, code(path))
		}
		fmt.Fprintf(&evidence, "- A %s changed at %s.", code(f.resourceType), strings.Join(paths, ", "))
		if f.madeUp {
			evidence.WriteString(" The operator had repaired that already, so the values in the skip case are made up.")
		}
		evidence.WriteString("\n")
	}
	return assemble(name, "Changes at "+code(firstPath)+" are not drift", evidence.String(), entries)
}

// assemble writes the entries and the draft of their ADR, and fails unless they pass the linter. The title and the evidence are Markdown.
func assemble(name, title, evidence string, entries []entryYAML) (*Suggestion, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(entries), encoder.Close()); err != nil {
		return nil, err
	}
	var decision, risk strings.Builder
	for i := range entries {
		for _, rule := range new(rules.Set).WithSpecs(entries[i].Spec).Rules() {
			fmt.Fprintf(&decision, "- %s: %s\n", code(entries[i].Type), code(rule.String()))
			fmt.Fprintf(&risk, "- %s: %s\n", code(rule.Path), riskOf(rule))
		}
	}
	adr := fmt.Appendf(nil, `# %s

## Decision

%s
## Reasons

%s, and why a PUT should not undo them.

## Evidence

%s
## What it could hide

%s`, title, &decision, rulelint.DraftMark, evidence, &risk)

	result := rulelint.Files([]rulefile.File{{Name: name + ".yaml", Data: text.Bytes()}}, func(string) ([]byte, error) { return adr, nil })
	if len(result.Problems) > 0 {
		return nil, fmt.Errorf("found no rule that passes its own test cases, so write one by hand: %s", result.Problems[0].Cause)
	}
	return &Suggestion{Name: name, Rules: text.Bytes(), ADR: adr}, nil
}

func riskOf(rule rules.Rule) string {
	switch {
	case rule.Kind == rules.Unordered:
		return "a change of order, should Azure give the order a meaning."
	case rule.Kind == rules.Ignore:
		return "any edit, unless the request declares the value. If the field is writable, a PUT sent for another reason resets it: use `preserve` then."
	case rule.Override:
		return "any edit. The declared value counts at creation only, and later PUTs carry the live one."
	}
	return "any edit to what the request leaves out. Later PUTs carry the live value."
}
