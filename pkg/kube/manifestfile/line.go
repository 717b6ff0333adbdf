package manifestfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// lines has, for each place in a document, how many lines of the document come before it.
type lines func() map[jsontext.Pointer]int

// linesIn parses the text again when it is first asked, which for most documents is never.
func linesIn(text []byte) lines {
	return sync.OnceValue(func() map[jsontext.Pointer]int {
		found := map[jsontext.Pointer]int{}
		var root yaml.Node
		if json.Valid(text) {
			addJSONLines(found, text)
		} else if yaml.Unmarshal(text, &root) == nil && len(root.Content) > 0 {
			found[""] = root.Content[0].Line - 1
			addYAMLLines(found, "", root.Content[0])
		}
		return found
	})
}

func addJSONLines(found map[jsontext.Pointer]int, text []byte) {
	line, counted := 0, 0
	for decoder := jsonutil.NewDecoder(text); ; {
		if _, err := decoder.ReadToken(); err != nil {
			return
		}
		line, counted = line+bytes.Count(text[counted:decoder.InputOffset()], newline), int(decoder.InputOffset())
		if _, seen := found[decoder.StackPointer()]; !seen {
			found[decoder.StackPointer()] = line
		}
	}
}

// addYAMLLines does not follow an alias, so what that stands for has the line where it is used.
func addYAMLLines(found map[jsontext.Pointer]int, at jsontext.Pointer, node *yaml.Node) {
	if node.Kind == yaml.SequenceNode {
		for i, element := range node.Content {
			found[at.AppendToken(strconv.Itoa(i))] = element.Line - 1
			addYAMLLines(found, at.AppendToken(strconv.Itoa(i)), element)
		}
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		found[at.AppendToken(pair[0].Value)] = pair[0].Line - 1
		addYAMLLines(found, at.AppendToken(pair[0].Value), pair[1])
	}
}

// LineOf returns the line of the file that has a place in the object. If the object lacks it, it is the nearest place above.
func (m Manifest) LineOf(path jsontext.Pointer) int {
	for path = m.within + path; ; path = path.Parent() {
		if line, ok := m.lines()[path]; ok || path == "" {
			return m.Line + line
		}
	}
}

// Has reports whether the file spells out a place in the object.
func (m Manifest) Has(path jsontext.Pointer) bool {
	_, ok := m.lines()[m.within+path]
	return ok
}
