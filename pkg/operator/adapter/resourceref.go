package adapter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

// recheckWrite is how often a referrer that is Ready looks whether the write of its source has ended.
const recheckWrite = 5 * time.Second

// resourceValue resolves a resourceRef to an ID or a sharedValue. The source's own syncs keep the value fresh, so at rest it costs no GET,
// unless those syncs are another shard's.
func (a *adapter) resourceValue(ctx context.Context, obj *v1alpha1.ARMResource, field string, ref *v1alpha1.ResourceRef, reads sourceReads) (any, error) {
	on := dependency{field: field, name: ref.Name, reason: reasonWaitingForValue}
	source, err := a.sibling(ctx, obj, ref.Name)
	if err != nil {
		return nil, err
	}
	if source == nil || source.Name == obj.Name || armresource.IsDeleting(source) || source.Status.ID == "" {
		return nil, a.waitFor(ctx, obj, on, source)
	}

	m := a.sharedBy(source)
	m.sharedMu.Lock()
	value, known := m.shared[ref.Path]
	settled := m.settled
	m.sharedMu.Unlock()

	switch {
	case ref.Path != armresource.IDPath && armresource.IsDrifted(source) && !armresource.IsDeleting(obj):
		return nil, reconciler.Waiting(reasonWaitingForValue,
			fmt.Errorf("%s: ARMResource %q has drifted, so its values are not passed on. %s", field, ref.Name, endTheDrift))
	case !settled && !armresource.IsReady(source) && !armresource.IsReady(obj):
		// A referrer that is Ready has used this source before, and goes on while the source is updated.
		return nil, a.waitFor(ctx, obj, on, source)
	case ref.Path == armresource.IDPath:
		return source.Status.ID, nil
	case !known:
		switch value, err = a.fetch(ctx, obj, source, ref.Path, reads); {
		case errors.Is(err, errBeingPut) && armresource.IsReady(obj) && a.wake != nil:
			return nil, reconciler.Paced(recheckWrite) // This keeps its status as it is.
		case errors.Is(err, errBeingPut), errors.Is(err, errPutUnended), errors.Is(err, errUnjudged):
			return nil, reconciler.Waiting(reasonWaitingForValue, fmt.Errorf("%s: ARMResource %q %w", field, ref.Name, err))
		case err != nil:
			return nil, fmt.Errorf("%s: reading ARMResource %q from Azure: %w", field, ref.Name, err)
		}
	}
	if value.json == nil {
		return nil, reconciler.Waiting(reasonWaitingForValue, fmt.Errorf("%s: Azure returns no value at %s for ARMResource %q", field, ref.Path, ref.Name))
	}
	return value, nil
}

func (a *adapter) hasSettled(source *v1alpha1.ARMResource) bool {
	m := a.sharedBy(source)
	m.sharedMu.Lock()
	defer m.sharedMu.Unlock()
	return m.settled
}

// sharedBy returns a blank memory for a source in another shard, whose values nothing here would keep fresh.
func (a *adapter) sharedBy(source *v1alpha1.ARMResource) *memory {
	if !a.isOurs(source) {
		return &memory{}
	}
	return a.memoryOf(source)
}

// sourceReads holds the values that one sync has read from Azure, by the names of their ARMResources. Whole replies could be hundreds of large ones.
type sourceReads map[string]map[v1alpha1.Pointer]sharedValue

// readSource reads with the source's credential and within its scopes, whatever the referrer's are.
func (a *adapter) readSource(ctx context.Context, source *v1alpha1.ARMResource, reads sourceReads) ([]byte, error) {
	id, err := arm.ParseID(source.Status.ID)
	if err != nil {
		return nil, err
	}
	azure, _, err := a.clientFor(ctx, source, id)
	if _, passing := errors.AsType[*arm.Error](err); passing {
		return nil, err
	} else if err != nil {
		return nil, reconciler.Waiting(reasonWaitingForValue, err)
	}
	// Only the first read waits for quota. If a later one could, the sync might never get through them all.
	urgency := arm.Urgent
	if len(reads) > 0 {
		urgency = arm.Immediate
	}
	if wait := azure.Admit(id, arm.Reads, urgency); wait > 0 {
		return nil, reconciler.Paced(wait)
	}
	live, err := azure.Get(ctx, id, source.Spec.APIVersion)
	return live.Body, err
}

