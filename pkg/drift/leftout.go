package drift

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/membername"
)

// assigned are the members that Azure sets on a resource, an embedded child or an identity, whatever a request says.
var assigned = []string{"id", "name", "type", "systemdata", "principalid", "tenantid", "clientid"}

// LeftOut lists where a body has writable values that the request leaves out, and that a PUT may therefore erase.
// What the rules call read-only or preserve is not listed, nor are empty values.
func (r *Request) LeftOut(body []byte) []string {
	fields, _ := r.mask().Fields(body) // A body that cannot be read is reported by the decision.
	kind := path.Base(path.Dir(strings.ToLower(r.desired.ID)))
	var paths []string
	for _, values := range fields {
		for _, leaf := range values {
			name := strings.ToLower(path.Base(leaf.Path))
			topmost := r.topmostUndeclared(leaf.Path)
			isAssigned := slices.Contains(assigned, strings.ToLower(path.Base(topmost))) || membername.MarksIncarnation(kind, name)
			if topmost != "" && !slices.Contains([]string{`""`, "[]", "{}"}, leaf.Value) && (!isAssigned || strings.HasPrefix(topmost, "/tags/")) {
				paths = append(paths, truncate(anyIndex(topmost)))
			}
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return paths[:min(len(paths), maxDifferences)]
}

// topmostUndeclared returns "" for a declared value. It goes below /properties and /tags, which would say too little.
func (r *Request) topmostUndeclared(pointer string) string {
	var prefix jsontext.Pointer
	for name := range jsontext.Pointer(pointer).Tokens() {
		prefix = prefix.AppendToken(name)
		if prefix != "/properties" && prefix != "/tags" && !r.mask().Declares(string(prefix)) {
			return string(prefix)
		}
	}
	return ""
}
