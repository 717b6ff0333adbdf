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

// LeftOut lists where the resource has writable values that the request leaves out. A PUT may erase them, unless they are kept.
// If they are, notCarried lists those that Azure hides, which a PUT may erase all the same.
func (in *Input) LeftOut() (shown, notCarried []string) {
	whole, err := in.Observed.Whole()
	if err != nil || whole == nil {
		return nil, nil
	}
	if in.Keeps() {
		notCarried = in.Request.notCarried(whole)
	}
	return in.Request.leftOut(whole), notCarried
}

// leftOut does not list what the rules call read-only or preserve, nor empty values.
func (r *Request) leftOut(body []byte) []string {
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

func (r *Request) notCarried(body []byte) []string {
	var paths []string
	for _, hidden := range r.mask().Withheld(body, r.standsIn(body)) {
		isCreateOnly := func(pattern string) bool { return strings.EqualFold(pattern, anyIndex(hidden)) }
		if shape := truncate(anyIndex(hidden)); len(paths) < maxDifferences && !slices.Contains(paths, shape) && !slices.ContainsFunc(r.rules.CreateOnly(), isCreateOnly) {
			paths = append(paths, shape)
		}
	}
	return paths
}
