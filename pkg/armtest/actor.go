package armtest

import (
	"cmp"
	"net/http"
	"strings"
	"time"
)

// Actor is who makes a change, as the change tables and systemData tell it.
type Actor struct {
	// Name is an email address or an application's ID. Without one, a row says Unknown and systemData stays as it is.
	Name string
	// CorrelationID defaults to a new GUID for each row.
	CorrelationID string
}

// Outsider changes Azure behind the client's back, under a name.
type Outsider struct {
	server *Server
	actor  Actor
}

// As returns an Outsider whose changes are the actor's. From then on, systemData names the last writer.
func (s *Server) As(actor Actor) Outsider {
	s.lock()
	defer s.mu.Unlock()
	s.signs = true
	return Outsider{s, actor}
}

// receipt gives the reply to a write its IDs. ARM keeps a correlation ID that the caller has chosen.
func (s *Server) receipt(req *request, reply *response) {
	if reply.header == nil {
		reply.header = http.Header{}
	}
	s.receipts++
	reply.header.Set("X-Ms-Request-Id", guid(^(2 * s.receipts)))
	reply.header.Set("X-Ms-Correlation-Request-Id", cmp.Or(req.actor().CorrelationID, guid(^(2*s.receipts+1))))
}

func (req *request) actor() Actor {
	return Actor{Name: req.caller().Principal, CorrelationID: req.Header.Get("X-Ms-Correlation-Request-Id")}
}

// caller has no principal for a token that is not the emulator's, which must not end up in a reply.
func (req *request) caller() Credential {
	if name, ours := strings.CutPrefix(req.principal, bearerPrefix); ours {
		return Credential{Principal: name}
	}
	return Credential{}
}

func (a Actor) kind() string {
	switch {
	case a.Name == "":
		return "Unknown"
	case strings.Contains(a.Name, "@"):
		return "User"
	}
	return "Application"
}

// actAs puts the changes that follow down to the actor, side effects included, until done is called.
func (s *Server) actAs(actor Actor, at time.Time) (done func()) {
	s.actor, s.actedAt = actor, at
	return func() {
		s.recordChanges(at)
		s.actor = Actor{}
	}
}

// sign names the last writer in a body that has systemData.
func (s *Server) sign(body object) {
	if data, ok := body["systemData"].(object); ok && s.signs && s.actor.Name != "" {
		data["lastModifiedBy"], data["lastModifiedByType"], data["lastModifiedAt"] = s.actor.Name, s.actor.kind(), s.timestamp()
	}
}