// fetch reads the source once for all its referrers, for a path that none of its syncs has kept yet.
func (a *adapter) fetch(ctx context.Context, obj, source *v1alpha1.ARMResource, path v1alpha1.Pointer, reads sourceReads) (sharedValue, error) {
	if value, ok := reads[source.Name][path]; ok {
		return value, nil
	}
	if err := checkAtRest(a.recordOf(source)); err != nil {
		return sharedValue{}, err
	}
	body, err := a.readSource(ctx, source, reads)
	if err != nil {
		return sharedValue{}, engine.Hide(err, "it may quote that object's secrets")
	}
	wanted, err := a.wantedFrom(ctx, source)
	if err != nil {
		return sharedValue{}, err
	}
	for r := range armresource.References(&obj.Spec) { // The index may not have the object yet.
		if ref := r.ResourceRef; ref != nil && string(ref.Name) == source.Name {
			wanted[ref.Path] = nil
		}
	}
	values, err := a.approvedIn(source, body, wanted)
	if err != nil {
		return sharedValue{}, err
	}
	reads[source.Name] = values

	m := a.sharedBy(source)
	m.sharedMu.Lock()
	defer m.sharedMu.Unlock()
	maps.Copy(values, m.shared) // only a settled sync changes a value, since it also wakes the referrers
	m.shared = values
	if value, approved := values[path]; approved {
		return value, nil
	}
	if a.isOurs(source) && a.wake != nil {
		m.awaited = true
		a.wake(client.ObjectKeyFromObject(source))
	}
	return sharedValue{}, errUnjudged
}

// share keeps the values of a settled source that others refer to, and wakes those whose value changed or who wait for it.
// It keeps none from a read that shows drift: the condition Drifted, which stops the referrers, is written only afterwards.
func (a *adapter) share(ctx context.Context, source *v1alpha1.ARMResource, live reconciler.Live) error {
	m := a.memoryOf(source)
	if live.Drifted {
		m.sharedMu.Lock()
		defer m.sharedMu.Unlock()
		m.settled, m.awaited = true, false
		return nil
	}
	wanted, err := a.wantedFrom(ctx, source)
	if err != nil {
		return err
	}
	var values map[v1alpha1.Pointer]sharedValue
	if len(wanted) > 0 {
		body, err := live.Get(ctx)
		if err == nil {
			values, err = a.pick(source, body, wanted)
		}
		if err != nil {
			return fmt.Errorf("reading the values that other ARMResources refer to: %w", err)
		}
	}

	m.sharedMu.Lock()
	before, awaited := m.shared, m.awaited
	m.shared, m.settled, m.awaited = values, true, false
	m.sharedMu.Unlock()

	for path, referrers := range wanted {
		if old, known := before[path]; known && !bytes.Equal(old.json, values[path].json) || !known && awaited {
			for _, referrer := range referrers {
				a.wake(referrer)
			}
		}
	}
	return nil
}

// referrersByPath has the paths in a source that others refer to.
type referrersByPath map[v1alpha1.Pointer][]client.ObjectKey

func (a *adapter) wantedFrom(ctx context.Context, source *v1alpha1.ARMResource) (referrersByPath, error) {
	referrers, err := a.indexed(ctx, source.Namespace, bySource, source.Name)
	wanted := referrersByPath{}
	for i := range referrers {
		for r := range armresource.References(&referrers[i].Spec) {
			if ref := r.ResourceRef; ref != nil && string(ref.Name) == source.Name && ref.Path != armresource.IDPath {
				wanted[ref.Path] = append(wanted[ref.Path], client.ObjectKeyFromObject(&referrers[i]))
			}
		}
	}
	return wanted, err
}
