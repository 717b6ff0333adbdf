package operator

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
)

const (
	namespaceCredential      = "aso-credential"
	credentialFromAnnotation = "serviceoperator.azure.com/credential-from"

	// pinAnnotation marks an object whose Secret has been seen, valid or not. It keeps the object from the operator's
	// own credential when that Secret goes, until someone sets it to unpinned.
	pinAnnotation = "putless.dev/credential"
	pinPrefix     = "Secret/"
	unpinned      = "operator"
)

// Connect chooses the client for everything that is sent to Azure for obj.
func (a *adapter) Connect(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID) (*arm.Client, error) {
	if err := a.takeOver(obj); err != nil {
		return nil, err
	}
	if err := a.awaitDependents(ctx, obj); err != nil {
		return nil, err
	}
	azure, secret, err := a.clientFor(ctx, obj, id)
	if err := a.pin(ctx, obj, secret); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, withWayOut(obj, err)
	}
	if secret == "" {
		a.memoryOf(obj).pinned.Store(false)
	}
	return azure, a.storeID(ctx, obj, id) // Only now, since credentialOf tells a new object by its lack of an ID.
}

// withWayOut matters most in a namespace that is being deleted, where no Secret can be made.
func withWayOut(obj *v1alpha1.ARMResource, err error) error {
	if !isDeleting(obj) {
		return err
	}
	return fmt.Errorf("%w. To delete the object and leave the resource in Azure, set the annotation %s to %s", err, goal.PolicyAnnotation, reconciler.DetachOnDelete)
}

// clientFor also returns the Secret that credentialOf saw. It pins nothing, since obj may be the source of a resourceRef.
func (a *adapter) clientFor(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID) (azure *arm.Client, secret string, err error) {
	credential, secret, err := a.credentialOf(ctx, obj)
	switch {
	case err != nil:
		return nil, secret, err
	case credential == nil && !a.scopes.Allows(obj.Namespace, id):
		return nil, "", reconciler.Invalid(reasonScopeRefused, fmt.Errorf("the namespace %q may not use the operator's credential on %s: "+
			"have a scope for it added to the operator's --scopes-file, or put a credential of your own in the Secret %q", obj.Namespace, id, namespaceCredential))
	case credential == nil:
		return a.own, "", nil
	}

	if azure, err = credential.Client(ctx); err == nil {
		return azure, secret, nil
	}
	err = fmt.Errorf("the credential in Secret %q: %w", secret, err)
	if failure, ok := errors.AsType[*tenant.TokenError](err); ok && failure.Refused {
		return nil, secret, reconciler.Waiting(reasonCredentialFailed, err) // A new secret or federation takes minutes to spread.
	}
	return nil, secret, &arm.Error{Code: reasonCredentialFailed, Message: err.Error(), Class: arm.Transient}
}

// credentialName returns the Secret that holds the object's credential if it exists, and whether the object asks for it.
func credentialName(obj *v1alpha1.ARMResource) (name string, asked bool) {
	if name, asked = obj.Annotations[credentialFromAnnotation]; asked {
		return name, true
	}
	return namespaceCredential, false
}

// credentialOf returns nil for an object that uses the operator's own. It names the Secret if that exists, even with an error.
func (a *adapter) credentialOf(ctx context.Context, obj *v1alpha1.ARMResource) (credential *tenant.Credential, secret string, err error) {
	if a.tenants == nil {
		return nil, "", nil
	}
	user := client.ObjectKeyFromObject(obj)
	name, asked := credentialName(obj)
	if asked && len(validation.IsDNS1123Subdomain(name)) > 0 {
		a.tenants.release(user)
		return nil, "", reconciler.Invalid(reasonInvalidCredential,
			fmt.Errorf("the annotation %s must be the bare name of a Secret in this namespace, and is %.80q", credentialFromAnnotation, name))
	}
	if obj.Namespace == a.namespace && name == settingsSecret {
		a.tenants.release(user)
		return nil, "", reconciler.Invalid(reasonSecretRefused,
			fmt.Errorf("the annotation %s names the operator's own Secret %q: remove the annotation to use that credential within its scopes", credentialFromAnnotation, name))
	}
	version, err := a.cachedVersion(ctx, obj.Namespace, dataRef{secretKind, name})
	if err != nil {
		return nil, "", err
	}
	// A new object may be seen before the Secret that was applied with it, so the cache's word is not enough.
	if version != "" || obj.Status.ID == "" {
		switch credential, err := a.tenants.load(ctx, user, name, version); {
		case errors.Is(err, errUnread) && version == "":
			return nil, "", err
		case !errors.Is(err, errNoSecret):
			return credential, name, err
		}
	}
	a.tenants.release(user)

	missing := fmt.Sprintf("Secret %q does not exist in this namespace", name)
	switch {
	case asked:
		err = fmt.Errorf("%s: create it, or correct the annotation %s", missing, credentialFromAnnotation)
	case a.own == nil:
		err = fmt.Errorf("%s, and the operator has no credential of its own: create it, or name another in the annotation %s", missing, credentialFromAnnotation)
	case a.isPinned(obj):
		err = fmt.Errorf("%s, and this object has had a credential in a Secret: restore that, "+
			"or set the annotation %s to %s to use the operator's own", missing, pinAnnotation, unpinned)
	default:
		return nil, "", nil
	}
	return nil, "", reconciler.Waiting(reasonNoCredential, err)
}

// isPinned asks memory where the annotation is missing, since kubectl replace strips it.
func (a *adapter) isPinned(obj *v1alpha1.ARMResource) bool {
	if pin := obj.Annotations[pinAnnotation]; pin != "" {
		return pin != unpinned
	}
	m := a.recall(obj)
	return m != nil && m.pinned.Load()
}

// pinCached covers a sync that ends before it needs the credential, such as one that waits for a parent.
func (a *adapter) pinCached(ctx context.Context, obj *v1alpha1.ARMResource) error {
	if a.tenants == nil {
		return nil
	}
	name, _ := credentialName(obj)
	if version, err := a.cachedVersion(ctx, obj.Namespace, dataRef{secretKind, name}); err != nil || version == "" {
		return err
	}
	return a.pin(ctx, obj, name)
}

// pin is durable before the Secret's first use, and does nothing for no Secret.
// It takes only metadata from the reply, as the reconciler does.
func (a *adapter) pin(ctx context.Context, obj *v1alpha1.ARMResource, secret string) error {
	if secret == "" {
		return nil
	}
	a.memoryOf(obj).pinned.Store(true)
	if obj.Annotations[pinAnnotation] != pinPrefix+secret {
		pinned := obj.DeepCopy()
		metav1.SetMetaDataAnnotation(&pinned.ObjectMeta, pinAnnotation, pinPrefix+secret)
		if err := a.api.Patch(ctx, pinned, client.MergeFromWithOptions(obj, client.MergeFromWithOptimisticLock{})); err != nil {
			return fmt.Errorf("setting the annotation %s: %w", pinAnnotation, err)
		}
		obj.Annotations, obj.ResourceVersion = pinned.Annotations, pinned.ResourceVersion
	}
	return nil
}
