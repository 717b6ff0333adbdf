package plan

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/operator/adapter"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/planreport"
)

// supplyValues does for the adapter what the syncs of an object's sources would do: it shares their values, and adds
// their exports to pending. It returns the paths in the body whose values cannot be known before those syncs.
func (p *planner) supplyValues(ctx context.Context, a adapter.Preview, obj *v1alpha1.ARMResource, pending map[dataKey]map[string][]byte) (unknown []string, err error) {
	unsure := map[armresource.Reference]bool{}
	for _, from := range armresource.ReferencesInUse(&obj.Spec, false) {
		source := p.resources[p.sourceOf(obj, from)]
		if source == nil || source.Status.ID == "" {
			continue
		}
		var known bool
		if ref, key, held := from.Held(); held {
			known, err = p.supplyExport(ctx, source, dataKey{Namespace: obj.Namespace, DataRef: ref}, key, pending)
		} else {
			known, err = p.supplyReference(ctx, a, source, from.ResourceRef.Path)
		}
		if err != nil {
			return nil, err
		}
		unsure[from] = !known
	}
	for i, place := range armresource.Places(&obj.Spec) {
		if slices.ContainsFunc(armresource.ReferencesBehind(&obj.Spec, i), func(r armresource.Reference) bool { return unsure[r] }) {
			unknown = append(unknown, string(place))
		}
	}
	return unknown, nil
}

func (p *planner) supplyExport(ctx context.Context, source *v1alpha1.ARMResource, target dataKey, key string, pending map[dataKey]map[string][]byte) (known bool, err error) {
	found, err := p.contentsOf(ctx, target)
	for _, export := range source.Spec.Exports {
		if armresource.TargetOf(export) != target.DataRef || string(export.Key) != key || !armresource.IsReady(source) {
			continue
		}
		pending[target] = armresource.Merged(pending[target], map[string][]byte{key: []byte(planreport.Pending)})
		return (found.data[key] != nil || found.forbidden) && !slices.Contains(found.drifted.Keys, key) && !p.outcomes[client.ObjectKeyFromObject(source)].mayWrite(), err
	}
	return true, err
}

// supplyReference shares today's value, unless the source's PUT is meant to change it.
func (p *planner) supplyReference(ctx context.Context, a adapter.Preview, source *v1alpha1.ARMResource, path v1alpha1.Pointer) (known bool, err error) {
	if path == armresource.IDPath {
		return true, nil
	}
	body, err := p.bodyOf(ctx, source)
	if err != nil {
		return false, err
	}
	if body != nil && !p.endsDrift(client.ObjectKeyFromObject(source)) && a.MayBeDrift(source, path, body) {
		return true, nil // With nothing shared, the adapter says why the object waits.
	}
	observed, err := armresource.DecodeReply(body)
	if err != nil {
		return false, err
	}
	value, known := armresource.Lookup(observed, path), true
	if o := p.outcomes[client.ObjectKeyFromObject(source)]; o.mayWrite() {
		desired, _ := jsonutil.Decode(o.desired) // The decision has parsed it.
		wanted := armresource.Lookup(desired, path)
		if known = value != nil && reflect.DeepEqual(wanted, value) && len(o.Unknown) == 0; value == nil || wanted != nil && !reflect.DeepEqual(wanted, value) {
			return false, a.ShareStandIn(source, path)
		}
	}
	return known, a.Share(source, path, body)
}

// bodyOf returns what Azure has for a source, or nil. It costs a GET only if the plan has not read the source already.
func (p *planner) bodyOf(ctx context.Context, source *v1alpha1.ARMResource) ([]byte, error) {
	name := client.ObjectKeyFromObject(source)
	if o := p.outcomes[name]; o != nil && o.desired != nil {
		return o.observed, nil
	}
	return p.sources.get(name, func() ([]byte, error) {
		id, err := arm.ParseID(source.Status.ID)
		if err != nil {
			return nil, err
		}
		var reading observe.Reading
		err = p.reader().Paced(ctx, id, func() error {
			reading = observe.Get(ctx, p.azure, id, source.Spec.APIVersion, p.catalog.For(id.Type(), source.Spec.APIVersion))
			return reading.Err
		})
		switch reading.Outcome {
		case drift.Found:
			return reading.Body, nil
		case drift.Missing, drift.NoGet:
			return nil, nil
		}
		return nil, errors.Join(fmt.Errorf("cannot read %s from Azure", id), err)
	})
}
