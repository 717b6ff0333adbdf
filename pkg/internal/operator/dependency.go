package operator

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/reconciler"
)

// dependency is one field's reference to another ARMResource.
type dependency struct {
	field  string
	name   v1alpha1.ObjectName
	reason string // of the condition while it is waited for
}

func isDeleting(obj *v1alpha1.ARMResource) bool { return !obj.DeletionTimestamp.IsZero() }

// isReady reports whether obj is Ready for its current generation.
func isReady(obj *v1alpha1.ARMResource) bool {
	ready := meta.FindStatusCondition(obj.Status.Conditions, "Ready")
	return ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == obj.Generation && !isDeleting(obj)
}

// dependenciesOf returns the names of the ARMResources that obj may wait for.
func dependenciesOf(obj *v1alpha1.ARMResource) []v1alpha1.ObjectName {
	var names []v1alpha1.ObjectName
	if parent := obj.Spec.Parent; parent != nil && parent.Name != "" {
		names = append(names, parent.Name)
	}
	for r := range referencesOf(&obj.Spec) {
		if r.ResourceRef != nil {
			names = append(names, r.ResourceRef.Name)
		}
	}
	for _, on := range awaited(obj) {
		names = append(names, on.Name)
	}
	return names
}

func siblingKey(obj *v1alpha1.ARMResource, name v1alpha1.ObjectName) client.ObjectKey {
	return client.ObjectKey{Namespace: obj.Namespace, Name: string(name)}
}

// sibling returns an ARMResource in the namespace of obj, in any shard, or nil. The result is shared: read it only.
func (a *adapter) sibling(ctx context.Context, obj *v1alpha1.ARMResource, name v1alpha1.ObjectName) (*v1alpha1.ARMResource, error) {
	found := &v1alpha1.ARMResource{}
	key := siblingKey(obj, name)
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
	case isDeleting(other):
		return reconciler.Waiting(on.reason, fmt.Errorf("%s: ARMResource %q is being deleted", on.field, on.name))
	}
	way, err := a.wayBack(ctx, obj, on.name, map[v1alpha1.ObjectName]bool{})
	if err != nil {
		return err
	}
	if way != nil {
		return reconciler.Invalid(reasonDependencyCycle,
			fmt.Errorf("%s: these ARMResources wait for each other: %s -> %s", on.field, obj.Name, strings.Join(way, " -> ")))
	}
	return reconciler.Waiting(on.reason, fmt.Errorf("%s: ARMResource %q is not Ready", on.field, on.name))
}

// wayBack returns a chain of objects that are not Ready and lead from name to obj, or nil.
func (a *adapter) wayBack(ctx context.Context, obj *v1alpha1.ARMResource, name v1alpha1.ObjectName, seen map[v1alpha1.ObjectName]bool) ([]string, error) {
	if string(name) == obj.Name {
		return []string{obj.Name}, nil
	}
	if seen[name] {
		return nil, nil
	}
	seen[name] = true
	step, err := a.sibling(ctx, obj, name)
	if step == nil || isReady(step) {
		return nil, err
	}
	for _, next := range dependenciesOf(step) {
		if way, err := a.wayBack(ctx, obj, next, seen); way != nil || err != nil {
			return append([]string{step.Name}, way...), err
		}
	}
	return nil, nil
}
