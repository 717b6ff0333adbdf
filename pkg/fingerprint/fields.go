package fingerprint

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Leaf is a scalar, an empty object or an empty array in a body. Its Value is JSON, and may be a secret.
type Leaf struct{ Path, Value string }

// Fields returns the leaves of the part of a body that counts, in order. They are grouped by field: a path with * for each array index.
func (m *Mask) Fields(body []byte) (map[string][]Leaf, error) {
	tree, err := m.Tree(body)
	if err != nil {
		return nil, err
	}
	fields := map[string][]Leaf{}
	var walk func(field, path jsontext.Pointer, value any)
	walk = func(field, path jsontext.Pointer, value any) {
		object, _ := value.(map[string]any)
		array, _ := value.([]any)
		if len(object)+len(array) == 0 || len(path) > maxPathBytes {
			text, _ := jsonutil.Encode(value) // It was decoded from JSON.
			fields[string(field)] = append(fields[string(field)], Leaf{Path: string(path), Value: string(text)})
			return
		}
		for _, name := range slices.Sorted(maps.Keys(object)) {
			// A key that is a star must not pass for any element.
			walk(field.AppendToken(strings.ReplaceAll(name, "*", "**")), path.AppendToken(name), object[name])
		}
		for index, element := range array {
			walk(field+"/*", path.AppendToken(strconv.Itoa(index)), element)
		}
	}
	walk("", "", tree)
	return fields, nil
}
