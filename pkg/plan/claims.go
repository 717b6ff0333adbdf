package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/preview/planreport"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/state"
)

// claimant is an object that names a resource.
type claimant struct {
	*v1alpha1.ARMResource
	claim   ownership.Claim
	watches bool
	pruned  bool
}

func (c *claimant) key() client.ObjectKey { return client.ObjectKeyFromObject(c.ARMResource) }

func (p *planner) recordOf(obj *v1alpha1.ARMResource) drift.Record {
	record, _ := state.Recall(p.key, string(obj.UID), client.ObjectKeyFromObject(obj).String(), obj.Annotations) // Unreadable or forged is as good as none.
	return record
}

// settleClaims works out who would manage each resource, takes the pruned objects out of the overlay, and returns their entries.
func (p *planner) settleClaims(ctx context.Context, prunes func(*v1alpha1.ARMResource) bool) (entries []planreport.Entry, err error) {
	byResource := map[string][]*claimant{}
	for name, obj := range p.resources {
		id, _ := p.previewFor(obj, nil).Identify(ctx, obj) // An object that names no resource stalls later.
		resource := cmp.Or(id.Key(), name.String())
		if record := p.recordOf(obj); record.MayHaveWritten() && record.ID != "" {
			resource = strings.ToLower(record.ID)
		}
		byResource[resource] = append(byResource[resource], &claimant{ARMResource: obj, pruned: prunes(obj)})
	}
	deleted := map[string]int{} // the index of the entry, by resource
	for resource, all := range byResource {
		if len(all) == 1 && !all[0].pruned {
			continue
		}
		if err := p.rank(ctx, all); err != nil {
			return nil, err
		}
		for _, c := range all {
			if !c.pruned {
				continue
			}
			entry, err := p.prune(ctx, c, all)
			if err != nil {
				return nil, err
			}
			if entry.Action == planreport.Delete {
				deleted[resource] = len(entries)
			}
			entries = append(entries, entry)
		}
		p.markDuplicates(all)
	}
	for _, resource := range slices.Sorted(maps.Keys(byResource)) {
		for scope, i := range deleted {
			for _, c := range byResource[resource] {
				_, goesAnyway := deleted[resource]
				if resource == scope && !c.pruned || !goesAnyway && strings.HasPrefix(resource, scope+"/") {
					entries[i].Notef("This also deletes the resource of %s.", c.key())
				}
			}
		}
	}
	return entries, nil
}

// rank puts the strongest claim first, and of objects with none the oldest.
func (p *planner) rank(ctx context.Context, all []*claimant) error {
	for _, c := range all {
		may, err := p.permissions(ctx, c.ARMResource)
		if errors.Is(err, errCluster) {
			return err
		}
		evidence := ownership.Evidence{
			Record: p.recordOf(c.ARMResource), HasFinalizer: armresource.HasFinalizer(c.ARMResource),
			Synced: armresource.IsReady(c.ARMResource) && c.Status.DryRun == nil, Duplicate: armresource.WasDuplicate(c.ARMResource),
		}
		c.watches = may.Policy == reconciler.Skip
		c.claim = ownership.Claim{Strength: evidence.Strength(), Deleting: c.pruned || armresource.IsDeleting(c.ARMResource), Created: c.CreationTimestamp.Time, UID: string(c.UID)}
	}
	slices.SortFunc(all, func(a, b *claimant) int {
		switch {
		case a.claim.Beats(b.claim):
			return -1
		case b.claim.Beats(a.claim):
			return 1
		}
		return cmp.Or(a.claim.Created.Compare(b.claim.Created), strings.Compare(a.key().String(), b.key().String()))
	})
	return nil
}

func (p *planner) markDuplicates(ranked []*claimant) {
	staying := slices.DeleteFunc(slices.Clone(ranked), func(c *claimant) bool { return c.watches || p.resources[c.key()] == nil })
	for _, c := range staying[min(1, len(staying)):] {
		p.rivals[c.key()] = staying[0].key()
	}
}

// prune follows the steps by which the reconciler finalizes an object. Where only a GET could spare the resource, it says Delete.
func (p *planner) prune(ctx context.Context, c *claimant, ranked []*claimant) (planreport.Entry, error) {
	entry := entryFor(c.ARMResource)
	may, err := p.permissions(ctx, c.ARMResource)
	switch held := armresource.HasFinalizer(c.ARMResource); {
	case held && err != nil:
		err = stall(&entry, err)
		return entry, err
	case held && may.Paused:
		entry.Action, entry.Reason = planreport.Withhold, string(drift.ReasonPaused)
		entry.Notef("The deletion waits while %s is set, and goes ahead after that.", goal.PausedAnnotation)
		return entry, nil
	}
	delete(p.resources, c.key())
	record := p.recordOf(c.ARMResource)
	if record.Sequence == 0 {
		record.Written = armresource.IsBound(c.ARMResource)
	}
	decision := drift.DecideDeletion(drift.DeletionInput{Record: record, Now: time.Now()})
	winner := slices.IndexFunc(ranked, func(other *claimant) bool { return !other.watches && other.claim.Beats(c.claim) })
	heir := slices.IndexFunc(ranked, func(other *claimant) bool {
		return other.Namespace == c.Namespace && !other.watches && !other.claim.Deleting && other.claim.Strength < ownership.Writing
	})

	entry.Action = planreport.Detach
	switch {
	case !armresource.HasFinalizer(c.ARMResource):
		entry.Reason = string(drift.ReasonNeverWritten)
	case may.Policy != reconciler.Manage:
		entry.Notef("The resource stays, because the policy is %s.", may.Policy)
	case winner >= 0:
		entry.Notef("The resource stays, since %s manages it.", ranked[winner].key())
	case heir >= 0 && record.MayHaveWritten() && record.Deletion == nil:
		entry.Reason = "HandedOver"
		entry.Notef("The resource stays, and passes to %s.", ranked[heir].key())
		successor := ranked[heir].DeepCopy()
		successor.UID, successor.Finalizers, successor.Status.Learned = c.UID, c.Finalizers, c.Status.Learned // The record is bound to the UID.
		successor.Annotations = withRecord(successor.Annotations, c.Annotations)
		p.resources[ranked[heir].key()], p.predecessors[ranked[heir].key()] = successor, c.ARMResource
	case decision.Action == drift.Release:
		entry.Reason = string(decision.Reason)
	default:
		entry.Action = planreport.Delete
	}
	return entry, nil
}
