package adapter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
)

const (
	namespaceCredential      = "aso-credential"
	credentialFromAnnotation = "serviceoperator.azure.com/credential-from"
)

// Connect chooses the client for everything that is sent to Azure for obj.
func (a *adapter) Connect(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID) (*arm.Client, error) {
	switch azure, secret, err := a.clientFor(ctx, obj, id); {
	case secret != "" && obj.Annotations[pinAnnotation] != pinPrefix+secret:
		return nil, reconciler.Paced(time.Second) // The Secret has appeared since Prepare, which must pin it before its first use.
	case err != nil:
		return nil, err
	default:
		a.memoryOf(obj).pinned.Store(secret != "")
		return azure, nil
	}
}

// clientFor also returns the Secret that credentialOf saw.
func (a *adapter) clientFor(ctx context.Context, obj *v1alpha1.ARMResource, id arm.ID) (azure *arm.Client, secret string, err error) {
	credential, secret, err := a.credentialOf(ctx, obj)
	switch {
	case err != nil:
		return nil, secret, err
	case credential == nil:
		if err := a.grants.Check(obj.Namespace, id); err != nil {
			return nil, "", notGranted(err)
		}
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

func notGranted(why error) error {
	return reconciler.Invalid(reasonScopeRefused, fmt.Errorf("%w. Or put a credential of your own in the Secret %q", why, namespaceCredential))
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
	if a.isReserved(obj, name) {
		a.tenants.release(user)
		return nil, "", reconciler.Invalid(reasonSecretRefused,
			fmt.Errorf("the annotation %s names the operator's own Secret %q: remove the annotation, or name another", credentialFromAnnotation, name))
	}
	version, err := (armresource.DataRef{Kind: armresource.Secret, Name: name}).CachedVersion(ctx, a.cache, obj.Namespace)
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
	switch refusal := a.grants.CheckNamespace(obj.Namespace); {
	case asked:
		err = fmt.Errorf("%s: create it, or correct the annotation %s", missing, credentialFromAnnotation)
	case a.own == nil:
		err = fmt.Errorf("%s, and the operator has no credential of its own: create it, or name another in the annotation %s", missing, credentialFromAnnotation)
	case a.isPinned(obj) && refusal != nil:
		err = fmt.Errorf("%s, and this object has had a credential in a Secret: restore the Secret", missing)
	case refusal != nil: // This comes before the object gets an ID, which could be one in the operator's subscription.
		return nil, "", notGranted(refusal)
	case a.isPinned(obj):
		err = fmt.Errorf("%s, and this object has had a credential in a Secret, so it does not fall back on the operator's: restore the Secret, "+
			"or set the annotation %s to %s to use the operator's own", missing, pinAnnotation, unpinned)
	default:
		return nil, "", nil
	}
	if armresource.IsDeleting(obj) {
		return nil, "", reconciler.Invalid(reasonNoCredential, err) // In a namespace that is being deleted, the Secret cannot come back.
	}
	return nil, "", reconciler.Waiting(reasonNoCredential, err)
}
