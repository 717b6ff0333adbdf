package adapter

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/internal/tenant"
	"github.com/putless/putless/pkg/reconciler"
)

// Options are what the adapter needs beyond the manager.
type Options struct {
	// API has no cache.
	API client.Client
	// Namespace is the operator's own.
	Namespace string
	// Reserved names further Secrets and ConfigMaps there that configure it.
	Reserved []string
	// Own is the client with the operator's credential, or nil. Grants limit its use.
	Own    *arm.Client
	Grants tenant.Grants
	// Subscription is the parent of objects that name none.
	Subscription arm.ID
	// Entra and ARM configure the clients for credentials in Secrets.
	Entra tenant.Entra
	ARM   arm.Options
	// Shard is nil unless the manager's cache holds only the objects that it selects.
	// CacheWith then gives the options for a second cache, of the objects in other shards.
	Shard     labels.Selector
	CacheWith func(toolscache.TransformFunc) cache.Options
}

// Setup adds the controller of ARMResources to the manager, with its indexes and watches.
func Setup(ctx context.Context, mgr manager.Manager, opts Options, reconciling reconciler.Options, extend func(*builder.Builder)) (err error) {
	a := &adapter{
		cache: mgr.GetCache(), api: opts.API, namespace: opts.Namespace, reserved: opts.Reserved, catalog: reconciling.Rules, key: reconciling.Key,
		own: opts.Own, subscription: opts.Subscription, grants: opts.Grants, tenants: newCredentials(opts.API, opts.Entra, opts.ARM),
	}
	if opts.Shard != nil {
		if a.others, err = watchOthers(mgr, opts); err != nil {
			return fmt.Errorf("watching the other shards: %w", err)
		}
		reconciling.OtherShards = a.others.stubs
	}
	if err := addIndexes(ctx, mgr.GetFieldIndexer()); err != nil {
		return err
	}
	if a.grants.Scopes != nil {
		if err := mgr.Add(scopesReloader{a, mgr.GetLogger()}); err != nil {
			return err
		}
	}
	return reconciler.Setup(mgr, &v1alpha1.ARMResource{}, a, reconciling, a.watch, extend)
}
