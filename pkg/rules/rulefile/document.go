package rulefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/internal/yamlerror"
)

const (
	maxDepth = 300
	// aliasAllowance is how many nodes aliases may add to a file, on top of one per byte.
	aliasAllowance = 100_000
)

// documents returns the top-level nodes of a YAML or JSON text, with aliases and merge keys resolved.
func (p *parser) documents(data []byte) []*yaml.Node {
	documents, err := jsonDocuments(data)
	if err != nil && !strings.EqualFold(path.Ext(p.file), ".json") {
		documents, err = yamlDocuments(data)
	}
	if err != nil {
		p.syntaxProblem(err)
		return nil
	}
	budget := len(data) + aliasAllowance
	for _, document := range documents {
		if !within(document, &budget, maxDepth) {
			p.problem(document, "this document nests too deeply, or its aliases expand too far")
			return nil
		}
	}
	for _, document := range documents {
		p.resolve(document)
	}
	return slices.DeleteFunc(documents, isNull)
}

var linePrefix = regexp.MustCompile(`^(?:line (\d+): )?`)

func (p *parser) syntaxProblem(err error) {
	prefix := linePrefix.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(prefix[1]) // An error about the whole file has no number.
	p.problems = append(p.problems, Problem{File: p.file, Line: max(line, 1), Cause: err.Error()[len(prefix[0]):]})
}

var indentation = regexp.MustCompile(`(?m)^[ \t]*\t`)

func yamlDocuments(data []byte) ([]*yaml.Node, error) {
	text, err := textutil.Decode(data)
	if err != nil {
		return nil, err
	}
	documents, err := decodeYAML(text)
	if err == nil {
		return documents, nil
	}
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n")) }
	if tab := indentation.FindIndex(text); tab != nil {
		// YAML forbids tabs here. Two spaces line up with the "- " of a list.
		spaced := indentation.ReplaceAllFunc(text, func(indent []byte) []byte { return bytes.ReplaceAll(indent, []byte("\t"), []byte("  ")) })
		if documents, err = decodeYAML(spaced); err != nil {
			return nil, fmt.Errorf("%w (line %d is indented with a tab: use spaces)", err, lineAt(tab[0]))
		}
		return documents, nil
	}
	if at := bytes.Index(text, []byte("\u00a0")); at >= 0 {
		return nil, fmt.Errorf("%w (line %d has a no-break space: use a plain one)", err, lineAt(at))
	}
	if at := bytes.Index(text, []byte("```")); at >= 0 {
		return nil, fmt.Errorf("%w (line %d has a Markdown fence: remove it)", err, lineAt(at))
	}
	return nil, err
}

// decodeYAML quotes nothing in its errors, since a file may hold manifests of Secrets, or cases with real bodies.
func decodeYAML(text []byte) ([]*yaml.Node, error) {
	documents, err := readYAML(text)
	if err != nil {
		return nil, yamlerror.Explain(err, text, func(part []byte) error {
			_, err := readYAML(part)
			return err
		})
	}
	return documents, nil
}

func readYAML(text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

// jsonDocuments exists because YAML takes neither JSON's comments nor all of its escapes.
func jsonDocuments(data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for value, err := range jsonutil.Values(data) {
		if err != nil {
			return nil, err
		}
		documents = append(documents, nodeOf(value))
	}
	return documents, nil
}

var jsonTags = map[jsontext.Kind]string{'"': "!!str", '0': "!!float", 't': "!!bool", 'f': "!!bool", 'n': "!!null"}

func nodeOf(value jsonutil.Value) *yaml.Node {
	decoder := jsonutil.NewDecoder(value.Text)
	open := []*yaml.Node{{}}
	for line, offset := value.Line, int64(0); ; offset = decoder.InputOffset() {
		token, err := decoder.ReadToken()
		if err != nil {
			return open[0].Content[0] // The value is valid, so this is its end.
		}
		line += bytes.Count(value.Text[offset:decoder.InputOffset()], []byte("\n"))
		parent, node := open[len(open)-1], &yaml.Node{Line: line}
		switch token.Kind() {
		case '}', ']':
			open = open[:len(open)-1]
			continue
		case '{':
			node.Kind, open = yaml.MappingNode, append(open, node)
		case '[':
			node.Kind, open = yaml.SequenceNode, append(open, node)
		default:
			node.Kind, node.Tag, node.Value = yaml.ScalarNode, jsonTags[token.Kind()], token.String()
		}
		parent.Content = append(parent.Content, node)
	}
}

// within reports whether a node, with its aliases written out, keeps to a size and a depth.
func within(node *yaml.Node, budget *int, depth int) bool {
	if node.Alias != nil {
		node = node.Alias
		*budget -= len(node.Value)
	}
	if *budget -= 1 + len(node.Value)/64; *budget < 0 || depth == 0 {
		return false
	}
	return !slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !within(child, budget, depth-1) })
}

// resolve replaces aliases and merge keys in place. An anchor precedes its aliases, so it is resolved by then.
func (p *parser) resolve(node *yaml.Node) {
	if node.Alias != nil {
		*node = *node.Alias
		return
	}
	for _, child := range node.Content {
		p.resolve(child)
	}
	if node.Kind != yaml.MappingNode || !slices.ContainsFunc(node.Content, func(n *yaml.Node) bool { return n.Tag == "!!merge" }) {
		return
	}
	var own, sources []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			sources = append(sources, items(pair[1])...)
		} else {
			own, seen[pair[0].Value] = append(own, pair...), true
		}
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			p.problem(source, "<< takes a mapping, or a list of them")
			continue
		}
		for pair := range slices.Chunk(source.Content, 2) {
			if !seen[pair[0].Value] {
				own, seen[pair[0].Value] = append(own, pair...), true
			}
		}
	}
	node.Content = own
}
