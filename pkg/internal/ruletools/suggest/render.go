package suggest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/core/rulefile"
	"github.com/putless/putless/pkg/internal/format/textutil"
	"github.com/putless/putless/pkg/rules"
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

func render(findings []finding) (*Suggestion, error) {
	first := findings[0]
	segments := segmentsOf(first.spec.Removals()[0].Rule.Value)
	segments = slices.DeleteFunc(segments, func(segment string) bool { return segment == "properties" })
	name := strings.TrimPrefix(strings.ToLower(first.resourceType+"-"+strings.Join(segments, "-")), "microsoft.")
	name = notInName.ReplaceAllString(name, "-")
	name = strings.Trim(name[:min(len(name), maxNameBytes)], "-")

	var entries []entryYAML
	for _, f := range findings {
		newCase := func(title string, t trees, expect drift.Action) caseYAML {
			bodies := t.bodies()
			return caseYAML{textutil.Escape(title), f.apiVersion, bodies.Desired, bodies.Baseline, bodies.Observed, expect}
		}
		entries = append(entries, entryYAML{Type: f.resourceType, ADR: name, Spec: f.spec, Cases: []caseYAML{
			newCase("a change at "+f.paths[0]+" is not drift", f.skipped, drift.Skip),
			newCase("a change at "+f.neighbour+" is caught", f.kept, drift.Put),
		}})
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(entries), encoder.Close()); err != nil {
		return nil, err
	}
	adr, err := draft(findings)
	return &Suggestion{Name: name, Rules: text.Bytes(), ADR: adr}, err
}

func draft(findings []finding) ([]byte, error) {
	var decision, evidence, risk strings.Builder
	for _, f := range findings {
		set, err := new(rules.Set).With("", rulefile.Join(f.spec))
		if err != nil {
			return nil, err
		}
		for _, rule := range set.Rules() {
			fmt.Fprintf(&decision, "- `%s`: `%s`\n", f.resourceType, textutil.Escape(rule.String()))
			fmt.Fprintf(&risk, "- `%s`: %s\n", textutil.Escape(rule.Path), riskOf(rule))
		}
		fmt.Fprintf(&evidence, "- A `%s` changed at `%s`.", f.resourceType, textutil.Escape(strings.Join(f.paths, "`, `")))
		if f.madeUp {
			evidence.WriteString(" The operator had repaired that already, so the values in the skip case are made up.")
		}
		evidence.WriteString("\n")
	}
	return fmt.Appendf(nil, `# Changes at %s are not drift

## Decision

%s
## Reasons

Draft: say who or what makes these changes, and why a PUT should not undo them.

## Evidence

%s
## What it could hide

%s`, textutil.Escape(findings[0].spec.Removals()[0].Rule.Value), &decision, &evidence, &risk), nil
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

// Write puts the rules in dir and the ADR in adrDir, and returns their paths. It writes both or neither, and replaces no file.
func (s *Suggestion) Write(dir, adrDir string) (rulesPath, adrPath string, err error) {
	rulesPath, adrPath = filepath.Join(dir, s.Name+".yaml"), filepath.Join(adrDir, s.Name+".md")
	// The ADR goes first: an operator that watches dir takes the rules up at once.
	if err := create(adrPath, s.ADR); err != nil {
		return "", "", err
	}
	if err := create(rulesPath, s.Rules); err != nil {
		return "", "", errors.Join(err, os.Remove(adrPath))
	}
	return rulesPath, adrPath, nil
}

func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, so nothing was written: move it, or choose another directory", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
