package armtest

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// GroupResources names the list of all of a group's resources, for [Fault.ListOf] and [Server.Define].
const GroupResources = "Microsoft.Resources/resourceGroups/resources"

// GroupListLag is how long the list of a group's resources takes to show a change. GETs show it at once.
type GroupListLag struct {
	// Creations is how long a new resource is missing from the list.
	Creations time.Duration
	// Deletions is how long a deleted resource stays in the list.
	Deletions time.Duration
}

// SetGroupListLag sets the lag of the creations and deletions that follow.
func (s *Server) SetGroupListLag(lag GroupListLag) {
	s.lock()
	defer s.mu.Unlock()
	s.groupListLag = lag
}

// tracked returns what the list of all types shows directly under a group or a subscription.
func (s *Server) tracked(scope *resource) (run []*resource) {
	for _, typeKey := range slices.Sorted(maps.Keys(scope.children)) {
		run = append(run, scope.children[typeKey]...)
	}
	return slices.DeleteFunc(append(run, scope.departed...), func(r *resource) bool {
		// Locks, role assignments and policies apply to a scope, and are not among its resources.
		return r.typeKey == groupType || strings.HasPrefix(r.typeKey, "microsoft.authorization/") || s.now.Before(r.listedFrom) || s.hasLeftGroupList(r)
	})
}

func (s *Server) hasLeftGroupList(r *resource) bool {
	return !r.listedUntil.IsZero() && !s.now.Before(r.listedUntil)
}

// enterGroupList has a new resource take the place of a deleted one of the same ID at once, if the list still shows that.
func (s *Server) enterGroupList(r *resource) {
	group := r.parent
	group.departed = slices.DeleteFunc(group.departed, s.hasLeftGroupList)
	if i := slices.IndexFunc(group.departed, func(gone *resource) bool { return gone.key == r.key }); i >= 0 {
		r.listedFrom = group.departed[i].listedFrom
		group.departed = slices.Delete(group.departed, i, i+1)
	} else if group.typeKey == groupType && s.groupListLag.Creations > 0 {
		r.listedFrom = s.actedAt.Add(s.groupListLag.Creations)
	}
}

func (s *Server) leaveGroupList(r *resource) {
	if r.parent.typeKey == groupType && s.groupListLag.Deletions > 0 {
		r.listedUntil = s.actedAt.Add(s.groupListLag.Deletions)
		r.parent.departed = append(r.parent.departed, r)
	}
}
