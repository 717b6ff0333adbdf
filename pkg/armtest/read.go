package armtest

import (
	"net/http"
	"strings"
)

func (s *Server) get(req *request) response {
	b := s.behavior(req.typeKey)
	if b.NoGet && req.Method == http.MethodGet {
		return methodNotAllowed(req)
	}
	r := s.visible(req.key)
	if settings := s.settingsAt(req.address); r == nil && settings != nil {
		return jsonResponse(http.StatusOK, settings)
	}
	if r != nil && b.MovingETag {
		s.touch(r)
	}
	shown := s.read(r)
	if req.fault.Stale {
		shown = s.trace(req.key).stale
	}
	switch {
	case shown.body == nil:
		return s.absent(req.address)
	case req.Method == http.MethodHead:
		return emptyResponse(http.StatusNoContent)
	}
	return shown.response(http.StatusOK)
}

// act answers a POST to a resource.
func (s *Server) act(req *request) response {
	r := s.resources[req.key]
	if r == nil {
		return s.notFound(req.address).response()
	}
	if problem := s.checkLocks(req.Method, req.address); problem != nil {
		return problem.response()
	}
	b, name := s.behavior(r.typeKey), req.leaf
	regenerates := strings.EqualFold(name, "regenerateKey")
	if regenerates {
		name = "listKeys"
	}
	reply, known := b.action(name)
	creating := r.operation != nil && r.operation.creates || strings.EqualFold(r.state, "Creating")
	switch {
	case !known:
		return refuse(404, "InvalidResourceType", "The type '%s' has no action '%s'.", r.resourceType, name).response()
	case creating && b.NotProvisionedCode != "":
		return refuse(409, b.NotProvisionedCode, "The resource '%s' is not provisioned yet.", r.name).response()
	case creating:
		return jsonResponse(http.StatusOK, object{})
	case regenerates:
		r.keySerial = s.nextSerial()
	}
	return jsonResponse(http.StatusOK, s.expand(reply, r, r.body))
}

func (b *Behavior) action(name string) (reply any, known bool) {
	for candidate, reply := range b.Actions {
		if strings.EqualFold(candidate, name) {
			return reply, true
		}
	}
	return object{"primaryKey": "{key1}", "secondaryKey": "{key2}"}, strings.EqualFold(name, "listKeys")
}
