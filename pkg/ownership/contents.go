package ownership

import (
	"fmt"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/annotation"
)

// Detached is a resource that an object has left in Azure, or has found there and does not own.
// An ID of "" stands for more of them than a note can list.
type Detached struct{ ID, APIVersion string }

// Contents is what the objects say of the resources beneath one that is to be deleted.
type Contents struct {
	// Guarded names the objects that are protected or paused, or whose annotations cannot be read. Nothing else lifts their hold.
	Guarded []string
	// Staying names the other objects that are not being deleted.
	Staying []string
	// Detached is what objects have left there. It holds the deletion for as long as Azure has it.
	Detached []Detached
	// Expendable says that only Guarded holds the deletion.
	Expendable bool

	going []string
}

// Accounts reports whether an object that is being deleted stands for the resource, or for one of its ancestors.
func (c *Contents) Accounts(id string) bool {
	id = strings.ToLower(id)
	return slices.ContainsFunc(c.going, func(going string) bool { return id == going || isBeneath(id, going) })
}

func isBeneath(resource, ancestor string) bool {
	rest, ok := strings.CutPrefix(resource, ancestor)
	return ok && ancestor != "" && strings.HasPrefix(rest, "/")
}

// IsBeneath reports whether the object's resource lies beneath the other's.
func (o *Object) IsBeneath(other *Object) bool { return isBeneath(o.Resource, other.Resource) }

// HoldsDetached reports whether the object has a note that the resource is meant to stay.
func (o *Object) HoldsDetached(id string) bool {
	return slices.ContainsFunc(o.Detached, func(left Detached) bool { return strings.EqualFold(left.ID, id) })
}

// WithGoing returns o, and the owners of resources beneath its own that are being deleted too.
func (o *Object) WithGoing(others []*Object) []*Object {
	going := slices.DeleteFunc(slices.Clone(others), func(other *Object) bool {
		return !other.IsBeneath(o) || !other.Deleting || !other.Owns() || !other.CountsFor(o)
	})
	return append(going, o)
}

// near returns the namespaces in which an object may be handed the resource, or one that would go with it.
func (d *Deletion) near() map[string]bool {
	near := map[string]bool{}
	for _, o := range d.WithGoing(d.Others) {
		near[o.Namespace] = true
	}
	return near
}

// beneath returns the objects that can hold the deletion: those with access to a resource beneath, and those nearby that name one.
func (d *Deletion) beneath() []*Object {
	near := d.near()
	return slices.DeleteFunc(slices.Clone(d.Others), func(o *Object) bool {
		return !o.IsBeneath(d.Object) || o.Reason == Configured || !near[o.Namespace] && !o.HasAccess()
	})
}

// NotesFor returns what the other object has to remember when o leaves its resource in Azure, or has found that it is not its own.
func (o *Object) NotesFor(other *Object) []Detached {
	if o.Resource == "" || other.Resource != o.Resource && !o.IsBeneath(other) || !o.CountsFor(other) {
		return nil
	}
	notes := slices.DeleteFunc(append(slices.Clone(o.Detached), o.Address), func(left Detached) bool { return left.ID != "" && !left.isBeneath(other) })
	switch {
	case other.CountsFor(o):
		return notes
	case other.Resource == o.Resource && len(notes) > 0:
		return []Detached{{}} // It may be about to adopt the resource, so it learns that something stays, but not what.
	}
	return nil
}

func (left Detached) isBeneath(o *Object) bool {
	return isBeneath(strings.ToLower(left.ID), o.Resource)
}

func (d *Deletion) contents() Contents {
	c := Contents{Expendable: d.DeleteContents, Detached: slices.Clone(d.Detached)}
	for _, o := range d.Others {
		if (d.IsBeneath(o) || o.Resource == d.Resource) && (o.Namespace == d.Namespace || o.Owns() && o.HasAccess()) { // It may know of a detach from before this object's time.
			c.Detached = append(c.Detached, slices.DeleteFunc(slices.Clone(o.Detached), func(left Detached) bool { return left.ID == "" })...)
		}
	}
	//safeguard:objects-beneath
	beneath := d.beneath()
	namesakes := map[string][]*Object{}
	for _, o := range beneath {
		namesakes[o.Resource] = append(namesakes[o.Resource], o)
	}
	for _, o := range beneath {
		c.Detached = append(c.Detached, o.Detached...)
		switch name := o.NameFor(d.Object); {
		case o.Protected:
			c.Guarded = append(c.Guarded, fmt.Sprintf("%s (protected)", name))
		case o.Paused:
			c.Guarded = append(c.Guarded, fmt.Sprintf("%s (paused)", name))
		case o.Unreadable:
			c.Guarded = append(c.Guarded, fmt.Sprintf("%s (its annotations, or its Namespace's, are invalid or cannot be read)", name))
		case !o.Deleting:
			c.Staying = append(c.Staying, fmt.Sprintf("%s (not being deleted)", name))
		case o.Detaches || o.deleteRefusal() != "" || !o.Owns():
			c.Detached = append(c.Detached, o.Address)
		case o.Rival(namesakes[o.Resource]) == nil:
			c.going = append(c.going, o.Resource)
		}
	}
	// Only a later object for the very same resource makes up for a detach. One for an ancestor knows nothing of it.
	c.Detached = slices.DeleteFunc(c.Detached, func(left Detached) bool {
		return left.ID != "" && !left.isBeneath(d.Object) || slices.Contains(c.going, strings.ToLower(left.ID))
	})
	slices.Sort(c.Guarded)
	slices.Sort(c.Staying)
	return c
}

// maxNamed is how many holders a message names.
const maxNamed = 10

// Holds says why the deletion has to wait, or returns "". inAzure names what Azure has there that no object stands for.
func (c *Contents) Holds(inAzure []string) string {
	named := func(all []string) string {
		if len(all) > maxNamed {
			return fmt.Sprintf("%s and %d more", strings.Join(all[:maxNamed], ", "), len(all)-maxNamed)
		}
		return strings.Join(all, ", ")
	}
	const why = "deleting the resource would also delete what lies beneath it: "
	switch others := slices.Concat(c.Staying, inAzure); {
	case len(c.Guarded) > 0 && c.Expendable:
		return why + named(c.Guarded) + ". Remove those annotations first"
	case len(c.Guarded) > 0:
		return why + named(slices.Concat(c.Guarded, others)) + ". Remove those annotations first"
	case len(others) > 0 && !c.Expendable:
		return why + named(others) + ". Delete or move those first, or set " + annotation.DeleteContents + ` to "true" to delete them too`
	}
	return ""
}
