package operator

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
)

// maxAncestors is deeper than any ARM ID, and ends a cycle of parents.
const maxAncestors = 16

// Identify is Locate that writes nothing and waits for no parent, so that a child renamed with its parent is recognized.
func (a *adapter) Identify(ctx context.Context, obj *v1alpha1.ARMResource) (arm.ID, error) {
	if stalled := meta.FindStatusCondition(obj.Status.Conditions, "Stalled"); stalled != nil && stalled.Reason == reasonScopeRefused {
		return arm.ID{}, nil // Or a finalizer would let a tenant block resources outside its scopes.
	}
	return a.identify(ctx, obj, maxAncestors)
}

func (a *adapter) identify(ctx context.Context, obj *v1alpha1.ARMResource, ancestors int) (id arm.ID, err error) {
	var parent arm.ID
	switch {
	case obj.Status.ID != "":
		id, _ = arm.ParseID(obj.Status.ID) // One object's broken status must not hold up the others.
		return id, nil
	case obj.Spec.Parent == nil:
		credential, _, err := a.credentialOf(ctx, obj)
		if err != nil {
			return arm.ID{}, err
		}
		if parent, err = a.subscriptionFor(credential); err != nil {
			return arm.ID{}, err
		}
	case obj.Spec.Parent.Name == "":
		if parent, err = a.parentID(ctx, obj); err != nil {
			return arm.ID{}, err
		}
	default:
		named, err := a.sibling(ctx, obj, obj.Spec.Parent.Name)
		if named == nil || ancestors == 0 {
			return arm.ID{}, err
		}
		if parent, err = a.identify(ctx, named, ancestors-1); parent.IsZero() {
			return arm.ID{}, err
		}
	}
	return idUnder(parent, obj)
}
