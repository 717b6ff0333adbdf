package armtest

import (
	"net/http"
	"slices"
)

// Role is what a caller may do at a scope and below it.
type Role int

// The roles.
const (
	// Reader may GET and list. It may send no action, so it cannot list keys.
	Reader Role = iota
	// Contributor may do everything.
	Contributor
)

type assignment struct {
	role  Role
	scope string
}

// Assign gives a caller a role. From its first role on, a caller may do only what its roles allow: other requests get 403 AuthorizationFailed,
// and the lists of a subscription and the change tables leave out what it may not read. A caller that was never given one may do everything.
func (s *Server) Assign(caller Credential, role Role, scope string) {
	s.lock()
	defer s.mu.Unlock()
	s.assignments[caller.Token()] = append(s.assignments[caller.Token()], assignment{role, keyOf(scope)})
}

func (s *Server) hasRole(req *request, least Role, key string) bool {
	assigned, limited := s.assignments[req.principal]
	return !limited || slices.ContainsFunc(assigned, func(a assignment) bool { return a.role >= least && isWithin(key, a.scope) })
}

// authorize comes before any look at the resource, so a refusal does not tell whether that exists.
func (s *Server) authorize(req *request) *refusal {
	needed := Contributor
	if req.Method == http.MethodGet || req.Method == http.MethodHead {
		needed = Reader
	}
	if isFiltered := req.isQuery() || req.isList() && req.listScope() == BySubscription; isFiltered || s.hasRole(req, needed, req.subject) {
		return nil
	}
	return refuse(http.StatusForbidden, "AuthorizationFailed", "The client '%s' has no role that allows %s over the scope '%s'.", req.caller().Principal, req.Method, req.id)
}
