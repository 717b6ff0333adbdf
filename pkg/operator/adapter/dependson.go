package adapter

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

func (a *adapter) awaitDependencies(ctx context.Context, obj *v1alpha1.ARMResource) error {
	for i, on := range armresource.Awaited(obj) {
		other, err := a.sibling(ctx, obj, on.Name)
		if err != nil {
			return err
		}
		if other == nil || !armresource.IsReady(other) {
			return a.waitFor(ctx, obj, dependency{field: fmt.Sprintf("spec.dependsOn[%d]", i), name: on.Name, reason: reasonWaitingForDependency}, other)
		}
	}
	return nil
}

// awaitDependents holds a deletion back while objects that depend on this one are being deleted too. One that stays holds nothing back.
func (a *adapter) awaitDependents(ctx context.Context, obj *v1alpha1.ARMResource) error {
	if !armresource.IsDeleting(obj) {
		return nil
	}
	dependents, err := a.indexed(ctx, obj.Namespace, byDependency, obj.Name)
	if err != nil {
		return err
	}
	// Those that this object depends on wait for it, so in a cycle none waits.
	waiting := map[string]bool{obj.Name: true}
	if err := a.addLeavingDependencies(ctx, obj, waiting); err != nil {
		return err
	}
	var first []string
	for i := range dependents {
		if other := &dependents[i]; armresource.IsLeaving(other) && !waiting[other.Name] {
			first = append(first, other.Name)
		}
	}
	if len(first) == 0 {
		return nil
	}
	slices.Sort(first)
	return reconciler.Waiting(reasonWaitingForDependent, fmt.Errorf("these ARMResources have this one in spec.dependsOn, and are deleted first: %s", strings.Join(first, ", ")))
}

func (a *adapter) addLeavingDependencies(ctx context.Context, obj *v1alpha1.ARMResource, names map[string]bool) error {
	for _, on := range obj.Spec.DependsOn {
		other, err := a.sibling(ctx, obj, on.Name)
		if err == nil && other != nil && armresource.IsLeaving(other) && !names[other.Name] {
			names[other.Name] = true
			err = a.addLeavingDependencies(ctx, other, names)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// onReleased wakes the objects whose deletion may have waited for one that is now done.
func (a *adapter) onReleased() handler.Funcs {
	released := func(ctx context.Context, gone client.Object, q queue) {
		obj := gone.(*v1alpha1.ARMResource)
		for _, on := range obj.Spec.DependsOn {
			var other v1alpha1.ARMResource
			if a.cache.Get(ctx, armresource.SiblingKey(obj, on.Name), &other, client.UnsafeDisableDeepCopy) == nil && armresource.IsDeleting(&other) {
				q.Add(reconcile.Request{NamespacedName: armresource.SiblingKey(obj, on.Name)})
			}
		}
	}
	return handler.Funcs{
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if armresource.IsLeaving(e.ObjectOld.(*v1alpha1.ARMResource)) && !armresource.IsLeaving(e.ObjectNew.(*v1alpha1.ARMResource)) {
				released(ctx, e.ObjectNew, q)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { released(ctx, e.Object, q) },
	}
}
