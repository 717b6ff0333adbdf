package armtest

import (
	"cmp"
	"net/http"
	"strings"
)

// notFound names the outermost thing that is missing, as ARM does.
func (s *Server) notFound(at address) *refusal {
	if problem := s.checkParent(at); problem != nil {
		return problem
	}
	if at.typeKey == groupType {
		return groupNotFound(at)
	}
	return refuse(404, "ResourceNotFound", "The resource '%s/%s' was not found.", at.resourceType, at.name)
}

func groupNotFound(at address) *refusal {
	return refuse(404, "ResourceGroupNotFound", "Resource group '%s' could not be found.", at.group)
}

func (s *Server) checkParent(at address) *refusal {
	switch {
	case s.visible(at.parentKey) != nil:
		return nil
	case at.group != "" && s.visible(keyOf(at.groupID())) == nil:
		return groupNotFound(at)
	}
	return refuse(404, "ParentResourceNotFound", "The parent resource '%s' could not be found.", at.parentKey)
}

// nearest returns the resource at this address or, failing that, its parent.
func (s *Server) nearest(at address) *resource {
	if r := s.resources[at.key]; r != nil {
		return r
	}
	return s.find(at.parentKey)
}

// ownerOf returns the address that holds the etag and the operation of at, which need not exist.
func (s *Server) ownerOf(at address) address {
	if parent := s.find(at.parentKey); parent != nil && s.embeds(parent, at) {
		return parent.owner.address
	}
	return at
}

func (s *Server) checkNotBusy(at address) *refusal {
	for r := s.nearest(at); r != nil; r = r.parent {
		switch {
		case r.busy == nil:
		case r.typeKey == groupType && r.busy.method == http.MethodDelete:
			return refuse(409, "ResourceGroupBeingDeleted", "The resource group '%s' is being deleted.", r.name)
		case r.operation != nil || r.key == s.ownerOf(at).key:
			code := cmp.Or(s.behavior(r.typeKey).BusyCode, "AnotherOperationInProgress")
			return refuse(409, code, "Another operation on '%s' is in progress.", r.id)
		}
	}
	return nil
}

func (s *Server) checkConditions(at address, header http.Header) *refusal {
	b, r := s.behavior(s.ownerOf(at).typeKey), s.resources[at.key]
	if b.ETag == NoETag || b.IgnoreConditions {
		return nil
	}
	code := cmp.Or(b.MismatchCode, "PreconditionFailed")
	if want := header.Get("If-Match"); want != "" {
		// Etags that ARM shows bare are accepted in quotes too.
		if r == nil || want != "*" && want != s.etag(r) && want != `"`+s.etag(r)+`"` {
			return refuse(412, code, "The etag in If-Match is not that of '%s'.", at.id)
		}
	}
	if r != nil && header.Get("If-None-Match") == "*" {
		return refuse(412, code, "The resource '%s' already exists.", at.id)
	}
	return nil
}

// checkLocks honours the Microsoft.Authorization/locks on a scope and those above it.
func (s *Server) checkLocks(method string, at address) *refusal {
	if at.typeKey == lockType {
		return nil
	}
	var scopes []*resource
	if r := s.resources[at.key]; r != nil && method == http.MethodDelete {
		scopes = r.subtree(nil)
	}
	for r := s.nearest(at); r != nil; r = r.parent {
		scopes = append(scopes, r)
	}
	for _, scope := range scopes {
		for _, lock := range scope.children[lockType] {
			level, _ := valueAt(lock.body, "/properties/level").(string)
			if method == http.MethodDelete || strings.EqualFold(level, "ReadOnly") {
				return refuse(409, "ScopeLocked", "The scope '%s' is locked by '%s'. Remove the lock and try again.", at.id, lock.id)
			}
		}
	}
	return nil
}

// checkNotInUse refuses to delete a tree that something outside it depends on.
func (s *Server) checkNotInUse(root *resource) *refusal {
	for _, r := range root.subtree(nil) {
		code := s.behavior(r.typeKey).InUseCode
		if code == "" {
			continue
		}
		for user := range s.referrers[r.key] {
			if !isWithin(user.key, root.key) {
				return refuse(400, code, "'%s' is in use by '%s' and cannot be deleted.", r.name, user.id)
			}
		}
	}
	return nil
}
