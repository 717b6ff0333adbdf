package ownership

import (
	"fmt"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/annotation"
)

// Detached is a resource that its object has left in Azure. An ID of "" stands for more of them than a note can list.
type Detached struct{ ID, APIVersion string }

// Contents is what the objects say of the resources beneath one that is to be deleted.
type Contents struct {
	// Guarded names the objects that are protected or paused, or whose annotations cannot be read. Nothing else lifts their hold.
	Guarded []string
	// Staying names the other objects whose resources are not meant to go.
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

// beneath returns the objects that can hold the deletion: those that own a resource beneath, and those that name one
// in the namespace of an object that is being deleted, where they may be handed it.
func (d *Deletion) beneath() []*Object {
	all := slices.DeleteFunc(slices.Clone(d.Others), func(o *Object) bool { return !isBeneath(o.Resource, d.Resource) || o.Reason == Configured })
	near := map[string]bool{d.Namespace: true}
	for _, o := range all {
		near[o.Namespace] = near[o.Namespace] || o.Deleting && o.Owns()
	}
	return slices.DeleteFunc(all, func(o *Object) bool { return !near[o.Namespace] && o.claim() == noClaim && !o.Owns() })
}

func (d *Deletion) contents() Contents {
	c := Contents{Expendable: d.DeleteContents, Detached: slices.Clone(d.Detached)}
	//safeguard:objects-beneath
	beneath := d.beneath()
	for _, o := range beneath {
		c.Detached = append(c.Detached, o.Detached...)
		switch {
		case o.Protected:
			c.Guarded = append(c.Guarded, fmt.Sprintf("%s (protected)", o))
		case o.Paused:
			c.Guarded = append(c.Guarded, fmt.Sprintf("%s (paused)", o))
		case o.Unreadable:
			c.Guarded = append(c.Guarded, fmt.Sprintf("%s (its annotations, or its Namespace's, are invalid or cannot be read)", o))
		case !o.Deleting:
			c.Staying = append(c.Staying, fmt.Sprintf("%s (not being deleted)", o))
		case o.Detaches || o.Watches:
			c.Staying = append(c.Staying, fmt.Sprintf("%s (to be left in Azure)", o))
		case o.Owns():
			c.going = append(c.going, o.Resource)
		}
	}
	// Only a later object for the very same resource makes up for a detach. One for an ancestor knows nothing of it.
	c.Detached = slices.DeleteFunc(c.Detached, func(left Detached) bool { return slices.Contains(c.going, strings.ToLower(left.ID)) })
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
