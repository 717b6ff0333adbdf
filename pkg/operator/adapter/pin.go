package adapter

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
)

const (
	// pinAnnotation marks an object whose Secret has been seen, valid or not. It keeps the object from the operator's
	// own credential when that Secret goes, until someone sets it to unpinned.
	pinAnnotation = "putless.dev/credential"
	pinPrefix     = "Secret/"
	unpinned      = "operator"
)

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
	if version, err := (armresource.DataRef{Kind: armresource.Secret, Name: name}).CachedVersion(ctx, a.cache, obj.Namespace); err != nil || version == "" {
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
