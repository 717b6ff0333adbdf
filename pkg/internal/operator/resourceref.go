package operator

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/reconciler"
)

const idPath v1alpha1.Pointer = "/id"

// resourceValue resolves a resourceRef. The source's own syncs keep the value fresh, so at rest it costs no GET.
func (a *adapter) resourceValue(ctx context.Context, obj *v1alpha1.ARMResource, field string, ref *v1alpha1.ResourceRef) (any, error) {
	on := dependency{field: field, name: ref.Name, reason: reasonWaitingForValue}
	source, err := a.sibling(ctx, obj, ref.Name)
	if err != nil {
		return nil, err
	}
	if source == nil || source.Name == obj.Name || isDeleting(source) || source.Status.ID == "" {
		return nil, a.waitFor(ctx, obj, on, source)
	}

	m := a.memoryOf(source)
	m.sharedMu.Lock()
	value, known := m.shared[ref.Path]
	settled := m.settled
	m.sharedMu.Unlock()

	switch {
	case !settled && !isReady(source) && !isReady(obj):
		// A referrer that is Ready has used this source before, and goes on while the source is updated.
		return nil, a.waitFor(ctx, obj, on, source)
	case ref.Path == idPath:
		return source.Status.ID, nil
	case !known:
		if value, err = a.fetch(ctx, source, ref.Path); err != nil {
			return nil, fmt.Errorf("%s: reading ARMResource %q from Azure: %w", field, ref.Name, err)
		}
	}
	if value == nil {
		return nil, reconciler.Waiting(reasonWaitingForValue, fmt.Errorf("%s: Azure returns no value at %s for ARMResource %q", field, ref.Path, ref.Name))
	}
	return json.RawMessage(value), nil
}

// fetch reads the source once for all its referrers, for a path that none of its syncs has kept yet.
func (a *adapter) fetch(ctx context.Context, source *v1alpha1.ARMResource, path v1alpha1.Pointer) ([]byte, error) {
	id, err := arm.ParseID(source.Status.ID)
	if err != nil {
		return nil, err
	}
	live, err := a.azure.Get(ctx, id, source.Spec.APIVersion)
	if err != nil {
		return nil, err
	}
	wanted, err := a.wantedFrom(ctx, source)
	if err != nil {
		return nil, err
	}
	wanted[path] = nil
	values, err := pick(live.Body, wanted)
	if err != nil {
		return nil, err
	}

	m := a.memoryOf(source)
	m.sharedMu.Lock()
	defer m.sharedMu.Unlock()
	for path, value := range m.shared {
		values[path] = value // only a settled sync changes a value, since it also wakes the referrers
	}
	m.shared = values
	return values[path], nil
}

// share keeps the values of a settled source that others refer to, and wakes those whose value changed.
func (a *adapter) share(ctx context.Context, source *v1alpha1.ARMResource, live reconciler.Live) error {
	wanted, err := a.wantedFrom(ctx, source)
	if err != nil {
		return err
	}
	var values map[v1alpha1.Pointer][]byte
	if len(wanted) > 0 {
		body, err := live.Get(ctx)
		if err == nil {
			values, err = pick(body, wanted)
		}
		if err != nil {
			return fmt.Errorf("reading the values that other ARMResources refer to: %w", err)
		}
	}

	m := a.memoryOf(source)
	m.sharedMu.Lock()
	before := m.shared
	m.shared, m.settled = values, true
	m.sharedMu.Unlock()

	for path, referrers := range wanted {
		if old, known := before[path]; known && !bytes.Equal(old, values[path]) {
			for _, referrer := range referrers {
				a.wake(referrer)
			}
		}
	}
	return nil
}

// wantedFrom returns the paths in source that others refer to, each with its referrers.
func (a *adapter) wantedFrom(ctx context.Context, source *v1alpha1.ARMResource) (map[v1alpha1.Pointer][]client.ObjectKey, error) {
	referrers, err := a.indexed(ctx, source.Namespace, bySource, source.Name)
	wanted := map[v1alpha1.Pointer][]client.ObjectKey{}
	for i := range referrers {
		for _, from := range referrers[i].Spec.ValuesFrom {
			if ref := from.ResourceRef; ref != nil && string(ref.Name) == source.Name && ref.Path != idPath {
				wanted[ref.Path] = append(wanted[ref.Path], client.ObjectKeyFromObject(&referrers[i]))
			}
		}
	}
	return wanted, err
}

// pick returns the JSON at each wanted path, and nil where there is none.
func pick(body []byte, wanted map[v1alpha1.Pointer][]client.ObjectKey) (map[v1alpha1.Pointer][]byte, error) {
	document, err := decodeReply(body)
	if err != nil {
		return nil, err
	}
	values := map[v1alpha1.Pointer][]byte{}
	for path := range wanted {
		values[path] = nil
		if value := lookup(document, path); value != nil {
			if values[path], err = encode(value); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}
