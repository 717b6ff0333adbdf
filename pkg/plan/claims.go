package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/preview/planreport"
)

// claimant is an object as it would be after the apply.
type claimant struct {
	*ownership.Object
	obj    *v1alpha1.ARMResource
	id     arm.ID
	record drift.Record
	pruned bool
	// entry is the plan for an object that is pruned, once that is known.
	entry planreport.Entry
	// takenAlong says that the object would leave its resource, and that the deletion of an ancestor takes it all the same.
	takenAlong bool

	// The permissions are read only for objects that have to do with another, since each Namespace costs a request.
	may        goal.Permissions
	unreadable error
}

func (p *planner) owned(obj *v1alpha1.ARMResource) owned.Object {
	return owned.Object{Object: obj, Conditions: obj.Status.Conditions, Key: p.keyOrAny()}
}

func objectsOf(claimants []*claimant) (objects []*ownership.Object) {
	for _, c := range claimants {
		objects = append(objects, c.Object)
	}
	return objects
}

// settleClaims works out who would manage each resource, takes the pruned objects out of the overlay, and returns their entries.
func (p *planner) settleClaims(ctx context.Context, prunes func(*v1alpha1.ARMResource) bool) (entries []planreport.Entry, err error) {
	var all []*claimant
	for _, obj := range p.resources {
		c := &claimant{obj: obj, record: p.owned(obj).Record(), pruned: prunes(obj)}
		if c.id, _ = arm.ParseID(c.record.ID); c.id.IsZero() || !c.record.Bound() {
			c.id, _ = p.previewFor(obj, nil).Identify(ctx, obj) // An object that names no resource stalls later.
		}
		c.Object = p.owned(obj).Describe(c.record, ownership.Settings{})
		c.Resource, c.Deleting, c.DeletedAt = c.id.Key(), c.Deleting || c.pruned, time.Time{}
		c.Address = ownership.Detached{ID: c.id.String(), APIVersion: obj.Spec.APIVersion}
		all = append(all, c)
	}
	slices.SortFunc(all, func(a, b *claimant) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.String(), b.String()))
	})
	pruned := slices.DeleteFunc(slices.Clone(all), func(c *claimant) bool { return !c.pruned })
	// Children come first, since what holds a parent depends on what becomes of them. An heir comes after its predecessor.
	slices.SortStableFunc(pruned, func(a, b *claimant) int {
		return cmp.Or(len(b.Resource)-len(a.Resource), cmp.Compare(a.Sequence, b.Sequence))
	})
	for _, c := range pruned {
		if c.entry, err = p.prune(ctx, c, all); err != nil {
			return nil, err
		}
	}
	for _, c := range pruned {
		if entries = append(entries, c.entry); c.entry.Action == planreport.Delete || c.entry.Action == planreport.Detach {
			delete(p.resources, client.ObjectKeyFromObject(c.obj))
		}
	}
	p.claimed = map[string][]*ownership.Object{}
	for _, c := range all {
		if policy, _ := goal.PolicyOf(c.obj.Annotations, goal.NoNamespace, goal.Manage); !c.pruned && (c.MayWrite() || policy != goal.Skip) {
			p.claimed[c.Resource] = append(p.claimed[c.Resource], c.Object)
		}
	}
	return entries, p.markDuplicates(ctx, all)
}

// claimedFor returns drift.Desired.Claimed for the objects of a namespace.
func (p *planner) claimedFor(namespace string) func(id string) bool {
	return func(id string) bool {
		return slices.ContainsFunc(p.claimed[strings.ToLower(id)], func(o *ownership.Object) bool { return o.CountsFor(&ownership.Object{Namespace: namespace}) })
	}
}

// readPermissions fails only if the cluster cannot be read.
func (p *planner) readPermissions(ctx context.Context, claimants []*claimant) error {
	for _, c := range claimants {
		if c.may, c.unreadable = p.permissions(ctx, c.obj); errors.Is(c.unreadable, errCluster) {
			return c.unreadable
		}
		c.Settings = owned.SettingsOf(c.may, c.unreadable)
	}
	return nil
}

// markDuplicates takes the objects oldest first. Where none has the resource yet, the first to sync gets it, and that is taken
// to be the oldest. Those with consent go before the others, which do not get a resource that exists.
func (p *planner) markDuplicates(ctx context.Context, all []*claimant) error {
	byResource := map[string][]*claimant{}
	for _, c := range all {
		if c.Resource != "" && p.resources[client.ObjectKeyFromObject(c.obj)] != nil {
			byResource[c.Resource] = append(byResource[c.Resource], c)
		}
	}
	for _, namesakes := range byResource {
		if len(namesakes) == 1 {
			continue
		}
		if err := p.readPermissions(ctx, namesakes); err != nil {
			return err
		}
		consenting := slices.DeleteFunc(slices.Clone(namesakes), func(c *claimant) bool { return !c.may.Adopt })
		for _, c := range slices.Concat(consenting, slices.DeleteFunc(slices.Clone(namesakes), func(c *claimant) bool { return c.may.Adopt })) {
			if rival := c.Rival(objectsOf(namesakes)); rival != nil && !c.Watches {
				p.rivals[client.ObjectKeyFromObject(c.obj)] = rival
			} else if !c.MayWrite() && (c.may.Adopt || c.Reason != ownership.AlreadyExists) {
				c.State = ownership.State{Reason: ownership.Created, Written: true}
			}
		}
	}
	return nil
}
