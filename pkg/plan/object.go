package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/observe/browse"
	"github.com/putless/putless/pkg/operator/adapter"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/planreport"
	"github.com/putless/putless/pkg/rules"
)

// outcome is an object's entry in the plan, and what the objects that depend on it need to know.
type outcome struct {
	planreport.Entry
	// desired and observed are nil where there is no request, or no resource.
	desired, observed []byte
	// drifted says that the sync would leave an outside change as it is.
	drifted bool
	// mayChange says that the apply may change the request in a way that the plan cannot see. whyBlind is set if the entry is Partial.
	mayChange bool
	whyBlind  string
	// byList says that a list has shown the resource unchanged, and that no GET has followed.
	byList bool
	// audited is the list's item, if that has shown the resource unchanged and a GET has checked it.
	audited []byte
}

func entryFor(obj *v1alpha1.ARMResource) planreport.Entry {
	return planreport.Entry{Name: client.ObjectKeyFromObject(obj).String(), ID: obj.Status.ID, Type: obj.Spec.Type}
}

// stall makes a finding of a fault in the object, and returns any other error.
func stall(entry *planreport.Entry, err error) error {
	if errors.Is(err, errCluster) {
		return err
	}
	entry.Action = planreport.Stall
	if invalid, ok := errors.AsType[*goal.Error](err); ok {
		entry.Reason = invalid.Reason
	}
	entry.Notef("%v", err)
	return nil
}

func (o *outcome) mayWrite() bool {
	return o != nil && (o.Action == planreport.Create || o.Action == planreport.Update || o.Action == planreport.Unknown)
}

// leaves returns the object with the status that its sync would give it.
func (o *outcome) leaves(obj *v1alpha1.ARMResource) *v1alpha1.ARMResource {
	obj = obj.DeepCopy()
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, ObservedGeneration: obj.Generation}
	if o.Action != planreport.Stall && (o.Action != planreport.Withhold || o.observed != nil) {
		obj.Status.ID, ready.Status = o.ID, metav1.ConditionTrue
	}
	meta.SetStatusCondition(&obj.Status.Conditions, ready)
	if o.drifted {
		meta.SetStatusCondition(&obj.Status.Conditions, metav1.Condition{Type: armresource.ConditionDrifted, Status: metav1.ConditionTrue})
	} else if o.desired != nil {
		meta.RemoveStatusCondition(&obj.Status.Conditions, armresource.ConditionDrifted)
	}
	return obj
}

// endsDrift reports whether the plan has found that an object will not be Drifted.
func (p *planner) endsDrift(name client.ObjectKey) bool {
	o := p.outcomes[name]
	return o != nil && o.desired != nil && !o.drifted
}

// previewFor prefers the subscription in status: the object knows the operator's better than this shell does.
func (p *planner) previewFor(obj *v1alpha1.ARMResource, pending map[dataKey]map[string][]byte) adapter.Preview {
	known, _ := arm.ParseID(obj.Status.ID)
	subscription, _ := armresource.SubscriptionScope(cmp.Or(known.Subscription(), p.cfg.SubscriptionID)) // Both have been parsed before.
	return adapter.NewPreview(adapter.PreviewOptions{
		Cluster: overlayView{p.overlay, pending, p.endsDrift}, Namespace: p.cfg.Namespace, Azure: p.azure, Subscription: subscription, Rules: p.catalog,
		Key: p.key, StandIn: planreport.Pending,
	})
}

func (p *planner) permissions(ctx context.Context, obj *v1alpha1.ARMResource) (goal.Permissions, error) {
	return goal.PermissionsOf(obj.Annotations, func() (map[string]string, error) { return p.inherited(ctx, obj.Namespace) }, goal.Permissions{
		Policy: cmp.Or(goal.Policy(p.cfg.DefaultPolicy), goal.Manage), Adopt: p.cfg.Adopt, Restraints: gate.Restraints{ReportOnly: p.cfg.ReportOnly, Paused: p.cfg.Paused},
	})
}

