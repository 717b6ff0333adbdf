package armtest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	succeeded = "Succeeded"
	failed    = "Failed"
	canceled  = "Canceled"
	updating  = "Updating"
)

// resource is a node of the tree of everything that exists.
type resource struct {
	address
	parent   *resource
	children map[string][]*resource // by type key
	// owner holds the etag and takes one operation at a time. It is the parent
	// for a member of a Collection, and otherwise the resource itself.
	owner *resource

	body       object // without identity, state, etag and collections
	state      string
	version    uint64
	keySerial  uint64
	references []string
	operation  *operation // running on this resource
	busy       *operation // running on anything that this resource owns

	// furnished is set once what Azure makes along with the resource has been made.
	furnished bool
	// unwritten is set while a child that came with its parent is as Azure made it.
	unwritten bool

	// The list of a group shows a resource from listedFrom on, and after its deletion until listedUntil.
	listedFrom, listedUntil time.Time
	departed                []*resource // the deleted resources that a group's list may still show

	view        []byte // what a GET returns, valid while viewVersion is the owner's version
	viewVersion uint64
	item        []byte // what a list shows, if that is not the view; valid as long as the view is
}

// find returns the resource, the tenant or a subscription, or nil.
func (s *Server) find(key string) *resource {
	if r := s.resources[key]; r != nil {
		return r
	}
	root := &resource{}
	if key != "" {
		t, err := parsePath(key)
		if err != nil || !t.isRoot() {
			return nil
		}
		root.address = t.address
	}
	root.owner = root
	s.resources[key] = root
	return root
}

// visible is like find, but misses a resource that is 404 until it is created.
func (s *Server) visible(key string) *resource {
	r := s.find(key)
	if r == nil || r.operation != nil && r.operation.hidesResource() {
		return nil
	}
	return r
}

func (s *Server) embeds(parent *resource, at address) bool {
	return slices.ContainsFunc(s.behavior(parent.typeKey).Collections, func(c Collection) bool {
		return at.typeKey == collectionType(parent, c)
	})
}

func collectionType(parent *resource, c Collection) string {
	return parent.typeKey + "/" + strings.ToLower(c.Name)
}

// add puts a new, empty resource under its parent, which must exist.
func (s *Server) add(at address) *resource {
	parent := s.find(at.parentKey)
	r := &resource{address: at, parent: parent, keySerial: s.nextSerial(), state: s.behavior(at.typeKey).state(succeeded)}
	r.owner = r
	if s.embeds(parent, at) {
		r.owner = parent.owner
	}
	if parent.children == nil {
		parent.children = map[string][]*resource{}
	}
	parent.children[at.typeKey] = append(parent.children[at.typeKey], r)
	s.resources[at.key] = r
	delete(s.softDeleted, at.key)
	s.enterGroupList(r)
	return r
}

// remove deletes a resource with everything beneath it.
func (s *Server) remove(r *resource) {
	if s.resources[r.key] != r {
		return
	}
	siblings := r.parent.children[r.typeKey]
	if i := slices.Index(siblings, r); i >= 0 {
		r.parent.children[r.typeKey] = slices.Delete(siblings, i, i+1)
	}
	s.leaveGroupList(r)
	removed := r.subtree(nil)
	for _, gone := range removed {
		delete(s.resources, gone.key)
		s.keepSoftDeleted(gone)
		s.keepInFrozenLists(gone)
		s.changes.note(gone)
		s.setReferences(gone, nil)
		if op := gone.operation; op != nil {
			s.conclude(op, canceled, refuse(409, "OperationCanceled", "The resource was deleted."))
		}
	}
	s.touch(r)
	for _, gone := range removed {
		if after := s.behavior(gone.typeKey).afterDelete; after != nil {
			after(s, gone)
		}
	}
}

// subtree appends r and all its descendants.
func (r *resource) subtree(all []*resource) []*resource {
	all = append(all, r)
	for _, typeKey := range slices.Sorted(maps.Keys(r.children)) {
		for _, child := range r.children[typeKey] {
			all = child.subtree(all)
		}
	}
	return all
}

// touch moves the etag, which also outdates the cached views.
func (s *Server) touch(r *resource) {
	r.owner.version = s.nextSerial()
	s.changes.note(r)
}

func (s *Server) setReferences(r *resource, keys []string) {
	for _, key := range r.references {
		if delete(s.referrers[key], r); len(s.referrers[key]) == 0 {
			delete(s.referrers, key)
		}
	}
	r.references = keys
	for _, key := range keys {
		if s.referrers[key] == nil {
			s.referrers[key] = map[*resource]struct{}{}
		}
		s.referrers[key][r] = struct{}{}
	}
}

