package armtest

import (
	"net/http"
	"strings"
	"time"
)

const registered = "Registered"

// Unregister makes writes to a resource provider, such as "Microsoft.Cache",
// fail with MissingSubscriptionRegistration in every subscription that has not
// since registered it. Registering takes as long as an operation.
func (s *Server) Unregister(namespace string) {
	s.lock()
	defer s.mu.Unlock()
	s.unregistered[strings.ToLower(namespace)] = map[string]time.Time{}
}

func (s *Server) registration(subscription, namespace string) string {
	ends, needed := s.unregistered[strings.ToLower(namespace)]
	switch end, begun := ends[strings.ToLower(subscription)]; {
	case !needed || subscription == "":
		return registered
	case !begun:
		return "NotRegistered"
	case s.now.Before(end):
		return "Registering"
	}
	return registered
}

func (s *Server) checkRegistered(at address) *refusal {
	if s.registration(at.subscription, at.namespace()) == registered {
		return nil
	}
	return refuse(409, "MissingSubscriptionRegistration", "The subscription is not registered to use namespace '%s'.", at.namespace())
}

func (s *Server) registerProvider(req *request) response {
	if s.registration(req.subscription, req.provider) == "NotRegistered" {
		s.unregistered[strings.ToLower(req.provider)][strings.ToLower(req.subscription)] = s.now.Add(s.options.OperationTime)
	}
	return s.getProvider(req)
}

func (s *Server) getProvider(req *request) response {
	return jsonResponse(http.StatusOK, object{
		"id":                req.id + "/providers/" + req.provider,
		"namespace":         req.provider,
		"registrationState": s.registration(req.subscription, req.provider),
	})
}
