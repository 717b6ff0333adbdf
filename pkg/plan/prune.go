package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/preview/planreport"
)

const handedOver = "HandedOver"

// prune returns the entry of an object that the apply deletes. Where only a GET of the resource could spare it, that says Delete.
func (p *planner) prune(ctx context.Context, c *claimant, all []*claimant) (planreport.Entry, error) {
	entry := entryFor(c.obj)
	entry.Action = planreport.Detach
	if !armresource.HasFinalizer(c.obj) {
		entry.Reason = string(drift.ReasonNeverWritten)
		entry.Notef("Nothing is deleted in Azure, because this object has never written or adopted a resource.")
		return entry, nil
	}
	others := bearingOn(c, all)
	if err := p.readPermissions(ctx, append(others, c)); err != nil {
		return entry, err
	} else if c.unreadable != nil {
		return entry, stall(&entry, c.unreadable)
	}

	remaining := slices.DeleteFunc(slices.Clone(others), func(other *claimant) bool {
		// These are gone before they can hold anything.
		return other.takenAlong || other.Deleting && !armresource.HasFinalizer(other.obj) || other.entry.Reason == handedOver
	})
	switch disposal := ownership.Dispose(ownership.Deletion{
		Object: c.Object, Others: objectsOf(remaining), Now: time.Now(), UnderWay: c.record.DeleteAccepted(), DeleteContents: c.may.DeleteContents,
	}); disposal.Fate {
	case ownership.Hold:
		hold(&entry, disposal.Reason, disposal.Why)
	case ownership.HandOver:
		entry.Reason = handedOver
		entry.Notef("The resource stays, and passes to %s.", disposal.Heir)
		if !disposal.HeirHasIt {
			p.handOver(c, disposal.Heir)
		}
	case ownership.Delete:
		if err := p.planDeletion(ctx, &entry, c, others, &disposal.Contents); err != nil || entry.Action != planreport.Delete {
			return entry, err
		}
		for _, other := range all {
			other.Detached = slices.DeleteFunc(other.Detached, func(left ownership.Detached) bool { return c.covers(left.ID) })
		}
	default:
		entry.Notef("The resource stays, because %s.", disposal.Why)
	}
	return entry, nil
}

// bearingOn returns the Others of c's ownership.Deletion.
func bearingOn(c *claimant, all []*claimant) []*claimant {
	going := c.WithGoing(objectsOf(all))
	return slices.DeleteFunc(slices.Clone(all), func(other *claimant) bool {
		mayBeHeir := func(to *ownership.Object) bool {
			id, _ := arm.ParseID(to.Address.ID)
			return other.Namespace == to.Namespace && armresource.MayName(other.obj, id)
		}
		bears := c.covers(other.Resource) || other.covers(c.Resource) || other.Resource == "" && slices.ContainsFunc(going, mayBeHeir)
		return other == c || !bears
	})
}

func hold(entry *planreport.Entry, reason, why string) {
	switch entry.Action, entry.Reason = planreport.Stall, reason; reason {
	case ownership.Paused:
		entry.Action = planreport.Withhold
	case ownership.Handover:
		entry.Action = planreport.Detach // The other object's entry says what becomes of the resource.
	}
	entry.Notef("%s%s.", strings.ToUpper(why[:1]), why[1:])
}

func (p *planner) handOver(from *claimant, heir *ownership.Object) {
	name := client.ObjectKey{Namespace: heir.Namespace, Name: heir.Name}
	successor := p.resources[name].DeepCopy()
	successor.UID, successor.Status.Learned = from.obj.UID, from.obj.Status.Learned // The record is bound to the UID.
	successor.Annotations = withRecord(successor.Annotations, from.obj.Annotations)
	owned.Store(&successor.Status.Conditions, from.State, from.id.String(), successor.Generation)
	p.resources[name], p.predecessors[name], heir.State = successor, from.obj, from.State
}

// planDeletion names what the DELETE would take with it, or what would hold it.
func (p *planner) planDeletion(ctx context.Context, entry *planreport.Entry, c *claimant, others []*claimant, contents *ownership.Contents) error {
	set := goal.DeletionRules(p.catalog, goal.Object{
		ID: c.id, APIVersion: c.obj.Spec.APIVersion, Rules: armresource.OwnRules(&c.obj.Spec), Annotations: c.obj.Annotations,
	})
	if decision := drift.DecideDeletion(drift.DeletionInput{Record: c.record, Now: time.Now(), NoDelete: set.AlwaysExists()}); decision.Action == drift.Release {
		if entry.Reason = string(decision.Reason); decision.Reason == drift.ReasonConfigured {
			entry.Notef("The resource stays, because %s.", ownership.WhyConfiguredStays)
		}
		return nil
	}
	var inAzure []string
	if err := p.reader().Paced(ctx, c.id, func() error {
		inAzure = owned.InAzure(ctx, p.azure, p.catalog, c.id, contents)
		return nil
	}); err != nil {
		return err
	}
	if why := contents.Holds(inAzure); why != "" {
		hold(entry, ownership.NotEmpty, "the deletion would wait, because "+why)
		return nil
	}
	entry.Action = planreport.Delete
	takeAlong(entry, c, others, inAzure)
	return nil
}

// takeAlong names what goes with c's resource without being deleted for its own sake, and corrects the entries that say it stays.
func takeAlong(entry *planreport.Entry, c *claimant, others []*claimant, inAzure []string) {
	var taken []string
	for _, other := range others {
		exists := other.Owns() || other.Reason == ownership.AlreadyExists || armresource.IsReady(other.obj)
		if !exists || !other.IsBeneath(c.Object) || other.entry.Action == planreport.Delete && !other.takenAlong {
			continue
		}
		taken = append(taken, fmt.Sprintf("%s, the resource of %s", other.id, other))
		inAzure = slices.DeleteFunc(inAzure, func(id string) bool { return strings.HasPrefix(strings.ToLower(id)+" ", other.Resource+" ") })
		if other.takenAlong || !other.pruned {
			continue
		}
		if other.entry.Action == planreport.Detach {
			other.takenAlong, other.entry.Action, other.entry.Reason, other.entry.Notes = true, planreport.Delete, "", nil
		}
		other.entry.Notef("The resource is deleted along with that of %s.", c)
	}
	for _, name := range slices.Sorted(slices.Values(append(taken, inAzure...))) {
		entry.Notef("This also deletes %s.", name)
	}
}

// covers reports whether the ID is that of c's resource, or of one beneath it.
func (c *claimant) covers(id string) bool {
	return c.Resource != "" && strings.HasPrefix(strings.ToLower(id)+"/", c.Resource+"/")
}
