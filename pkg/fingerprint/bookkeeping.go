package fingerprint

import (
	"bytes"
	"slices"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/membername"
)

// bookkeepingMarks spare most bodies the parsing. One of them is in each name that is removed, as ARM and its SDKs spell it.
var bookkeepingMarks = [][]byte{[]byte(`etag"`), []byte(`Etag"`), []byte(`Tag"`), []byte(`rovisioningState"`), []byte(`"systemData"`)}

// WithoutBookkeeping returns a body that was made from a GET without the etags, provisioning states and systemData that came along.
// They move with every write, and ask for nothing. A body that has none, or is not JSON, is returned as it is.
func WithoutBookkeeping(body []byte) (_ []byte, hadAny bool) {
	if !slices.ContainsFunc(bookkeepingMarks, func(mark []byte) bool { return bytes.Contains(body, mark) }) {
		return body, false
	}
	// Decoding would let a duplicate name or a second value pass.
	if _, err := normalize(body, nil, true); err != nil {
		return body, false
	}
	tree, err := jsonutil.Decode(body)
	if err != nil || !removeBookkeeping(tree) {
		return body, false
	}
	stripped, _ := jsonutil.Encode(tree) // It has just been decoded.
	return stripped, true
}

func removeBookkeeping(value any) (removed bool) {
	switch value := value.(type) {
	case map[string]any:
		_, isResource := value["id"]
		for name, member := range value {
			switch kind := membername.Of([]byte(name)); {
			case kind.IsBookkeeping(), name == "systemData" && isResource:
				delete(value, name)
				removed = true
			case kind != membername.UserData:
				removed = removeBookkeeping(member) || removed
			}
		}
	case []any:
		for _, element := range value {
			removed = removeBookkeeping(element) || removed
		}
	}
	return removed
}
