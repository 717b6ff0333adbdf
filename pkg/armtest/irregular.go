package armtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// SoftDelete keeps a deleted resource, and refuses its name until a PUT recovers it.
type SoftDelete struct {
	// Code and Message are those of the 409.
	Code, Message string
	// Path and Value mark a PUT that recovers. It brings back the old body, and ignores its own.
	Path  string
	Value any
	// When, if set, is a path that must be true for the resource to be kept.
	When string
}

// absent is the answer about a resource that does not exist.
func (s *Server) absent(at address) response {
	switch b := s.behavior(at.typeKey); b.AbsentStatus {
	case 0:
		return s.notFound(at).response()
	case http.StatusNoContent:
		return emptyResponse(b.AbsentStatus)
	default:
		return refuse(b.AbsentStatus, b.AbsentCode, "The request for '%s' was refused.", at.id).response()
	}
}

// checkUpdate refuses a request that would do for a creation, and does not for r.
func (s *Server) checkUpdate(r *resource, requested object) *refusal {
	if r == nil {
		return nil
	}
	b := s.behavior(r.typeKey)
	for _, pointer := range b.CreateOnly {
		if value := valueAt(requested, pointer); value != nil && !slices.Contains([]any{"Default", "Create", "Update"}, value) {
			return refuse(400, "InvalidParameterValue", "The value at '%s' is valid only when '%s' is created.", pointer, r.name)
		}
	}
	if b.ETagInBody != "" && valueAt(requested, b.ETagInBody) != s.etag(r) {
		return refuse(409, "Conflict", "The etag in the body is not that of '%s'.", r.name)
	}
	return nil
}

func (s *Server) keepSoftDeleted(r *resource) {
	if soft := s.behavior(r.typeKey).SoftDelete; soft != nil && (soft.When == "" || valueAt(r.body, soft.When) == true) {
		s.softDeleted[r.key] = r.body
	}
}

// recovered returns the body that a write of a soft-deleted name leads to. For any other name, that is its own.
func (s *Server) recovered(at address, body object) (object, *refusal) {
	kept, soft := s.softDeleted[at.key], s.behavior(at.typeKey).SoftDelete
	switch {
	case kept == nil || soft == nil:
		return body, nil
	case !strings.EqualFold(fmt.Sprint(valueAt(body, soft.Path)), fmt.Sprint(soft.Value)):
		return nil, refuse(409, soft.Code, "%s", soft.Message)
	}
	return cloneObject(kept), nil
}

// checkNotDuplicate refuses a second role assignment of the same role to the same principal.
func (s *Server) checkNotDuplicate(at address, body object) *refusal {
	if at.typeKey != roleAssignmentType {
		return nil
	}
	grant := func(body object) string {
		return fmt.Sprint(valueAt(body, "/properties/principalId"), valueAt(body, "/properties/roleDefinitionId"))
	}
	for _, other := range s.find(at.parentKey).children[roleAssignmentType] {
		if other.key != at.key && grant(other.body) == grant(body) && grant(body) != grant(nil) {
			return refuse(409, "RoleAssignmentExists", "The role assignment already exists.")
		}
	}
	return nil
}

// checkDeleteRequest refuses a DELETE that lacks a header or a parameter.
func (s *Server) checkDeleteRequest(req *request, r *resource) *refusal {
	if s.behavior(r.typeKey).DeleteNeedsIfMatch && req.Header.Get("If-Match") == "" {
		return refuse(412, "PreconditionFailed", "Deleting '%s' needs an If-Match header.", r.name)
	}
	if len(subscriptionsOf(r)) > 0 && !req.says("deleteSubscriptions", "true") {
		return refuse(400, "ValidationError", "Product cannot be deleted since it has existing subscriptions.")
	}
	return nil
}

func (req *request) says(parameter, value string) bool {
	return strings.EqualFold(req.URL.Query().Get(parameter), value)
}

// deleteDependents removes the other resources that a DELETE of r takes with it.
func (s *Server) deleteDependents(req *request, r *resource) {
	for _, subscription := range subscriptionsOf(r) {
		s.remove(subscription)
	}
	plan := s.resources[planOf(r)]
	if plan == nil || plan.typeKey != "microsoft.web/serverfarms" || req.says("deleteEmptyServerFarm", "false") {
		return
	}
	for _, other := range s.resources {
		if planOf(other) == plan.key && other != r && other.parent != r {
			return
		}
	}
	s.remove(plan)
}

// planOf returns the key of the App Service plan of a web app or a slot, and "" for any other resource.
func planOf(r *resource) string {
	if r.typeKey != "microsoft.web/sites" && r.typeKey != "microsoft.web/sites/slots" {
		return ""
	}
	id, _ := valueAt(r.body, "/properties/serverFarmId").(string)
	return keyOf(id)
}

// subscriptionsOf returns those of an API Management product.
func subscriptionsOf(r *resource) []*resource {
	if r.typeKey != "microsoft.apimanagement/service/products" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.parent.children["microsoft.apimanagement/service/subscriptions"]), func(other *resource) bool {
		scope, _ := valueAt(other.body, "/properties/scope").(string)
		return !strings.HasSuffix(keyOf(scope), "/products/"+strings.ToLower(r.name))
	})
}

// hideSettings turns the settings that only a child shows into nulls.
func hideSettings(body object, b *Behavior) {
	for _, pointer := range b.ShownByChild {
		settings, _ := valueAt(body, pointer).(object)
		for name := range settings {
			settings[name] = nil
		}
	}
}

// settingsAt returns the body of a child that shows some of its parent's settings, or nil.
func (s *Server) settingsAt(at address) object {
	parent := s.visible(at.parentKey)
	if parent == nil {
		return nil
	}
	b := s.behavior(parent.typeKey)
	for child, pointer := range b.ShownByChild {
		if at.key != parent.key+"/"+strings.ToLower(child) {
			continue
		}
		body := cloneObject(parent.body)
		for _, hidden := range b.WriteOnly {
			deleteAt(body, hidden)
		}
		return object{"id": parent.id + "/" + child, "name": parent.name, "properties": valueAt(body, pointer)}
	}
	return nil
}