// referencesIn appends the key of every {"id": "/subscriptions/..."} in value.
func referencesIn(value any, keys []string) []string {
	switch value := value.(type) {
	case object:
		if id, ok := value["id"].(string); ok && strings.HasPrefix(id, "/") {
			keys = append(keys, keyOf(id))
		}
		for _, member := range value {
			keys = referencesIn(member, keys)
		}
	case []any:
		for _, element := range value {
			keys = referencesIn(element, keys)
		}
	}
	return keys
}

func (s *Server) etag(r *resource) string {
	switch value := guid(r.owner.version); s.behavior(r.owner.typeKey).ETag {
	case NoETag:
		return ""
	case WeakETag:
		return `W/"` + value + `"`
	case HeaderETag:
		return `"` + value + `"`
	default:
		return value
	}
}

// trueState is the whole body, write-only values included. The caller may change it.
func (s *Server) trueState(r *resource) object { return s.assemble(r, s.trueState) }

// shownState is the body that ARM shows. The caller may change it.
func (s *Server) shownState(r *resource) object {
	body := s.assemble(r, s.shownState)
	b := s.behavior(r.typeKey)
	if b.showOthers != nil {
		b.showOthers(s, r, body)
	}
	for _, pointer := range b.WriteOnly {
		deleteAt(body, pointer)
	}
	hideSettings(body, b)
	for _, pointer := range b.Volatile {
		setAt(body, pointer, s.timestamp())
	}
	return body
}

func (s *Server) assemble(r *resource, assembleChild func(*resource) object) object {
	b := s.behavior(r.typeKey)
	body := cloneObject(r.body)
	body["id"], body["name"], body["type"] = r.id, r.name, r.resourceType
	if n := len(r.groupID()); b.LowercaseGroup && r.group != "" {
		body["id"] = strings.ToLower(r.id[:n]) + r.id[n:]
	}
	if location := locationOf(body); location != "" && b.DisplayLocation {
		body["location"] = cmp.Or(displayLocations[location], location)
	}
	state := r.state
	if r.busy != nil && r.operation == nil {
		state = b.state(updating)
	}
	if state != "" {
		setAt(body, statePath, state)
	}
	if pointer, ok := etagPaths[s.behavior(r.owner.typeKey).ETag]; ok {
		setAt(body, pointer, s.etag(r))
	}
	for _, c := range b.Collections {
		members := []any{}
		for _, child := range r.children[collectionType(r, c)] {
			members = append(members, assembleChild(child))
		}
		setAt(body, "/properties/"+c.Name, members)
	}
	return body
}

const statePath = "/properties/provisioningState"

var etagPaths = map[ETagStyle]string{
	WeakETag: "/etag", StrongETag: "/etag", BodyETag: "/etag", CamelCaseETag: "/eTag", PropertiesETag: "/properties/eTag",
}

// snapshot is one reading of a resource. A nil body means that there was none.
type snapshot struct {
	body       []byte
	etagHeader string
}

func (s *Server) read(r *resource) snapshot {
	if r == nil {
		return snapshot{}
	}
	s.refreshView(r)
	if style := s.behavior(r.owner.typeKey).ETag; style == WeakETag || style == StrongETag || style == HeaderETag {
		return snapshot{body: r.view, etagHeader: s.etag(r)}
	}
	return snapshot{body: r.view}
}

func (s *Server) refreshView(r *resource) {
	if r.view == nil || r.viewVersion != r.owner.version || s.isVolatile(r) {
		r.view, r.viewVersion, r.item = encode(s.shownState(r)), r.owner.version, nil
	}
}

func (s *Server) isVolatile(r *resource) bool {
	b := s.behavior(r.typeKey)
	return len(b.Volatile) > 0 || b.showOthers != nil || slices.ContainsFunc(b.Collections, func(c Collection) bool {
		return len(s.behavior(collectionType(r, c)).Volatile) > 0
	})
}

// rememberForStaleReads keeps what a GET shows now, just before a write changes it.
func (s *Server) rememberForStaleReads(at address) {
	s.trace(at.key).stale = s.read(s.visible(at.key))
	if parent := s.visible(at.parentKey); parent != nil && s.embeds(parent, at) {
		s.trace(parent.key).stale = s.read(parent)
	}
}
