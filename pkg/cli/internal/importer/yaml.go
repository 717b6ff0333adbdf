package importer

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/textutil"
)

// YAML returns the objects as one document each. It is safe to print on a terminal.
func (r Result) YAML() (string, error) {
	var out strings.Builder
	for i := range r.Objects {
		encoded, err := jsonutil.Encode(&r.Objects[i])
		if err != nil {
			return "", err
		}
		tree, err := jsonutil.Decode(encoded)
		if err != nil {
			return "", err
		}
		out.WriteString("---\n")
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(node(tree)), encoder.Close()); err != nil {
			return "", err
		}
	}
	// The encoder lets marks of direction through. They are within double quotes, where JSON's escapes hold.
	lines := strings.Split(out.String(), "\n")
	for i, line := range lines {
		lines[i] = textutil.Escape(line)
	}
	return strings.Join(lines, "\n"), nil
}

var (
	word = regexp.MustCompile(`^[A-Za-z/][\w./-]*$`)
	// keyword is what kubectl, which reads YAML 1.1, would not take for a string.
	keyword = regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// node keeps the digits of numbers, and quotes any string that is more than a word.
func node(value any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode}
	switch value := value.(type) {
	case map[string]any:
		n.Kind = yaml.MappingNode
		for _, name := range slices.Sorted(maps.Keys(value)) {
			n.Content = append(n.Content, node(name), node(value[name]))
		}
	case []any:
		n.Kind = yaml.SequenceNode
		for _, element := range value {
			n.Content = append(n.Content, node(element))
		}
	case string:
		if n.Value = value; !word.MatchString(value) || keyword.MatchString(value) {
			n.Style = yaml.DoubleQuotedStyle
		}
	default:
		n.Value = textutil.JSON(value)
	}
	return n
}
