package adapter

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/reconciler"
)

// dependency is one field's reference to another ARMResource.
type dependency struct {
	field  string
	name   v1alpha1.ObjectName
	reason string // of the condition while it is waited for
}

// sibling returns an ARMResource in the namespace of obj, in any shard, or nil. The result is shared: read it only.
func (a *adapter) sibling(ctx context.Context, obj *v1alpha1.ARMResource, name v1alpha1.ObjectName) (*v1alpha1.ARMResource, error) {
	found := &v1alpha1.ARMResource{}
	key := armresource.SiblingKey(obj, name)
	if err := a.cache.Get(ctx, key, found, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		return a.others.get(ctx, a.api, key)
	} else if err != nil {
		return nil, err
	}
	return found, nil
}

// waitFor returns the error that says why obj cannot use other, which is nil if it does not exist.
func (a *adapter) waitFor(ctx context.Context, obj *v1alpha1.ARMResource, on dependency, other *v1alpha1.ARMResource) error {
	switch {
	case other == nil:
		return reconciler.Waiting(on.reason, fmt.Errorf("%s: ARMResource %q does not exist in this namespace", on.field, on.name))
	case other.Name == obj.Name:
		return reconciler.Invalid(reasonDependencyCycle, fmt.Errorf("%s: ARMResource %q refers to itself", on.field, on.name))
	case armresource.IsDeleting(other):
		return reconciler.Waiting(on.reason, fmt.Errorf("%s: ARMResource %q is being deleted", on.field, on.name))
	}
	way, err := a.wayBack(ctx, obj, armresource.Prerequisite{Name: on.name, Ready: on.reason != reasonWaitingForValue}, map[armresource.Prerequisite]bool{})
	if err != nil {
		return err
	}
	if way != nil {
		return reconciler.Invalid(reasonDependencyCycle,
			fmt.Errorf("%s: these ARMResources wait for each other: %s -> %s", on.field, obj.Name, strings.Join(way, " -> ")))
	}
	return reconciler.Waiting(on.reason, fmt.Errorf("%s: ARMResource %q is not Ready", on.field, on.name))
}

// wayBack returns a chain of unmet prerequisites that leads to obj, as the names of the objects, or nil.
func (a *adapter) wayBack(ctx context.Context, obj *v1alpha1.ARMResource, on armresource.Prerequisite, seen map[armresource.Prerequisite]bool) ([]string, error) {
	if seen[on] {
		return nil, nil
	}
	seen[on] = true
	step, err := a.sibling(ctx, obj, on.Name)
	if step == nil {
		return nil, err
	}
	ready := on.Ready || !a.isOurs(step) // Of another shard's object only the status is known.
	switch {
	case !ready && a.hasSettled(step):
		return nil, nil
	case step.Name == obj.Name:
		return []string{obj.Name}, nil
	case armresource.IsReady(step):
		return nil, nil
	}
	for _, next := range armresource.Prerequisites(step, ready) {
		if way, err := a.wayBack(ctx, obj, next, seen); way != nil || err != nil {
			return append([]string{step.Name}, way...), err
		}
	}
	return nil, nil
}