// forecast fails only if the cluster or Azure cannot be read.
func (p *planner) forecast(ctx context.Context, obj *v1alpha1.ARMResource) (*outcome, error) {
	name := client.ObjectKeyFromObject(obj)
	o := &outcome{Entry: entryFor(obj)}
	if declared := p.files.Resources[name]; declared != nil {
		o.Source = declared.Manifest.Place()
	}
	pending := map[dataKey]map[string][]byte{}
	a := p.previewFor(obj, pending)
	var err error
	if o.Unknown, err = p.supplyValues(ctx, a, obj, pending); err != nil {
		return nil, err
	}
	seen, err := p.look(ctx, obj, pending)
	if err != nil {
		return nil, err
	}
	o.Unread, o.mayChange, o.whyBlind = seen.unread, seen.mayEdit, p.whyBlind(obj, seen)
	held, err := p.hold(ctx, a, obj)
	if o.Partial = o.whyBlind != ""; o.Partial {
		held.Key, held.Blind, held.Untraced = nil, o.whyBlind, armresource.MayShowFormerSecrets(obj)
		held.Undeclared = cmp.Or(held.Undeclared, drift.Undeclared(obj.Status.Undeclared)) // The default goes by the record.
	}
	if o.ID = cmp.Or(held.ID.String(), o.ID); errors.Is(err, adapter.ErrNameUnknown) || err != nil && p.followsUnnamed(obj) {
		o.Action = planreport.Unknown
		o.Notef("Its ID cannot be worked out yet: its name, or the name of an object that it refers to, depends on a value that is known only after the apply.")
		return o, nil
	} else if err != nil {
		return o, stall(&o.Entry, err)
	}

	var comparison *diffreport.Comparison
	if item, listed := p.listed[held.ID.Key()]; listed && p.listable[name] {
		comparison = diffreport.FromItem(p.catalog, held, item.Body, item.Began)
		if o.byList = comparison != nil && !item.Audit; comparison != nil && item.Audit {
			o.audited = item.Body
		}
	}
	if !o.byList {
		err = p.reader().Paced(ctx, held.ID, func() (err error) {
			comparison, err = diffreport.FromAzure(ctx, p.azure, p.catalog, held)
			return err
		})
	}
	if invalid, ok := errors.AsType[*goal.Error](err); ok {
		return o, stall(&o.Entry, invalid)
	} else if err != nil {
		return nil, err
	}
	earlier := cmp.Or(p.predecessors[name], p.live[name])
	if o.Partial {
		o.decideBlindly(comparison, held, obj, earlier, seen)
	}
	o.desired, o.observed, o.drifted = comparison.Desired, comparison.Observed, comparison.Drifted
	if err := o.Conclude(comparison, held.Watched, earlierRequest(ctx, a, earlier, comparison)); err != nil {
		return nil, err
	}
	if (len(o.Unknown) > 0 && !held.Restraints.Paused || o.mayChange) && o.Action == planreport.Unchanged && !held.Watched {
		o.Action, o.Reason = planreport.Unknown, ""
	}
	o.noteRefusedActions(obj.Spec.Exports, comparison.Rules)
	return o, nil
}

func (p *planner) reader() browse.Reader { return browse.Reader{Azure: p.azure} }

// followsUnnamed reports whether the object waits for one whose ID the plan cannot tell.
func (p *planner) followsUnnamed(obj *v1alpha1.ARMResource) bool {
	return slices.ContainsFunc(armresource.Prerequisites(obj, false), func(on armresource.Prerequisite) bool {
		o := p.outcomes[armresource.SiblingKey(obj, on.Name)]
		return o != nil && o.Action == planreport.Unknown && o.ID == ""
	})
}

// noteRefusedActions leaves a write in the plan, since the operator comes to the exports only after it.
func (o *outcome) noteRefusedActions(exports []v1alpha1.Export, set *rules.Set) {
	for i, export := range exports {
		if export.Action == "" || set.OnlyReads(export.Action) {
			continue
		}
		o.Notef("spec.exports[%d]: the action %q may change something, since no rule lists it under readActions, so the object will stall.", i, export.Action)
		if o.Action == planreport.Unchanged {
			o.Action, o.Reason = planreport.Stall, ""
		}
	}
}

