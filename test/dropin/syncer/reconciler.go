// Package syncer is the operator with a Syncer.
package syncer

import (
	"context"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azarm "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/test/dropin/cluster"
)

// Setup adds the controller.
func Setup(mgr manager.Manager, credential azcore.TokenCredential, options *azarm.ClientOptions, period time.Duration, key *fingerprint.Key) error {
	azure, err := arm.FromSDK(credential, options)
	if err != nil {
		return err
	}
	syncer, err := reconciler.NewSyncer(mgr, reconciler.Options{Client: azure, Key: key, SyncPeriod: period})
	if err != nil {
		return err
	}
	r := &controller{mgr.GetClient(), period, syncer}
	return builder.ControllerManagedBy(mgr).For(&cluster.Cluster{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).Complete(r)
}

type controller struct {
	client.Client
	period time.Duration
	syncer *reconciler.Syncer
}

func (r *controller) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	c := &cluster.Cluster{}
	if err := r.Get(ctx, req.NamespacedName, c); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if c.DeletionTimestamp != nil {
		if outcome, err := r.syncer.Delete(ctx, c, resources(c)[0]); err != nil || !outcome.Done {
			return reconcile.Result{RequeueAfter: outcome.RequeueAfter}, err
		}
		controllerutil.RemoveFinalizer(c, cluster.Finalizer)
		return reconcile.Result{}, r.Update(ctx, c)
	}
	if controllerutil.AddFinalizer(c, cluster.Finalizer) {
		if err := r.Update(ctx, c); err != nil {
			return reconcile.Result{}, err
		}
	}

	before, after := c.Status.DeepCopy(), r.period
	ready := metav1.Condition{Type: cluster.InfrastructureReady, Status: metav1.ConditionTrue, Reason: "Provisioned", ObservedGeneration: c.Generation}
	if outcome, err := r.ensureAll(ctx, c); err != nil {
		return reconcile.Result{}, err
	} else if !outcome.Done {
		ready.Status, ready.Reason, ready.Message, after = metav1.ConditionFalse, outcome.Reason, outcome.Message, outcome.RequeueAfter
	}
	if meta.SetStatusCondition(&c.Status.Conditions, ready); !equality.Semantic.DeepEqual(before, &c.Status) {
		if err := r.Status().Update(ctx, c); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: after}, nil
}

// ensureAll returns the outcome of the first resource that is not done, or else that of the last.
func (r *controller) ensureAll(ctx context.Context, c *cluster.Cluster) (outcome reconciler.Outcome, err error) {
	if c.Status.Ownership == nil {
		c.Status.Ownership = map[string]string{}
	}
	for _, resource := range resources(c) {
		outcome, err = r.syncer.Ensure(ctx, c, resource)
		if c.Status.Ownership[resource.ID] = outcome.Ownership; err != nil || !outcome.Done {
			return outcome, err
		}
	}
	var account armstorage.Account
	if err = outcome.Decode(&account); err == nil {
		c.Status.BlobEndpoint = *account.Properties.PrimaryEndpoints.Blob
	}
	return outcome, err
}

func resources(c *cluster.Cluster) []reconciler.Resource {
	group := "/subscriptions/" + c.Spec.Subscription + "/resourceGroups/" + c.Name
	in := func(resourceType string) string { return group + "/providers/" + resourceType + "/" + c.Name }
	all := []reconciler.Resource{
		{ID: group, APIVersion: "2025-04-01", Model: c.Group()},
		{ID: in("Microsoft.Network/virtualNetworks"), APIVersion: "2025-03-01", Modify: reconciler.Modify(c.EditNetwork)},
		{ID: in("Microsoft.Network/networkSecurityGroups"), APIVersion: "2025-03-01", Modify: reconciler.Modify(c.EditSecurityGroup)},
		{ID: in("Microsoft.Storage/storageAccounts"), APIVersion: "2024-01-01", Model: c.Account()},
	}
	for i := range all {
		// What the earlier version of this operator has provisioned is ours.
		all[i].Ownership = c.Status.Ownership[all[i].ID]
		all[i].Adopt = c.Status.BlobEndpoint != "" && all[i].Ownership == ""
	}
	return all
}
