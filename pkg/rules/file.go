package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/putless/putless/pkg/internal/textfile"
)

// entry is a spec and the resources that it applies to.
type entry struct {
	Types       texts  `yaml:"type"`
	APIVersions texts  `yaml:"apiVersion"`
	ADR         string `yaml:"adr"`
	Spec        spec   `yaml:",inline"`

	file string
}

var typeSyntax = regexp.MustCompile(`^(\*|[\w.*-]+(/[\w.*-]+)+)$`)

func (e *entry) UnmarshalYAML(node *yaml.Node) error {
	type plain entry
	if err := decodeMapping(node, (*plain)(e), slices.Concat([]string{"type", "apiVersion", "adr"}, specKeys)...); err != nil {
		return err
	}
	if len(e.Types) == 0 {
		return atLine(node, errors.New(`type is missing: name a resource type, or "*" for all`))
	}
	for _, resourceType := range e.Types {
		if !typeSyntax.MatchString(resourceType) {
			return atLine(node, fmt.Errorf("type %q must look like Microsoft.Network/virtualNetworks", resourceType))
		}
	}
	return nil
}

func (e *entry) appliesTo(resourceType, apiVersion string) bool {
	return matchAnyGlob(e.Types, resourceType) && (len(e.APIVersions) == 0 || matchAnyGlob(e.APIVersions, apiVersion))
}

// readDir parses the rule files at the top of dir, and names them in errors as within label.
func readDir(dir fs.FS, label string) ([]entry, error) {
	files, err := fs.ReadDir(dir, ".")
	if err != nil {
		return nil, fmt.Errorf("rules directory %s: %w", label, err)
	}
	var entries []entry
	for _, file := range files {
		if !isRuleFile(file.Name()) {
			continue
		}
		name := path.Join(label, file.Name())
		data, err := fs.ReadFile(dir, file.Name())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		parsed, err := parseFile(name, data)
		if err != nil {
			return nil, err
		}
		entries = append(entries, parsed...)
	}
	return entries, nil
}

// isRuleFile passes over hidden files: a mounted ConfigMap keeps its versions in them.
func isRuleFile(name string) bool {
	return !strings.HasPrefix(name, ".") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// parseFile takes any number of documents, each an entry or a list of entries.
func parseFile(name string, data []byte) ([]entry, error) {
	var entries []entry
	err := eachDocument(data, func(document *yaml.Node) error {
		nodes := []*yaml.Node{document}
		if document.Kind == yaml.SequenceNode {
			nodes = document.Content
		}
		for _, node := range nodes {
			parsed := entry{file: name}
			if err := parsed.UnmarshalYAML(node); err != nil {
				return err
			}
			entries = append(entries, parsed)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return entries, nil
}

func eachDocument(data []byte, visit func(*yaml.Node) error) error {
	text, err := textfile.Decode(data)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			if err := visit(root); err != nil {
				return err
			}
		}
	}
}
