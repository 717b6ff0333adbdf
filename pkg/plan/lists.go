package plan

import (
	"context"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe/browse"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/planreport"
)

// readLists lists the resources of the objects that may turn out to be unchanged. It leaves out those whose values another object reads, or may read through an export.
func (p *planner) readLists(ctx context.Context, subjects map[client.ObjectKey]bool) {
	isSource := map[client.ObjectKey]bool{}
	for _, obj := range p.resources {
		for from := range armresource.References(&obj.Spec) {
			if from.ResourceRef != nil && from.ResourceRef.Path != armresource.IDPath {
				isSource[p.sourceOf(obj, from)] = true
			}
		}
	}
	var wanted []browse.Wanted
	for name := range subjects {
		live := p.live[name]
		if live == nil || isSource[name] || len(p.resources[name].Spec.Exports) > 0 || !armresource.IsReady(live) || editsRequest(&live.Spec, &p.resources[name].Spec) {
			continue
		}
		if id, err := arm.ParseID(live.Status.ID); err == nil && browse.CanList(p.catalog.For(id.Type(), live.Spec.APIVersion)) {
			wanted = append(wanted, browse.Wanted{ID: id, APIVersion: live.Spec.APIVersion})
			p.listable[name] = true
		}
	}
	p.listed = p.reader().Listed(ctx, wanted)
}

// doubted returns the objects that a list has answered for, of each type whose list has hidden a change from an audit,
// or could hide a failure since it lacks the provisioningState.
func (p *planner) doubted() map[client.ObjectKey]bool {
	hides, again := map[string]bool{}, map[client.ObjectKey]bool{}
	for _, o := range p.outcomes {
		if o.audited != nil && (o.Action != planreport.Unchanged || drift.ProvisioningState(o.audited) != drift.ProvisioningState(o.observed)) {
			hides[strings.ToLower(o.Type)] = true
		}
	}
	for name, o := range p.outcomes {
		if o.byList && hides[strings.ToLower(o.Type)] {
			again[name] = true
		}
	}
	return again
}
