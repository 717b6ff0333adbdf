package plan

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/planreport"
	"github.com/putless/putless/pkg/state"
)

// sight is what a plan can tell of the values that an object takes from Secrets and ConfigMaps.
type sight struct {
	// unread are the places whose values it does not have, and lacking says that a stand-in fills one of them.
	unread  []string
	lacking bool
	// edited says that the apply changes one of the values, and mayEdit that it may.
	edited, mayEdit bool
}

// look adds to pending a stand-in for each value that cannot be read. It tells of a change only for a plan that has no key.
func (p *planner) look(ctx context.Context, obj *v1alpha1.ARMResource, pending map[dataKey]map[string][]byte) (s sight, err error) {
	unread := map[armresource.Reference]bool{}
	for _, from := range armresource.ReferencesInUse(&obj.Spec, false) {
		ref, key, held := from.Held()
		if !held {
			continue
		}
		name := dataKey{Namespace: obj.Namespace, DataRef: ref}
		found, err := p.contentsOf(ctx, name)
		if err != nil {
			return s, err
		}
		declared := cmp.Or(p.files.Data[name], &noData)
		_, inFiles := declared.Values[key]
		encrypted := slices.Contains(declared.Encrypted, key)
		if unread[from] = encrypted || found.forbidden && !inFiles; unread[from] && found.data[key] == nil {
			pending[name] = armresource.Merged(pending[name], map[string][]byte{key: []byte(planreport.Pending)})
			s.lacking = s.lacking || found.forbidden
		}
		s.edited = s.edited || slices.Contains(found.edited, key)
		s.mayEdit = s.mayEdit || encrypted || inFiles && found.forbidden && p.key == nil
	}
	for i, place := range armresource.Places(&obj.Spec) {
		if slices.ContainsFunc(armresource.ReferencesBehind(&obj.Spec, i), func(r armresource.Reference) bool { return unread[r] }) {
			s.unread = append(s.unread, string(place))
		}
	}
	return s, nil
}

// whyBlind says why the record of an object is of no use, or "" if it is, or if there is none.
func (p *planner) whyBlind(obj *v1alpha1.ARMResource, s sight) string {
	switch {
	case obj.Annotations[state.RecordAnnotation] == "":
		return ""
	case p.key == nil:
		return p.noKey
	case s.lacking:
		return "You may not read a Secret or a ConfigMap that the request takes a value from"
	}
	return ""
}

// decideBlindly stands in for the operator's decision where the record is of no use. The object as it is in the cluster tells
// what the last request was, and its status what the operator has found. Azure tells whether it has the declared values.
func (o *outcome) decideBlindly(c *diffreport.Comparison, held diffreport.Held, obj, earlier *v1alpha1.ARMResource, s sight) {
	record := state.Unverified(obj.Annotations) // A forgery would mislead only this plan.
	c.Excused = slices.Clone(s.unread)
	for _, known := range record.Known {
		c.Excused = append(c.Excused, known.Path)
	}
	ownedAs, _ := owned.Stored(obj.Status.Conditions)
	if c.Reason == drift.ReasonDrift {
		if c.Paths = slices.DeleteFunc(c.Paths, func(path string) bool { return isWithin(path, c.Excused) }); len(c.Paths) == 0 {
			c.Action, c.Reason = drift.Skip, drift.ReasonUnchanged
		}
	}
	purpose := gate.Repair
	pending, pendingPurpose := pendingPut(earlier)
	switch force := obj.Annotations[annotation.ForcePut]; {
	case c.Action == drift.Wait:
		return
	case c.Reason == drift.ReasonNotFound && !ownedAs.HasOwned():
		purpose = gate.Creation
	case c.Observed != nil && ownedAs.Reason == ownership.AlreadyExists && !held.Adopt:
		c.Action, c.Reason = drift.Wait, drift.ReasonAlreadyExists
		return
	case s.edited || editsRequest(&earlier.Spec, &obj.Spec):
		c.Action, purpose = drift.Put, gate.Edit
		if c.Reason != drift.ReasonNotFound {
			c.Reason = drift.ReasonRequestChanged
		}
	case force != "" && force != earlier.Annotations[annotation.ForcePut]:
		c.Action, c.Reason, purpose = drift.Put, drift.ReasonForced, gate.Forced
	case c.Reason == drift.ReasonAlwaysPut:
		c.Action, c.Reason = drift.Skip, drift.ReasonNotDue
	case c.Action == drift.Skip && pending != "":
		c.Action, c.Reason, purpose = drift.Put, pending, pendingPurpose
	}
	if c.Action == drift.Skip {
		sameSources := reflect.DeepEqual(earlier.Spec.ValuesFrom, obj.Spec.ValuesFrom) && reflect.DeepEqual(earlier.Spec.Inputs, obj.Spec.Inputs)
		o.mayChange = o.mayChange || !sameSources || !armresource.IsReady(earlier) || held.Undeclared == drift.Reset && earlier.Status.Undeclared == string(drift.Keep)
		return
	}
	restraints := held.Restraints
	restraints.Watches = false // Entry.Conclude deals with that.
	if refusal := gate.Ask(restraints, gate.Write{Purpose: purpose, Adopted: ownedAs.Owns() && c.Observed != nil}); refusal != "" {
		c.Action, c.Reason, c.Withheld = drift.Wait, drift.Reason(refusal), c.Reason
		c.Notes = append(c.Notes, fmt.Sprintf("A PUT is needed but will not be sent (%s).", diffreport.Explain(c.Withheld)))
	}
	c.Drifted = purpose == gate.Repair && (c.Withheld != "" || held.Watched)
}

// pendingPut returns the reason of a PUT that the operator holds back, as far as the status tells, or "".
func pendingPut(obj *v1alpha1.ARMResource) (drift.Reason, gate.Purpose) {
	switch ready := meta.FindStatusCondition(obj.Status.Conditions, "Ready"); {
	case ready == nil:
	case ready.Status != metav1.ConditionTrue && ready.Reason == string(drift.ReasonPaused):
		return drift.ReasonRequestChanged, gate.Edit
	case ready.Status != metav1.ConditionTrue && ready.Reason == string(drift.ReasonReported):
		return drift.ReasonNoRecord, gate.Unknown
	case armresource.IsDrifted(obj):
		return drift.ReasonDrift, gate.Repair
	}
	return "", ""
}

func isWithin(path string, places []string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return jsontext.Pointer(place).Contains(jsontext.Pointer(path)) })
}

// editsRequest reports whether the request is sure to differ.
func editsRequest(from, to *v1alpha1.ARMResourceSpec) bool {
	before, _ := jsonutil.Decode(from.Body.Raw) // An absent body is nil.
	after, _ := jsonutil.Decode(to.Body.Raw)
	places := func(spec *v1alpha1.ARMResourceSpec) []v1alpha1.Pointer {
		return slices.Sorted(slices.Values(armresource.Places(spec)))
	}
	return from.APIVersion != to.APIVersion || !reflect.DeepEqual(before, after) || !slices.Equal(places(from), places(to))
}

// warnOfBlindness sums up what the entries say, since those of unchanged objects are not shown.
func (p *planner) warnOfBlindness() {
	blind, why := 0, ""
	for _, o := range p.outcomes {
		if o.Partial {
			blind, why = blind+1, max(why, o.whyBlind)
		}
	}
	if blind > 0 {
		p.warnf("%s. So for %d of the objects, only the declared values that could be read were compared with Azure. "+
			"The plan cannot tell whether an undeclared or a hidden value has changed there", why, blind)
	}
}
