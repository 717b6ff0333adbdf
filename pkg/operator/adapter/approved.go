package adapter

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

const endTheDrift = "This object goes on once that drift is repaired, undone in Azure, or declared in the source's spec"

// Why a read that the source's own sync has not judged gives no value. Each follows the name of the source.
var (
	errUnjudged   = errors.New("has changed in Azure, and its next sync has to tell whether that is drift")
	errBeingPut   = errors.New("is being written")
	errPutUnended = errors.New("has not completed its last write")
)

// recordOf takes a record that is unreadable or forged for none.
func (a *adapter) recordOf(obj *v1alpha1.ARMResource) drift.Record {
	record, _ := state.Read(a.key, string(obj.UID), obj.Annotations)
	return record
}

// checkAtRest fails from a PUT until its baseline. The condition Drifted goes when a repair is sent, and Azure shows the drift until it is done.
func checkAtRest(record drift.Record) error {
	switch {
	case !record.Void() || record.LastPut == nil || record.Snapshot != "": // An edit that Azure refuses leaves the snapshot.
		return nil
	case record.Write != nil && record.Retry == nil:
		return errBeingPut
	}
	return errPutUnended
}

// approvedIn returns the values at the wanted paths of a body that the source's own sync has not seen, less those that may be drift.
func (a *adapter) approvedIn(source *v1alpha1.ARMResource, body []byte, wanted referrersByPath) (map[v1alpha1.Pointer]sharedValue, error) {
	values, err := a.pick(source, body, wanted)
	if err != nil {
		return nil, err
	}
	record := a.recordOf(source)
	if dryRun := source.Status.DryRun; dryRun != nil && dryRun.Reason == string(drift.ReasonRequestChanged) {
		record = drift.Record{} // Under skip, nothing replaces the baseline of an earlier spec.
	}
	baseline, _ := a.key.OpenSnapshot(record.Snapshot) // A large resource has none.
	if changed, err := a.hasChanged(source, record, baseline, body); err != nil || !changed {
		return values, err
	}
	if baseline == nil {
		clear(values)
		return values, nil
	}
	recorded, err := a.pick(source, baseline, wanted)
	maps.DeleteFunc(values, func(path v1alpha1.Pointer, value sharedValue) bool {
		return !bytes.Equal(value.json, recorded[path].json)
	})
	return values, err
}

// hasChanged reports whether the source's sync may find drift in a body. It goes by the snapshot, or else the hash, or else the declared values.
func (a *adapter) hasChanged(source *v1alpha1.ARMResource, record drift.Record, baseline, body []byte) (bool, error) {
	id, err := arm.ParseID(source.Status.ID)
	if err != nil {
		return false, err
	}
	request, err := likelyRequest(&source.Spec, body)
	if err != nil {
		return false, err
	}
	g, err := goal.New(a.key, cmp.Or(a.catalog, rules.Builtin()), goal.Object{
		ID: id, APIVersion: source.Spec.APIVersion, Body: request, Rules: a.Rules(source), Annotations: source.Annotations,
	})
	if err != nil {
		return false, err
	}
	mask, err := fingerprint.NewMask(g.Rules, request)
	if err != nil {
		return false, err
	}
	normalized, err := mask.Normalize(body)
	if err != nil || a.key.Hash(normalized) == record.Hash {
		return false, err
	}
	// These move without being drift, and the baseline does not follow them.
	restless := source.Status.Learned
	if record.LastKept != nil && source.Status.Undeclared == string(drift.Keep) {
		restless = slices.Concat(restless, slices.DeleteFunc(slices.Clone(record.LastKept.Paths), mask.Declares))
	}
	switch {
	case baseline != nil:
		changes, err := mask.Diff(baseline, body)
		return slices.ContainsFunc(changes, func(change fingerprint.Change) bool { return !isAmong(change.Path, restless) }), err
	case record.Hash != "" && len(restless) == 0:
		return true, nil
	}
	seen, err := drift.Preview(g.Input(drift.Record{}, drift.Observation{Outcome: drift.Found, Body: body}, time.Now()))
	return slices.ContainsFunc(seen.Paths, func(path string) bool { return !isAmong(path, source.Status.KnownDifferences) }), err
}

func isAmong(path string, paths []string) bool {
	return slices.ContainsFunc(paths, func(other string) bool { return drift.SameField(path, other) })
}

// likelyRequest fills the places of valuesFrom with what Azure shows there. A comparison then counts them as declared,
// and no Secret or further source has to be read for it.
func likelyRequest(spec *v1alpha1.ARMResourceSpec, live []byte) ([]byte, error) {
	shown, err := armresource.DecodeReply(live)
	if err != nil {
		return nil, err
	}
	declared, err := armresource.DecodeReply(spec.Body.Raw)
	if err != nil {
		return nil, fmt.Errorf("spec.body: %w", err)
	}
	if declared == nil {
		declared = map[string]any{}
	}
	for i, place := range armresource.Places(spec) {
		if value := armresource.Lookup(shown, spec.ValuesFrom[i].Path); value != nil {
			if filled, err := armresource.Set(declared, place, value); err == nil {
				declared = filled
			}
		}
	}
	return jsonutil.Encode(declared)
}

// awaitExporter fails for a key that an export has changed while its ARMResource was drifted.
func awaitExporter(obj *v1alpha1.ARMResource, field string, ref armresource.DataRef, key string, drifted armresource.DriftedKeys) error {
	if !slices.Contains(drifted.Keys, key) || armresource.IsDeleting(obj) {
		return nil
	}
	return reconciler.Waiting(reasonWaitingForValue,
		fmt.Errorf("%s: ARMResource %q has drifted, and has changed key %q of %s since. %s", field, drifted.Exporter, key, ref, endTheDrift))
}
