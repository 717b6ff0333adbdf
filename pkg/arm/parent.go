package arm

import (
	"path"
	"strings"
)

// Parent returns the scope or resource under which [NewID] builds this ID. That of a subscription is the zero ID, the tenant.
func (id ID) Parent() ID {
	for prefix := path.Dir(id.path); len(prefix) > 1; prefix = path.Dir(prefix) {
		if parent, err := parseID(prefix); err == nil {
			return parent
		}
	}
	return ID{}
}

// ResourceGroup returns the name of the resource group, or "" for an ID outside any.
func (id ID) ResourceGroup() string {
	if segments := strings.Split(id.path, "/"); id.subscription != "" && len(segments) > 4 && isKeyword(segments[3], "resourceGroups") {
		return segments[4]
	}
	return ""
}

// Contains reports whether the other ID is this one, or lies beneath it.
func (id ID) Contains(other string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(other), id.Key())
	return ok && (rest == "" || rest[0] == '/')
}
