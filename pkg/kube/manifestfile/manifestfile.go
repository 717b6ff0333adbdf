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
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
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

	lines lines
	// within is where the object is in its document, which may be a list.
	within jsontext.Pointer
}

// Place returns the file and the line.
func (m Manifest) Place() string { return fmt.Sprintf("%s:%d", m.File, m.Line) }

// Errorf returns an error that names the source and the object.
func (m Manifest) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s %s: %w", m.Source, m.GetKind(), m.GetName(), fmt.Errorf(format, args...))
}

// Error is a fault in a file.
type Error struct {
	// Source is as in Manifest.
	Source, File string
	Line         int
	Cause        string
}

// Errors are the faults in some files. They come with the objects of all the documents that could be read.
type Errors []Error

func (all Errors) Error() string {
	var lines []string
	for _, e := range all {
		lines = append(lines, fmt.Sprintf("%s: line %d: %s", e.Source, e.Line, e.Cause))
	}
	return strings.Join(lines, "\n")
}

// harvest collects what several files hold.
type harvest struct {
	manifests []Manifest
	faults    Errors
}

// add returns any error but Errors.
func (h *harvest) add(found []Manifest, err error) error {
	faults, onlyFaults := errors.AsType[Errors](err)
	if h.manifests, h.faults = append(h.manifests, found...), append(h.faults, faults...); onlyFaults {
		return nil
	}
	return err
}

func (h *harvest) result() ([]Manifest, error) {
	if len(h.faults) > 0 {
		return h.manifests, h.faults
	}
	return h.manifests, nil
}

// ReadPaths reads files, directories and "-", which is standard input.
func ReadPaths(paths []string, stdin io.Reader) ([]Manifest, error) {
	var all harvest
	for _, name := range paths {
		if err := all.add(readPath(name, stdin)); err != nil {
			return nil, err
		}
	}
	return all.result()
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
	var all harvest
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
		return all.add(Parse(filepath.Join(root, name), data))
	})
	if err != nil {
		return nil, err
	}
	return all.result()
}

// Parse returns the objects in the contents of a file, which is YAML or JSON in UTF-8 or UTF-16.
func Parse(name string, data []byte) ([]Manifest, error) {
	text, err := textutil.Decode(data)
	if encoding, ok := errors.AsType[*textutil.EncodingError](err); ok {
		return nil, Errors{{name, name, encoding.Line, encoding.Cause()}}
	} else if err != nil {
		return nil, Errors{{name, name, 1, err.Error()}}
	}
	documents, fault := splitDocuments(text)
	if fault != nil {
		return nil, Errors{{name, name, fault.Line, fault.Cause}}
	}

	var all harvest
	for i, document := range documents {
		source := name
		if len(documents) > 1 {
			source = fmt.Sprintf("%s, document %d", name, i+1)
		}
		found, fault := parseDocument(Manifest{Source: source, File: name, Line: document.line, lines: linesIn(document.text)}, document.text)
		if all.manifests = append(all.manifests, found...); fault != nil {
			all.faults = append(all.faults, Error{source, name, fault.Line, fault.Cause})
		}
	}
	return all.result()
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
func splitDocuments(text []byte) ([]document, *yamlerror.Error) {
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
			return nil, &yamlerror.Error{Line: 1 + bytes.Count(before, newline), Cause: "only a comment may follow ---"}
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

func parseDocument(at Manifest, text []byte) ([]Manifest, *yamlerror.Error) {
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
	if fault := yamlerror.CheckSpaces(text); fault != nil {
		fault.Line += at.Line - 1
		return nil, fault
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
func flatten(at Manifest, value any) ([]Manifest, *yamlerror.Error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case []any:
		var all []Manifest
		for i, item := range value {
			inner := at
			inner.within = at.within.AppendToken(strconv.Itoa(i))
			found, fault := flatten(inner, item)
			if fault != nil {
				return nil, &yamlerror.Error{Line: fault.Line, Cause: fmt.Sprintf("item %d: %s", i+1, fault.Cause)}
			}
			all = append(all, found...)
		}
		return all, nil
	case map[string]any:
		object := &unstructured.Unstructured{Object: value}
		if strings.HasSuffix(object.GetKind(), "List") && object.IsList() {
			at.within += "/items"
			return flatten(at, value["items"])
		}
		if object.GetKind() != "" && object.GetAPIVersion() != "" {
			at.Unstructured = object
			return []Manifest{at}, nil
		}
	}
	return nil, &yamlerror.Error{Line: at.LineOf(""), Cause: "not a Kubernetes object: it needs an apiVersion and a kind"}
}
