package ownership

import (
	"strings"
	"time"
)

const (
	group    = "/subscriptions/s/resourcegroups/g"
	server   = group + "/providers/microsoft.sql/servers/db"
	database = server + "/databases/orders"
)

var now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// trait changes an object.
type trait = func(*Object)

// object takes a name such as "team/old". It is a day old, and stands for the server.
func object(name string, state State, traits ...trait) *Object {
	o := &Object{UID: name, CreatedAt: now.Add(-24 * time.Hour), Resource: server, State: state}
	o.Namespace, o.Name, _ = strings.Cut(name, "/")
	for _, apply := range traits {
		apply(o)
	}
	o.Address.ID = o.Resource
	return o
}

func older(o *Object)      { o.CreatedAt = o.CreatedAt.Add(-time.Hour) }
func inheriting(o *Object) { o.Sequence++ }
func midPut(o *Object)     { o.Writing = true }
func skips(o *Object)      { o.Watches = true }
func detaches(o *Object)   { o.Detaches = true }
func guarded(o *Object)    { o.Protected = true }
func onHold(o *Object)     { o.Paused = true }
func onlyAdopts(o *Object) { o.AdoptOnly = true }
func unreadable(o *Object) { o.Unreadable = true }
func elsewhere(o *Object)  { o.AwaitsOtherShard = true }
func deleted(o *Object)    { deletedAgo(time.Minute)(o) }

func deletedAgo(ago time.Duration) trait {
	return func(o *Object) { o.Deleting, o.DeletedAt = true, now.Add(-ago) }
}

func of(resource string) trait { return func(o *Object) { o.Resource = resource } }

func noting(id string) trait {
	return func(o *Object) { o.Detached = append(o.Detached, Detached{ID: id}) }
}

func nameOf(o *Object) string {
	if o == nil {
		return ""
	}
	return o.String()
}
