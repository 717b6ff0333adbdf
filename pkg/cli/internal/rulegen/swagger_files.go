package rulegen

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// document is the part of a Swagger 2.0 file that bears on rules.
type document struct {
	Info struct {
		Version string `json:"version"`
	} `json:"info"`
	Paths       map[string]pathItem  `json:"paths"`
	ExtraPaths  map[string]pathItem  `json:"x-ms-paths"`
	Definitions map[string]*schema   `json:"definitions"`
	Parameters  map[string]parameter `json:"parameters"`
	Responses   map[string]response  `json:"responses"`
}

type pathItem struct {
	Get        *operation  `json:"get"`
	Put        *operation  `json:"put"`
	Patch      *operation  `json:"patch"`
	Delete     *operation  `json:"delete"`
	Parameters []parameter `json:"parameters"`
}

type operation struct {
	Parameters []parameter         `json:"parameters"`
	Responses  map[string]response `json:"responses"`
}

type parameter struct {
	Ref      string  `json:"$ref"`
	Name     string  `json:"name"`
	In       string  `json:"in"`
	Required bool    `json:"required"`
	Enum     []any   `json:"enum"`
	Schema   *schema `json:"schema"`
}

type response struct {
	Description string  `json:"description"`
	Ref         string  `json:"$ref"`
	Schema      *schema `json:"schema"`
}

// library is every Swagger file of a directory, by path.
type library map[string]*document

// add passes over JSON that is not Swagger. Broken JSON may be the file that shows a field to be writable, so it is an error.
func (l library) add(name string, text []byte) error {
	var header struct {
		Swagger     jsontext.Value `json:"swagger"`
		Definitions jsontext.Value `json:"definitions"`
	}
	if err := decode(text, &header, "Swagger 2.0"); errors.Is(err, errSyntax) {
		return err
	}
	if header.Swagger == nil && header.Definitions == nil {
		return nil
	}
	var parsed document
	if err := decode(text, &parsed, "Swagger 2.0"); err != nil {
		return err
	}
	l[name] = &parsed
	return nil
}

// link ties every $ref in a definition to its target, and every subtype to its base.
func (l library) link() {
	for file, doc := range sorted(l) {
		for name, definition := range sorted(doc.Definitions) {
			if definition == nil {
				continue
			}
			definition.name = name
			l.linkSchema(file, definition)
			for _, base := range definition.AllOf {
				if base != nil && base.target != nil {
					base.target.subtypes = append(base.target.subtypes, definition)
				}
			}
		}
	}
}

// linkSchema notes a broken $ref without failing: it matters only if a resource leads to it.
func (l library) linkSchema(file string, s *schema) {
	if s == nil {
		return
	}
	if s.Ref != "" {
		s.target, _, s.broken = resolve(l, file, s.Ref, "definitions", func(d *document) map[string]*schema { return d.Definitions })
	}
	for _, inner := range slices.Concat(s.AllOf, slices.Collect(maps.Values(s.Properties)), []*schema{s.Items, s.Values.schema}) {
		l.linkSchema(file, inner)
	}
}

// resolve follows a $ref that is written in the file from, and also returns the file of its target.
func resolve[T any](l library, from, ref, section string, table func(*document) map[string]T) (target T, file string, err error) {
	unescaped, err := url.PathUnescape(ref)
	if err != nil {
		unescaped = ref
	}
	file, pointer, _ := strings.Cut(unescaped, "#")
	if file == "" {
		file = from
	} else {
		file = path.Join(path.Dir(from), file)
	}
	doc := l[file]
	if doc == nil {
		return target, "", fmt.Errorf("%s: $ref %q: the directory holds no Swagger file %s", from, ref, file)
	}
	target, found := table(doc)[jsontext.Pointer(pointer).LastToken()]
	if !found || string(jsontext.Pointer(pointer).Parent()) != "/"+section {
		return target, "", fmt.Errorf("%s: $ref %q: not among the %s of %s", from, ref, section, file)
	}
	return target, file, nil
}
