package operator

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/reconciler"
)

// target is a Secret or ConfigMap with all that it should hold.
type target struct {
	dataRef
	data map[string][]byte
	v1alpha1.ExportMetadata
	digest  [sha256.Size]byte
	mark    string        // the value of exportMark
	current client.Object // nil if it is as we left it; without a resourceVersion if it does not exist
}

// Export writes nothing until every value is there and every target is ours.
func (a *adapter) Export(ctx context.Context, obj *v1alpha1.ARMResource, live reconciler.Live) error {
	if err := a.share(ctx, obj, live); err != nil {
		return err
	}
	targets, err := a.collect(ctx, obj, live)
	if err != nil {
		return err
	}
	for _, t := range targets {
		t.mark = markFor(obj, live.ID, t.dataRef)
		if err := a.inspect(ctx, obj, t); err != nil {
			return err
		}
	}
	for _, t := range targets {
		if err := a.write(ctx, obj, t); err != nil {
			return fmt.Errorf("spec.exports: writing %s: %w", t.dataRef, err)
		}
	}
	return a.prune(ctx, obj, targets)
}

// collect reads the value of each export, and groups them by target in the order of the spec.
func (a *adapter) collect(ctx context.Context, obj *v1alpha1.ARMResource, live reconciler.Live) ([]*target, error) {
	var targets []*target
	replies := replies{live: live, byAction: map[string]any{}}
	for i, export := range obj.Spec.Exports {
		value, err := a.exportValue(ctx, obj, i, &replies)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(targets, func(t *target) bool { return t.dataRef == targetOf(export) })
		if at < 0 {
			at, targets = len(targets), append(targets, &target{dataRef: targetOf(export), data: map[string][]byte{}})
		}
		targets[at].data[string(export.Key)] = value
		targets[at].addMetadata(export.Metadata)
	}
	for _, t := range targets {
		sorted, err := json.Marshal(t.data)
		if err != nil {
			return nil, err
		}
		t.digest = sha256.Sum256(append(sorted, t.metadataText()...))
	}
	return targets, nil
}

// inspect reads t from the API server unless both it and its data are as we left them.
func (a *adapter) inspect(ctx context.Context, obj *v1alpha1.ARMResource, t *target) error {
	version, err := a.cachedVersion(ctx, obj.Namespace, t.dataRef)
	if err != nil || a.memoryOf(obj).exports.lastLeft(t.dataRef) == (exported{version, t.digest}) {
		return err
	}
	t.current = t.object(obj.Namespace)
	switch err := a.api.Get(ctx, client.ObjectKeyFromObject(t.current), t.current); {
	case apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return fmt.Errorf("spec.exports: reading %s: %w", t.dataRef, err)
	}
	return a.checkOwner(ctx, obj, t)
}

func (a *adapter) write(ctx context.Context, obj *v1alpha1.ARMResource, t *target) error {
	if t.current == nil {
		return nil
	}
	exports := &a.memoryOf(obj).exports
	exports.beginWrite(t.dataRef)
	var left exported
	err := a.store(ctx, obj, t)
	if err == nil {
		left = exported{t.current.GetResourceVersion(), t.digest}
	}
	if disturbed := exports.endWrite(left); disturbed {
		a.wake(client.ObjectKeyFromObject(obj))
	}
	return err
}

func (a *adapter) store(ctx context.Context, obj *v1alpha1.ARMResource, t *target) error {
	unchanged := !t.own(obj) && t.isUpToDate()
	setData(t.current, t.data)
	if relabelled := t.setMetadata(); relabelled {
		unchanged = false
	}
	switch {
	case t.current.GetResourceVersion() == "":
		return a.api.Create(ctx, t.current)
	case unchanged:
		return nil
	}
	return a.api.Update(ctx, t.current) // fails if the owner changed since we read it
}

// prune deletes what obj owns and no longer exports to.
func (a *adapter) prune(ctx context.Context, obj *v1alpha1.ARMResource, targets []*target) error {
	dropped := func(ref dataRef) bool {
		return !slices.ContainsFunc(targets, func(t *target) bool { return t.dataRef == ref })
	}
	for _, kind := range dataKinds {
		owned := kind.metadataList()
		if err := a.cache.List(ctx, owned, client.InNamespace(obj.Namespace), client.MatchingFields{byOwner: string(obj.UID)}); err != nil {
			return err
		}
		for _, item := range owned.Items {
			ref := dataRef{kind, item.Name}
			if !dropped(ref) || item.DeletionTimestamp != nil {
				continue
			}
			unchanged := client.Preconditions{UID: &item.UID, ResourceVersion: &item.ResourceVersion}
			if err := a.api.Delete(ctx, ref.object(obj.Namespace), unchanged); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("spec.exports: deleting %s, which is no longer listed: %w", ref, err)
			}
		}
	}
	a.memoryOf(obj).exports.forget(dropped)
	return nil
}
