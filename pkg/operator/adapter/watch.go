package adapter

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/export"
)

// Field indexes of ARMResources.
const (
	byParent     = "parent"
	bySource     = "source"
	byDependency = "dependency"
	byInput      = "input"
	byTarget     = "target"
	// bySharedID has the ID of a resource that a child can write into, and byParent has it too for such a child that names it.
	bySharedID = "sharedID"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

func addIndexes(ctx context.Context, indexer client.FieldIndexer) error {
	for _, index := range []string{byParent, bySource, byDependency, byInput, byTarget, bySharedID} {
		keys := func(obj client.Object) []string { return indexKeys(obj.(*v1alpha1.ARMResource))[index] }
		if err := indexer.IndexField(ctx, &v1alpha1.ARMResource{}, index, keys); err != nil {
			return fmt.Errorf("indexing ARMResources: %w", err)
		}
	}
	return export.IndexOwners(ctx, indexer)
}

// indexKeys returns, by index, the objects that obj depends on or writes.
func indexKeys(obj *v1alpha1.ARMResource) map[string][]string {
	spec := &obj.Spec
	credential, _ := credentialName(obj)
	keys := map[string][]string{byInput: {armresource.DataRef{Kind: armresource.Secret, Name: credential}.IndexKey()}}
	if spec.Parent != nil && spec.Parent.Name != "" {
		keys[byParent] = []string{string(spec.Parent.Name)}
	} else if spec.Parent != nil && armresource.WritesIntoParent(spec.Type) {
		keys[byParent] = []string{strings.ToLower(spec.Parent.ID)}
	}
	if obj.Status.ID != "" && armresource.IsWrittenByChild(spec.Type) {
		keys[bySharedID] = []string{strings.ToLower(obj.Status.ID)}
	}
	for _, on := range spec.DependsOn {
		keys[byDependency] = append(keys[byDependency], string(on.Name))
	}
	for from := range armresource.References(spec) {
		if ref, _, ok := from.Held(); ok {
			keys[byInput] = append(keys[byInput], ref.IndexKey())
		} else if from.ResourceRef != nil {
			keys[bySource] = append(keys[bySource], string(from.ResourceRef.Name))
		}
	}
	for _, export := range spec.Exports {
		keys[byTarget] = append(keys[byTarget], armresource.TargetOf(export).IndexKey())
	}
	return keys
}

// indexed returns the cache's own objects: read them only.
func (a *adapter) indexed(ctx context.Context, namespace, index, key string) ([]v1alpha1.ARMResource, error) {
	var list v1alpha1.ARMResourceList
	err := a.cache.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{index: key}, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// watch adds all that wakes an object besides its own changes. The initial lists wake nothing,
// since every object is synced after a start.
func (a *adapter) watch(b *builder.Builder) {
	var started atomic.Pointer[queue]
	a.wake = func(key types.NamespacedName) {
		if q := started.Load(); q != nil {
			(*q).Add(reconcile.Request{NamespacedName: key})
		}
	}
	b.WatchesRawSource(source.Func(func(_ context.Context, q queue) error {
		started.Store(&q)
		return nil
	}))
	b.Watches(&v1alpha1.ARMResource{}, a.onReady())
	b.Watches(&v1alpha1.ARMResource{}, a.onDrifted())
	b.Watches(&v1alpha1.ARMResource{}, a.onReleased())
	if a.others != nil {
		b.WatchesRawSource(a.onChangeElsewhere())
	}
	for _, kind := range armresource.DataKinds {
		b.WatchesMetadata(kind.Metadata(), a.onDataChange(kind))
	}
}

// onReady wakes those that wait for an object that turns Ready.
func (a *adapter) onReady() handler.Funcs {
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList && armresource.IsReady(e.Object.(*v1alpha1.ARMResource)) {
				a.enqueueWaiting(ctx, q, e.Object, nil)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if !armresource.IsReady(e.ObjectOld.(*v1alpha1.ARMResource)) && armresource.IsReady(e.ObjectNew.(*v1alpha1.ARMResource)) {
				a.enqueueWaiting(ctx, q, e.ObjectNew, nil)
				a.enqueue(ctx, q, "", byParent, strings.ToLower(e.ObjectNew.(*v1alpha1.ARMResource).Status.ID), nil)
			}
		},
	}
}

// onDrifted wakes the referrers of an object whose drift begins or ends.
func (a *adapter) onDrifted() handler.Funcs {
	return handler.Funcs{UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
		if armresource.IsDrifted(e.ObjectOld.(*v1alpha1.ARMResource)) != armresource.IsDrifted(e.ObjectNew.(*v1alpha1.ARMResource)) {
			a.enqueue(ctx, q, e.ObjectNew.GetNamespace(), bySource, e.ObjectNew.GetName(), nil)
		}
	}}
}

// onDataChange wakes the objects that read a Secret or ConfigMap, and those that export to it unless the change is theirs.
func (a *adapter) onDataChange(kind armresource.DataKind) handler.Funcs {
	return onChange(func(ctx context.Context, obj client.Object, deleted bool, q queue) {
		ref := armresource.DataRef{Kind: kind, Name: obj.GetName()}
		a.enqueue(ctx, q, obj.GetNamespace(), byInput, ref.IndexKey(), nil)
		a.enqueue(ctx, q, obj.GetNamespace(), byTarget, ref.IndexKey(), func(exporter *v1alpha1.ARMResource) bool {
			return !deleted && a.memoryOf(exporter).exports.AccountsFor(ref, obj.GetResourceVersion())
		})
	})
}

// onChange leaves out the initial list, and resyncs.
func onChange(changed func(ctx context.Context, obj client.Object, deleted bool, q queue)) handler.Funcs {
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList {
				changed(ctx, e.Object, false, q)
			}
		},
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if e.ObjectOld.GetResourceVersion() != e.ObjectNew.GetResourceVersion() {
				changed(ctx, e.ObjectNew, false, q)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { changed(ctx, e.Object, true, q) },
	}
}

// enqueueWaiting wakes the children, the referrers and the dependents of an object.
func (a *adapter) enqueueWaiting(ctx context.Context, q queue, obj client.Object, exceptChild func(*v1alpha1.ARMResource) bool) {
	a.enqueue(ctx, q, obj.GetNamespace(), byParent, obj.GetName(), exceptChild)
	a.enqueue(ctx, q, obj.GetNamespace(), bySource, obj.GetName(), nil)
	a.enqueue(ctx, q, obj.GetNamespace(), byDependency, obj.GetName(), armresource.IsBound)
}

func (a *adapter) enqueue(ctx context.Context, q queue, namespace, index, key string, except func(*v1alpha1.ARMResource) bool) {
	objects, err := a.indexed(ctx, namespace, index, key)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot find the objects to wake", "namespace", namespace, index, key)
	}
	for i := range objects {
		if obj := &objects[i]; except == nil || !except(obj) {
			q.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)})
		}
	}
}