// hold takes the steps of a sync that come before the GET.
func (p *planner) hold(ctx context.Context, a adapter.Preview, obj *v1alpha1.ARMResource) (held diffreport.Held, err error) {
	name := client.ObjectKeyFromObject(obj)
	held = diffreport.Held{Name: name.String(), Owner: string(obj.UID), Key: p.keyOrAny(), NoLearning: len(obj.Status.Learned) == 0, Complete: p.owned(obj).Complete}
	if live := p.live[name]; live != nil && equality.Semantic.DeepEqual(&live.Spec, &obj.Spec) {
		held.Standing = p.owned(live).Standing()
	}
	if live := p.live[name]; live != nil && !live.Status.Correctable && !admitsEdit(&live.Spec, &obj.Spec) {
		return held, errors.New("the API server refuses a change of spec.type, spec.name or spec.parent once the resource may have been written: create another ARMResource")
	}
	if armresource.IsDeleting(obj) {
		return held, errors.New("the object is being deleted, and an apply does not stop that")
	}
	may, err := p.permissions(ctx, obj)
	if err != nil {
		return held, err
	}
	held.Watched, held.Adopt, held.Restraints, held.Undeclared = may.Policy == goal.Skip, may.Adopt, may.Restraints, may.Undeclared
	held.Claimed = orDetached(p.owned(obj), p.claimedFor(obj.Namespace))
	if rival, lost := p.rivals[name]; lost {
		return held, fmt.Errorf("%s already manages the resource: set %s: skip on this object to watch it", rival, annotation.Policy)
	}
	if err := cmp.Or(arm.CheckAPIVersion(obj.Spec.APIVersion), declare(ctx, a, obj, &held)); err != nil {
		return held, err
	}
	held.Period = cmp.Or(held.Period, p.cfg.SyncPeriod, drift.DefaultPeriod)
	if record := p.owned(obj).Record(); !record.MayMoveTo(held.ID.String()) {
		return held, fmt.Errorf("the object manages %s, and cannot move to %s", record.ID, held.ID)
	}
	return held, nil
}

func sameAddress(a, b *v1alpha1.ARMResourceSpec) bool {
	return a.Type == b.Type && a.Name == b.Name && reflect.DeepEqual(a.Parent, b.Parent)
}

// admitsEdit follows the CRD, which lets an object name another parent object. The operator then checks that the ID stays the same.
func admitsEdit(from, to *v1alpha1.ARMResourceSpec) bool {
	namesParent := func(spec *v1alpha1.ARMResourceSpec) bool { return spec.Parent != nil && spec.Parent.Name != "" }
	return sameAddress(from, to) || from.Type == to.Type && from.Name == to.Name && namesParent(from) && namesParent(to)
}

// earlierRequest returns the body that the live object declares, as a JSON tree, or nil. Its valuesFrom count as unchanged,
// since their old values are not kept. The places of its secrets join the comparison's: Azure may still show them there.
func earlierRequest(ctx context.Context, a adapter.Preview, live *v1alpha1.ARMResource, c *diffreport.Comparison) any {
	if live == nil {
		return nil
	}
	var body any = map[string]any{}
	if live.Spec.Body.Raw != nil {
		body, _ = jsonutil.Decode(live.Spec.Body.Raw) // The API server has parsed it.
	}
	after, _ := jsonutil.Decode(c.Desired)
	for i, place := range armresource.Places(&live.Spec) {
		secret, _ := a.FillsSecret(ctx, live, i) // A plan has all ARMResources at hand.
		if _, known := c.Secrets[string(place)]; secret && !known {
			c.Secrets[string(place)] = ""
		}
		value := armresource.Lookup(after, live.Spec.ValuesFrom[i].Path)
		if value == nil {
			value = "(from valuesFrom)"
		}
		if filled, err := armresource.Set(body, place, value); err == nil {
			body = filled
		}
	}
	return body
}
