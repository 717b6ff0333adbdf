// Package export writes the values that an ARMResource exports to its Secrets and ConfigMaps, and deletes those that it has dropped.
package export

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

// target is a Secret or ConfigMap with all that it should hold.
type target struct {
	armresource.DataRef
	data map[string][]byte
	v1alpha1.ExportMetadata
	suspect []string // the keys whose values may show unapproved drift
	digest  [sha256.Size]byte
	mark    string        // the value of markAnnotation
	current client.Object // nil if it is as we left it; without a resourceVersion if it does not exist
}

// Writer writes the exports of one object.
type Writer struct {
	// Cache has the metadata of Secrets and ConfigMaps, with the index of IndexOwners. API has no cache.
	Cache client.Reader
	API   client.Client
	// Wake asks for another sync.
	Wake func(types.NamespacedName)
	Log  *Log
}

// Write takes one value for each of spec.exports. It writes nothing unless every target is the object's own.
func (w Writer) Write(ctx context.Context, obj *v1alpha1.ARMResource, live reconciler.Live, values [][]byte) error {
	targets := collect(obj.Spec.Exports, values, live.Drifted)
	for _, t := range targets {
		t.mark = markFor(obj, live.ID, t.DataRef)
		if err := w.inspect(ctx, obj, t); err != nil {
			return err
		}
	}
	for _, t := range targets {
		if err := w.write(ctx, obj, t); err != nil {
			return fmt.Errorf("spec.exports: writing %s: %w", t.DataRef, err)
		}
	}
	return w.prune(ctx, obj, live.ID, targets)
}

// collect groups the values by target, in the order of the spec.
func collect(exports []v1alpha1.Export, values [][]byte, drifted bool) (targets []*target) {
	for i, export := range exports {
		at := slices.IndexFunc(targets, func(t *target) bool { return t.DataRef == armresource.TargetOf(export) })
		if at < 0 {
			at, targets = len(targets), append(targets, &target{DataRef: armresource.TargetOf(export), data: map[string][]byte{}})
		}
		targets[at].data[string(export.Key)] = values[i]
		targets[at].addMetadata(export.Metadata)
		if drifted && (export.Path != armresource.IDPath || export.Action != "") {
			targets[at].suspect = append(targets[at].suspect, string(export.Key))
		}
	}
	for _, t := range targets {
		sorted, _ := json.Marshal([]any{t.data, t.ExportMetadata, t.suspect}) // Maps of bytes and strings always encode.
		t.digest = sha256.Sum256(sorted)
	}
	return targets
}

// inspect reads t from the API server unless both it and its data are as we left them.
func (w Writer) inspect(ctx context.Context, obj *v1alpha1.ARMResource, t *target) error {
	version, err := t.CachedVersion(ctx, w.Cache, obj.Namespace)
	if err != nil || w.Log.lastLeft(t.DataRef) == (exported{version, t.digest}) {
		return err
	}
	t.current = t.Object(obj.Namespace)
	switch err := w.API.Get(ctx, client.ObjectKeyFromObject(t.current), t.current); {
	case apierrors.IsNotFound(err):
		return nil
	case err != nil:
		return fmt.Errorf("spec.exports: reading %s: %w", t.DataRef, err)
	}
	return w.checkOwner(ctx, obj, t)
}

func (w Writer) write(ctx context.Context, obj *v1alpha1.ARMResource, t *target) error {
	if t.current == nil {
		return nil
	}
	w.Log.beginWrite(t.DataRef)
	var left exported
	err := w.store(ctx, obj, t)
	if err == nil {
		left = exported{t.current.GetResourceVersion(), t.digest}
	}
	if disturbed := w.Log.endWrite(t.DataRef, left); disturbed {
		w.Wake(client.ObjectKeyFromObject(obj))
	}
	return err
}

func (w Writer) store(ctx context.Context, obj *v1alpha1.ARMResource, t *target) error {
	unchanged := !t.own(obj) && t.isUpToDate()
	remarked := t.markDriftedKeys(obj)
	armresource.SetData(t.current, t.data)
	relabelled := t.setMetadata()
	switch {
	case t.current.GetResourceVersion() == "":
		return w.API.Create(ctx, t.current)
	case unchanged && !relabelled && !remarked:
		return nil
	}
	return w.API.Update(ctx, t.current) // fails if the owner changed since we read it
}

// prune deletes what obj has exported to, and no longer does.
func (w Writer) prune(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID, targets []*target) error {
	kept := map[armresource.DataRef]bool{}
	for _, t := range targets {
		kept[t.DataRef] = true
	}
	for _, kind := range armresource.DataKinds {
		owned := kind.MetadataList()
		if err := w.Cache.List(ctx, owned, client.InNamespace(obj.Namespace), client.MatchingFields{byOwner: string(obj.UID)}); err != nil {
			return err
		}
		for _, item := range owned.Items {
			ref := armresource.DataRef{Kind: kind, Name: item.Name}
			if kept[ref] || item.DeletionTimestamp != nil {
				continue
			}
			// A user's copy is noted with no digest, so that it is read only once.
			if copied := (exported{resourceVersion: item.ResourceVersion}); w.Log.lastLeft(ref) == copied {
				kept[ref] = true
			} else if deleted, err := w.deleteIfMarked(ctx, obj.Namespace, ref, markFor(obj, id, ref)); err != nil {
				return fmt.Errorf("spec.exports: deleting %s, which is no longer listed: %w", ref, err)
			} else if kept[ref] = !deleted; !deleted {
				w.Log.leave(ref, copied)
			}
		}
	}
	w.Log.forget(func(ref armresource.DataRef) bool { return !kept[ref] })
	return nil
}

// deleteIfMarked spares a copy of a target, which has the owner reference too, but the mark of another name.
func (w Writer) deleteIfMarked(ctx context.Context, namespace string, ref armresource.DataRef, mark string) (gone bool, err error) {
	current := ref.Object(namespace)
	if err = w.API.Get(ctx, client.ObjectKeyFromObject(current), current); err == nil {
		if current.GetAnnotations()[markAnnotation] != mark {
			return false, nil
		}
		err = w.API.Delete(ctx, current, client.Preconditions{UID: new(current.GetUID()), ResourceVersion: new(current.GetResourceVersion())})
	}
	return true, client.IgnoreNotFound(err)
}
