package armtest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// authority says how much of a body a write decides.
type authority int

const (
	asClient   authority = iota // read-only values are the provider's, and Azure Policy applies
	asProvider                  // the body is stored as it is
)

// store makes body the state of a resource, and keeps it. The body has passed validate.
func (s *Server) store(at address, body object, by authority) *resource {
	r := s.resources[at.key]
	if r == nil {
		r = s.add(at)
	}
	r.address, r.unwritten = at, false
	b := s.behavior(at.typeKey)
	for _, pointer := range []string{"/id", "/name", "/type", "/etag", "/eTag", "/properties/eTag", statePath} {
		deleteAt(body, pointer)
	}
	if location := cmp.Or(locationOf(body), locationOf(r.body)); location != "" {
		body["location"] = location
	}
	s.fillIn(r, body, by)
	if by == asClient {
		s.applyPolicyTags(body)
		if b.Normalize != nil {
			b.Normalize(body)
		}
	}
	s.sign(body)
	for _, c := range b.Collections {
		s.storeCollection(r, c, body, by)
	}
	r.body = body
	s.setReferences(r, referencesIn(body["properties"], nil))
	s.touch(r)
	return r
}

// fillIn adds the values that the provider supplies, in an order that repeats.
func (s *Server) fillIn(r *resource, body object, by authority) {
	b := s.behavior(r.typeKey)
	for _, pointer := range slices.Concat(b.WriteOnly, b.Immutable) {
		if old := valueAt(r.body, pointer); old != nil && by == asClient && valueAt(body, pointer) == nil {
			setAt(body, pointer, old)
		}
	}
	for _, pointer := range slices.Sorted(maps.Keys(b.Defaults)) {
		if valueAt(body, pointer) == nil {
			setAt(body, pointer, s.expand(b.Defaults[pointer], r, body))
		}
	}
	for _, pointer := range slices.Sorted(maps.Keys(b.ReadOnly)) {
		if by == asProvider && valueAt(body, pointer) != nil {
			continue
		}
		value := valueAt(r.body, pointer)
		if value == nil {
			value = s.expand(b.ReadOnly[pointer], r, body)
		}
		setAt(body, pointer, value)
	}
}

// applyPolicyTags acts, like Azure Policy, on resources that have a location.
func (s *Server) applyPolicyTags(body object) {
	if len(s.policyTags) == 0 || locationOf(body) == "" {
		return
	}
	tags, ok := body["tags"].(object)
	if !ok {
		tags = object{}
		body["tags"] = tags
	}
	for name, value := range s.policyTags {
		maps.DeleteFunc(tags, func(other string, _ any) bool { return strings.EqualFold(other, name) })
		tags[name] = value
	}
}

// storeCollection moves the members of a collection out of body into resources of their own.
func (s *Server) storeCollection(r *resource, c Collection, body object, by authority) {
	for _, child := range dropped(r, c, body) {
		s.remove(child)
	}
	members, _ := membersOf(body, c)
	deleteAt(body, "/properties/"+c.Name)
	if len(members) == 0 {
		return
	}
	children := make([]*resource, len(members))
	for i, member := range members {
		memberBody, _ := member.(object)
		children[i] = s.store(r.child(c.Name, nameOf(member)), memberBody, by)
	}
	r.children[collectionType(r, c)] = children
}

func membersOf(body object, c Collection) (members []any, listed bool) {
	members, listed = valueAt(body, "/properties/"+c.Name).([]any)
	return members, listed
}

func nameOf(member any) string {
	name, _ := valueAt(member, "/name").(string)
	return name
}

// dropped returns the children that storing body would delete.
func dropped(r *resource, c Collection, body object) []*resource {
	members, listed := membersOf(body, c)
	if !listed && c.KeptWhenOmitted {
		return nil
	}
	kept := make(map[string]bool, len(members))
	for _, member := range members {
		kept[strings.ToLower(nameOf(member))] = true
	}
	return slices.DeleteFunc(slices.Clone(r.children[collectionType(r, c)]), func(child *resource) bool {
		return kept[strings.ToLower(child.name)]
	})
}

// resultOf returns the body that a PUT or a PATCH leads to. r is nil for a new resource.
func (s *Server) resultOf(method string, r *resource, request object) object {
	if r == nil || s.behavior(r.typeKey).Put == Replace && method == http.MethodPut {
		return mergeInto(nil, request, true)
	}
	body := s.trueState(r)
	if request["tags"] != nil {
		delete(body, "tags")
	}
	return mergeInto(body, request, s.behavior(r.typeKey).Put != MergeIgnoringNull)
}

// validate refuses a body that cannot become the state of the resource at this address.
func (s *Server) validate(at address, body object) *refusal {
	b, r := s.behavior(at.typeKey), s.resources[at.key]
	for _, name := range []string{"properties", "tags"} {
		if _, ok := body[name].(object); !ok && body[name] != nil {
			return refuse(400, "InvalidRequestContent", "The value of '%s' must be an object.", name)
		}
	}
	location := locationOf(body)
	if r == nil && location == "" && b.NeedsLocation {
		return refuse(400, "LocationRequired", "The location property is required for this definition.")
	}
	if r != nil && location != "" && locationOf(r.body) != "" && location != locationOf(r.body) {
		return refuse(409, "InvalidResourceLocation", "The resource '%s' already exists in location '%s'.", at.name, locationOf(r.body))
	}
	for _, c := range b.Collections {
		if problem := s.validateCollection(at, c, body); problem != nil {
			return problem
		}
	}
	return nil
}

func (s *Server) validateCollection(at address, c Collection, body object) *refusal {
	members, listed := membersOf(body, c)
	if !listed && valueAt(body, "/properties/"+c.Name) != nil {
		return refuse(400, "InvalidRequestFormat", "The value of '%s' must be an array.", c.Name)
	}
	seen := make(map[string]bool, len(members))
	for _, member := range members {
		name := nameOf(member)
		if isBadSegment(name) || strings.Contains(name, "/") || seen[strings.ToLower(name)] {
			return refuse(400, "InvalidResourceName", "Each of '%s' needs a valid name of its own, and '%s' is not one.", c.Name, name)
		}
		seen[strings.ToLower(name)] = true
		memberBody, _ := member.(object)
		if problem := s.validate(at.child(c.Name, name), memberBody); problem != nil {
			return problem
		}
	}
	if r := s.resources[at.key]; r != nil {
		for _, child := range dropped(r, c, body) {
			if problem := s.checkNotInUse(child); problem != nil {
				return problem
			}
		}
	}
	return nil
}
