// Package policy is the operator with the azcore policy.
package policy

import (
	"context"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azarm "github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armpolicy/kube"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/test/dropin/cluster"
)

// Setup adds the controller.
func Setup(mgr manager.Manager, credential azcore.TokenCredential, options *azarm.ClientOptions, period time.Duration, key *fingerprint.Key) error {
	putless, err := armpolicy.New(armpolicy.Options{Key: key})
	if err != nil {
		return err
	}
	options.PerRetryPolicies = append(options.PerRetryPolicies, putless)
	r := &controller{mgr.GetClient(), period, cluster.SDK{Credential: credential, Options: options}}
	return builder.ControllerManagedBy(mgr).For(&cluster.Cluster{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).Complete(r)
}

type controller struct {
	client.Client
	period time.Duration
	azure  cluster.SDK
}

func (r *controller) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	c := &cluster.Cluster{}
	if err := r.Get(ctx, req.NamespacedName, c); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	ctx = kube.Bind(ctx, r.Client, c)
	if c.DeletionTimestamp != nil {
		if err := r.azure.DeleteAll(ctx, c); err != nil {
			return reconcile.Result{}, err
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
	if err := r.azure.PutAll(ctx, c); err != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "PutFailed", err.Error()
	}
	if meta.SetStatusCondition(&c.Status.Conditions, ready); !equality.Semantic.DeepEqual(before, &c.Status) {
		if err := r.Status().Update(ctx, c); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: after}, nil
}
