package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
)

const tenantID = "/"

func (a *adapter) Locate(ctx context.Context, obj *v1alpha1.ARMResource) (reconciler.Address, error) {
	if err := a.pinCached(ctx, obj); err != nil {
		return reconciler.Address{APIVersion: obj.Spec.APIVersion}, err
	}
	id, err := a.locate(ctx, obj)
	if c := a.current(obj).compiled; c != nil && err == nil {
		c.locate(id)
	}
	return reconciler.Address{ID: id, APIVersion: obj.Spec.APIVersion}, err
}

func (a *adapter) locate(ctx context.Context, obj *v1alpha1.ARMResource) (arm.ID, error) {
	if armresource.IsDeleting(obj) && obj.Status.ID != "" {
		return arm.ParseID(obj.Status.ID) // the parent may be gone already
	}
	parent, err := a.parentID(ctx, obj)
	if err != nil {
		return arm.ID{}, err
	}
	name, err := a.nameOf(ctx, obj, parent)
	if err != nil {
		return arm.ID{}, err
	}
	id, err := idUnder(parent, obj, name)
	if err != nil {
		return arm.ID{}, err
	}
	return id, checkUnmoved(obj, id)
}

func (a *adapter) nameOf(ctx context.Context, obj *v1alpha1.ARMResource, parent arm.ID) (string, error) {
	if obj.Spec.NameFrom == nil {
		return cmp.Or(obj.Spec.Name, obj.Name), nil
	}
	c := a.current(obj).compiled
	program := c.programs[obj.Spec.NameFrom.Expression]
	if program == nil {
		return "", c.err
	}
	args, err := a.argumentsFor(ctx, obj, program, sourceReads{}, &evaluation{})
	if err != nil {
		return "", err
	}
	return computeName(program, parent, args)
}

func idUnder(parent arm.ID, obj *v1alpha1.ARMResource, name string) (arm.ID, error) {
	id, err := arm.NewID(parent, obj.Spec.Type, name)
	if err == nil {
		return id, nil
	}
	if _, withAnyName := arm.NewID(parent, obj.Spec.Type, "name"); obj.Spec.NameFrom != nil && withAnyName == nil {
		return arm.ID{}, invalidExpression(nameField, fmt.Errorf("gives no valid name: %w", err))
	}
	return arm.ID{}, reconciler.Invalid(reasonInvalidSpec, fmt.Errorf("spec.type, spec.name and spec.parent make no ARM ID: %w", err))
}

func (a *adapter) parentID(ctx context.Context, obj *v1alpha1.ARMResource) (arm.ID, error) {
	switch parent := obj.Spec.Parent; {
	case parent == nil:
		return a.subscriptionOf(ctx, obj)
	case parent.Name != "":
		return a.namedParentID(ctx, obj)
	case parent.ID == tenantID:
		return arm.ID{}, nil
	default:
		id, err := arm.ParseID(parent.ID)
		if err != nil {
			return arm.ID{}, reconciler.Invalid(reasonInvalidSpec, fmt.Errorf("spec.parent.id: %w", err))
		}
		return id, nil
	}
}

func (a *adapter) subscriptionOf(ctx context.Context, obj *v1alpha1.ARMResource) (arm.ID, error) {
	credential, secret, err := a.credentialOf(ctx, obj)
	if err := cmp.Or(a.pin(ctx, obj, secret), err); err != nil {
		return arm.ID{}, err
	}
	return a.subscriptionFor(credential)
}

// subscriptionFor takes nil for the operator's own credential.
func (a *adapter) subscriptionFor(credential *tenant.Credential) (arm.ID, error) {
	switch {
	case credential != nil:
		return credential.Subscription, nil
	case a.subscription.IsZero():
		return arm.ID{}, reconciler.Invalid(reasonNoSubscription,
			errors.New("spec.parent is left out and the operator has no AZURE_SUBSCRIPTION_ID: set that variable, or create the object with a parent"))
	}
	return a.subscription, nil
}

func (a *adapter) namedParentID(ctx context.Context, obj *v1alpha1.ARMResource) (arm.ID, error) {
	on := dependency{field: "spec.parent.name", name: obj.Spec.Parent.Name, reason: reasonWaitingForParent}
	parent, err := a.sibling(ctx, obj, on.name)
	if err != nil {
		return arm.ID{}, err
	}
	if parent == nil || parent.Status.ID == "" {
		return arm.ID{}, a.waitFor(ctx, obj, on, parent)
	}
	// A child that has its ID goes on syncing while its parent is updated. One that has a resource also does while its parent is
	// being deleted, since it may hold that deletion for any length of time.
	mayGoOn := isPlacedUnder(obj, parent) && (armresource.IsBound(obj) || !armresource.IsDeleting(parent))
	if armresource.IsDeleting(obj) || !armresource.IsSomeoneElses(parent) && (mayGoOn || armresource.IsReady(parent)) {
		return arm.ParseID(parent.Status.ID)
	}
	return arm.ID{}, a.waitFor(ctx, obj, on, parent)
}
