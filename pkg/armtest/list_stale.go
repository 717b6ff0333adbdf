package armtest

import (
	"maps"
	"slices"
	"strings"
)

// freeze is what lists showed at one moment, of one resource or of a whole type.
type freeze struct {
	key     string            // empty for a whole type
	items   map[string][]byte // by key
	deleted []*resource       // those of items that have been deleted since
}

// FreezeListItem has typed lists go on showing a resource as they do now, until release is called:
// with its old body after a write, not at all if it does not exist yet, and still after its deletion.
// GETs show the truth. It panics if id is not the ID of a resource.
func (s *Server) FreezeListItem(id string) (release func()) {
	at, err := parseID(id)
	if err != nil {
		panic("armtest: " + err.Error())
	}
	s.lock()
	defer s.mu.Unlock()
	f := &freeze{key: at.key, items: map[string][]byte{}}
	if r := s.resources[at.key]; r != nil {
		f.items[r.key] = s.listedItem(r)
	}
	return s.addFreeze(at.typeKey, f)
}

// FreezeLists is [Server.FreezeListItem] for every resource of a type, present and future.
func (s *Server) FreezeLists(resourceType string) (release func()) {
	s.lock()
	defer s.mu.Unlock()
	typeKey, f := strings.ToLower(resourceType), &freeze{items: map[string][]byte{}}
	// Volatile values are made in this order, and runs must repeat.
	for _, key := range slices.Sorted(maps.Keys(s.resources)) {
		if r := s.resources[key]; r.typeKey == typeKey {
			f.items[key] = s.listedItem(r)
		}
	}
	return s.addFreeze(typeKey, f)
}

func (s *Server) addFreeze(typeKey string, f *freeze) (release func()) {
	s.freezes[typeKey] = append(s.freezes[typeKey], f)
	return func() {
		s.lock()
		defer s.mu.Unlock()
		s.freezes[typeKey] = slices.DeleteFunc(s.freezes[typeKey], func(other *freeze) bool { return other == f })
	}
}

// listedItem is what typed lists show of r, or nil.
func (s *Server) listedItem(r *resource) []byte {
	for _, f := range s.freezes[r.typeKey] {
		if f.key == "" || f.key == r.key {
			return f.items[r.key]
		}
	}
	return s.freshItem(r)
}

func (s *Server) keepInFrozenLists(gone *resource) {
	for _, f := range s.freezes[gone.typeKey] {
		if f.items[gone.key] != nil {
			f.deleted = append(f.deleted, gone)
		}
	}
}

// lingering returns the deleted resources that a list still shows.
func (s *Server) lingering(scope *resource, typeKey string) (run []*resource) {
	seen := map[string]bool{}
	for _, f := range s.freezes[typeKey] {
		for _, r := range f.deleted {
			inScope := r.parentKey == scope.key || r.parent.typeKey == groupType && r.parent.parentKey == scope.key
			if inScope && s.resources[r.key] == nil && !seen[r.key] {
				run, seen[r.key] = append(run, r), true
			}
		}
	}
	return run
}

// blindSpot is a scope that lists leave out.
type blindSpot struct {
	key     string
	callers []Credential
}

// HideFromLists leaves a resource, and all beneath it, out of every list until release is called, as ARM does
// where a caller may not read: the reply is a 200, with short or empty pages. With no callers, it holds for all.
func (s *Server) HideFromLists(id string, callers ...Credential) (release func()) {
	s.lock()
	defer s.mu.Unlock()
	spot := &blindSpot{key: keyOf(id), callers: slices.Clone(callers)}
	s.blindSpots = append(s.blindSpots, spot)
	return func() {
		s.lock()
		defer s.mu.Unlock()
		s.blindSpots = slices.DeleteFunc(s.blindSpots, func(other *blindSpot) bool { return other == spot })
	}
}

func (s *Server) isHiddenFrom(principal string, r *resource) bool {
	return slices.ContainsFunc(s.blindSpots, func(spot *blindSpot) bool {
		return isWithin(r.key, spot.key) &&
			(len(spot.callers) == 0 || slices.ContainsFunc(spot.callers, func(c Credential) bool { return c.Token() == principal }))
	})
}

func isWithin(key, scope string) bool {
	rest, ok := strings.CutPrefix(key, scope)
	return ok && (rest == "" || rest[0] == '/')
}
