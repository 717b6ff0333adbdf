package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/azure/tenant"
	"github.com/putless/putless/pkg/reconciler"
)

const tenantID = "/"

func (a *adapter) Locate(ctx context.Context, obj *v1alpha1.ARMResource) (reconciler.Address, error) {
	if err := a.pinCached(ctx, obj); err != nil {
		return reconciler.Address{APIVersion: obj.Spec.APIVersion}, err
	}
	id, err := a.locate(ctx, obj)
	return reconciler.Address{ID: id, APIVersion: obj.Spec.APIVersion}, err
}

func (a *adapter) locate(ctx context.Context, obj *v1alpha1.ARMResource) (arm.ID, error) {
	if isDeleting(obj) && obj.Status.ID != "" {
		return arm.ParseID(obj.Status.ID) // the parent may be gone already
	}
	parent, err := a.parentID(ctx, obj)
	if err != nil {
		return arm.ID{}, err
	}
	return idUnder(parent, obj)
}

func idUnder(parent arm.ID, obj *v1alpha1.ARMResource) (arm.ID, error) {
	id, err := arm.NewID(parent, obj.Spec.Type, cmp.Or(obj.Spec.Name, obj.Name))
	if err != nil {
		return arm.ID{}, reconciler.Invalid(reasonInvalidSpec, fmt.Errorf("spec.type, spec.name and spec.parent make no ARM ID: %w", err))
	}
	return id, nil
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
	if err := a.pin(ctx, obj, secret); err != nil {
		return arm.ID{}, err
	}
	if err != nil {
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
	// A child that has its ID goes on syncing while its parent is updated.
	if isDeleting(obj) || !isDeleting(parent) && (isReady(parent) || obj.Status.ID != "") {
		return arm.ParseID(parent.Status.ID)
	}
	return arm.ID{}, a.waitFor(ctx, obj, on, parent)
}
