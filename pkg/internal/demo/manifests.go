package demo

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/internal/format/textutil"
)

// manifest is one Kubernetes object, and the place in the user's files to blame for it.
type manifest struct {
	*unstructured.Unstructured
	source string
}

func (m manifest) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s %s: %w", m.source, m.GetKind(), m.GetName(), fmt.Errorf(format, args...))
}

// readPaths reads files, directories and "-", which is standard input.
func readPaths(paths []string, stdin io.Reader) ([]manifest, error) {
	var all []manifest
	for _, name := range paths {
		found, err := readPath(name, stdin)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func readPath(name string, stdin io.Reader) ([]manifest, error) {
	if name == "-" {
		data, err := io.ReadAll(stdin)
		if err != nil {
			return nil, fmt.Errorf("standard input: %w", err)
		}
		return parseFile("standard input", data)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return readTree(os.DirFS(name), name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return parseFile(name, data)
}

// readTree reads the YAML and JSON files at any depth, but for hidden ones and kustomize's own.
func readTree(tree fs.FS, root string) ([]manifest, error) {
	var all []manifest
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
		found, err := parseFile(filepath.Join(root, name), data)
		all = append(all, found...)
		return err
	})
	return all, err
}

func parseFile(name string, data []byte) ([]manifest, error) {
	text, err := textutil.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	documents, err := splitDocuments(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	var all []manifest
	for i, document := range documents {
		source := name
		if len(documents) > 1 {
			source = fmt.Sprintf("%s, document %d", name, i+1)
		}
		found, err := parseDocument(source, document)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		all = append(all, found...)
	}
	return all, nil
}

// splitDocuments cuts a stream of JSON values, or else a YAML file.
func splitDocuments(text []byte) ([][]byte, error) {
	if values, ok := splitJSON(text); ok {
		return values, nil
	}
	var documents [][]byte
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

func splitJSON(text []byte) (values [][]byte, ok bool) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		values = append(values, value)
	}
}

func parseDocument(source string, document []byte) (_ []manifest, err error) {
	if !json.Valid(document) {
		if document, err = yaml.YAMLToJSONStrict(document); err != nil {
			return nil, err
		}
	}
	var value any
	if err := utiljson.Unmarshal(document, &value); err != nil {
		return nil, err
	}
	return flatten(source, value)
}

// flatten returns the objects in a document: none, one, or those of a List or an array.
func flatten(source string, value any) ([]manifest, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case []any:
		var all []manifest
		for i, item := range value {
			found, err := flatten(source, item)
			if err != nil {
				return nil, fmt.Errorf("item %d: %w", i+1, err)
			}
			all = append(all, found...)
		}
		return all, nil
	case map[string]any:
		object := &unstructured.Unstructured{Object: value}
		if strings.HasSuffix(object.GetKind(), "List") && object.IsList() {
			return flatten(source, value["items"])
		}
		if object.GetKind() != "" && object.GetAPIVersion() != "" {
			return []manifest{{Unstructured: object, source: source}}, nil
		}
	}
	return nil, errors.New("not a Kubernetes object: it needs an apiVersion and a kind")
}
