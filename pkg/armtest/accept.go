package armtest

import (
	"bytes"
	"maps"
	"slices"
	"strings"
)

// heeded returns a request without the values that the provider accepts and then ignores. r is nil for a new resource.
func (b *Behavior) heeded(r *resource, request object) object {
	if r == nil {
		for _, pointer := range b.IgnoredAtCreation {
			deleteAt(request, pointer)
		}
	}
	if len(b.Known) > 0 {
		known := slices.Concat(b.Known, b.WriteOnly, slices.Collect(maps.Keys(b.Defaults)))
		for _, c := range b.Collections {
			known = append(known, "/properties/"+c.Name)
		}
		dropUnknown(request["properties"], "/properties", known)
	}
	return request
}

var nameEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func dropUnknown(value any, at string, known []string) {
	members, _ := value.(object)
	for name, member := range members {
		switch pointer := at + "/" + nameEscapes.Replace(name); {
		case slices.Contains(known, pointer):
		case slices.ContainsFunc(known, func(path string) bool { return strings.HasPrefix(path, pointer+"/") }):
			dropUnknown(member, pointer, known)
		default:
			delete(members, name)
		}
	}
}

// checkImmutable refuses a request that gives another value to what only a creation can set.
func (s *Server) checkImmutable(r *resource, requested object) *refusal {
	if r == nil {
		return nil
	}
	for _, pointer := range s.behavior(r.typeKey).Immutable {
		if value := valueAt(requested, pointer); value != nil && !bytes.Equal(encode(value), encode(valueAt(r.body, pointer))) {
			return refuse(409, "PropertyChangeNotAllowed", "Changing property '%s' is not allowed.",
				strings.ReplaceAll(strings.TrimPrefix(pointer[1:], "properties/"), "/", "."))
		}
	}
	return nil
}

// replyTo returns the resource as the reply to a write shows it.
func (s *Server) replyTo(r *resource) snapshot {
	shown := s.read(r)
	if len(s.behavior(r.typeKey).ReplyOmits) > 0 {
		shown.body = encode(s.replyState(r))
	}
	return shown
}

func (s *Server) replyState(r *resource) object {
	body := s.shownState(r)
	for _, pointer := range s.behavior(r.typeKey).ReplyOmits {
		deleteAt(body, pointer)
	}
	return body
}
