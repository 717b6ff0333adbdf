package armtest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) get(req *request) response {
	b := s.behavior(req.typeKey)
	if b.NoGet && req.Method == http.MethodGet {
		return methodNotAllowed(req).response()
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

func (s *Server) list(req *request) response {
	scope := s.visible(req.key)
	if scope == nil {
		return s.notFound(req.address).response()
	}
	query := req.URL.Query()
	skip, err := strconv.Atoi(cmp.Or(query.Get("$skiptoken"), "0"))
	if err != nil || skip < 0 {
		return refuse(400, "InvalidSkipToken", "The $skiptoken is not one from a nextLink.").response()
	}
	page, more := paginate(listed(scope, req.target), skip, s.options.PageSize)
	items := make([]json.RawMessage, len(page))
	for i, r := range page {
		if req.listsAllTypes() {
			// This list comes from ARM's own records, which hold no properties.
			summary := s.shownState(r)
			delete(summary, "properties")
			items[i] = encode(summary)
		} else {
			items[i] = s.read(r).body
		}
	}
	reply := object{"value": items}
	if more {
		query.Set("$skiptoken", strconv.Itoa(skip+len(page)))
		reply["nextLink"] = req.origin() + req.URL.EscapedPath() + "?" + query.Encode()
	}
	return jsonResponse(http.StatusOK, reply)
}

func (t target) listsAllTypes() bool {
	return t.provider == "" && strings.EqualFold(t.leaf, "resources") && (t.typeKey == groupType || t.typeKey == subscriptionType)
}

// listed returns the resources of a list, in runs, without copying them.
func listed(scope *resource, t target) [][]*resource {
	var runs [][]*resource
	for _, parent := range append([]*resource{scope}, scope.children[groupType]...) {
		if !t.listsAllTypes() {
			runs = append(runs, parent.children[t.listedType()])
			continue
		}
		for _, typeKey := range slices.Sorted(maps.Keys(parent.children)) {
			if typeKey != groupType {
				runs = append(runs, parent.children[typeKey])
			}
		}
	}
	return runs
}

func paginate(runs [][]*resource, skip, size int) (page []*resource, more bool) {
	for _, run := range runs {
		skipped := min(skip, len(run))
		run, skip = run[skipped:], skip-skipped
		if room := size - len(page); len(run) > room {
			return append(page, run[:room]...), true
		}
		page = append(page, run...)
	}
	return page, false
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
