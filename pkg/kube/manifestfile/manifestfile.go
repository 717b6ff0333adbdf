// Package manifestfile reads Kubernetes objects from files as people save them.
// It is not part of the library that the manual describes, and may change in any release.
package manifestfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/internal/yamlerror"
)

// Manifest is one Kubernetes object, and the place in the user's files to blame for it.
type Manifest struct {
	*unstructured.Unstructured
	// Source names the file and, if it has several, the document.
	Source string
	// File and Line are where the document starts.
	File string
	Line int
}

// Place returns the file and the line.
func (m Manifest) Place() string { return fmt.Sprintf("%s:%d", m.File, m.Line) }

// Errorf returns an error that names the source and the object.
func (m Manifest) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s %s: %w", m.Source, m.GetKind(), m.GetName(), fmt.Errorf(format, args...))
}

// ReadPaths reads files, directories and "-", which is standard input.
func ReadPaths(paths []string, stdin io.Reader) ([]Manifest, error) {
	var all []Manifest
	for _, name := range paths {
		found, err := readPath(name, stdin)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func readPath(name string, stdin io.Reader) ([]Manifest, error) {
	if name == "-" {
		data, err := io.ReadAll(stdin)
		if err != nil {
			return nil, fmt.Errorf("standard input: %w", err)
		}
		return Parse("standard input", data)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return ReadTree(os.DirFS(name), name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// ReadTree reads the YAML and JSON files at any depth, but for hidden ones and kustomize's own.
func ReadTree(tree fs.FS, root string) ([]Manifest, error) {
	var all []Manifest
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		base := strings.ToLower(entry.Name())
		hidden := name != "." && strings.HasPrefix(base, ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() || strings.HasPrefix(base, "kustomization.") ||
			!slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(base)) {
			return nil
		}
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		found, err := Parse(filepath.Join(root, name), data)
		all = append(all, found...)
		return err
	})
	return all, err
}

// Parse returns the objects in the contents of a file, which is YAML or JSON in UTF-8 or UTF-16.
func Parse(name string, data []byte) ([]Manifest, error) {
	text, err := textutil.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	documents, err := splitDocuments(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	var all []Manifest
	for i, document := range documents {
		source := name
		if len(documents) > 1 {
			source = fmt.Sprintf("%s, document %d", name, i+1)
		}
		found, err := parseDocument(Manifest{Source: source, File: name, Line: document.line}, document.text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		all = append(all, found...)
	}
	return all, nil
}

// document is a part of a file, and the line on which it starts.
type document struct {
	text []byte
	line int
}

var newline = []byte("\n")

// badSeparator also matches the end of a text, so that it always matches.
var badSeparator = regexp.MustCompile(`(?m)^---[^\S\n]*[^\s#]|\z`)

// splitDocuments cuts a stream of JSON values, or else a YAML file.
func splitDocuments(text []byte) ([]document, error) {
	if values, ok := splitJSON(text); ok {
		return values, nil
	}
	var documents []document
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for line := 1; ; {
		part, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			// Nothing else fails in memory, and the reader's error quotes the line.
			before := text[:badSeparator.FindIndex(text)[0]]
			return nil, fmt.Errorf("line %d: only a comment may follow ---", 1+bytes.Count(before, newline))
		}
		documents = append(documents, document{part, line})
		line += bytes.Count(part, newline) + 1 // The reader drops the separator.
	}
}

func splitJSON(text []byte) (values []document, ok bool) {
	line, counted := 1, 0
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		start := int(decoder.InputOffset()) - len(value)
		line, counted = line+bytes.Count(text[counted:start], newline), start
		values = append(values, document{value, line})
	}
}

func parseDocument(at Manifest, text []byte) ([]Manifest, error) {
	value, err := decode(text)
	if err != nil {
		// With the lines before it left blank, the parser counts as the user's editor does.
		inFile := append(bytes.Repeat(newline, at.Line-1), text...)
		parse := func(text []byte) error {
			_, err := decode(text)
			return err
		}
		return nil, yamlerror.Explain(cmp.Or(parse(inFile), err), inFile, parse)
	}
	return flatten(at, value)
}

// decode returns the parsers' own errors, which may quote a secret.
func decode(text []byte) (value any, err error) {
	if !json.Valid(text) {
		if text, err = yaml.YAMLToJSONStrict(text); err != nil {
			return nil, err
		}
	}
	err = utiljson.Unmarshal(text, &value)
	return value, err
}

// flatten returns the objects in a document: none, one, or those of a List or an array.
func flatten(at Manifest, value any) ([]Manifest, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case []any:
		var all []Manifest
		for i, item := range value {
			found, err := flatten(at, item)
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
			all = append(all, found...)
		}
		return all, nil
	case map[string]any:
		object := &unstructured.Unstructured{Object: value}
		if strings.HasSuffix(object.GetKind(), "List") && object.IsList() {
			return flatten(at, value["items"])
		}
		if object.GetKind() != "" && object.GetAPIVersion() != "" {
			at.Unstructured = object
			return []Manifest{at}, nil
		}
	}
	return nil, fmt.Errorf("not a Kubernetes object: it needs an apiVersion and a kind (line %d)", at.Line)
}
