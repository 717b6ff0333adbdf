package secret

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// AnyIndex spells a path in lower case, with - for each index. Azure changes the case of names, and the order of elements.
func AnyIndex(path string) jsontext.Pointer {
	segments := strings.Split(strings.ToLower(path), "/")
	for i, segment := range segments {
		if _, err := strconv.Atoi(segment); err == nil {
			segments[i] = "-"
		}
	}
	return jsontext.Pointer(strings.Join(segments, "/"))
}
