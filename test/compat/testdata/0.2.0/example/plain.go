package example

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// SetupPlain adds the reconciler that PUTs on every sync.
func SetupPlain(mgr manager.Manager, credential azcore.TokenCredential, options *arm.ClientOptions, period time.Duration) error {
	return builder.ControllerManagedBy(mgr).For(&Account{}).Complete(&plain{mgr.GetClient(), credential, options, period})
}

type plain struct {
	client.Client
	credential azcore.TokenCredential
	options    *arm.ClientOptions
	period     time.Duration
}

func (r *plain) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	account := &Account{}
	if err := r.Get(ctx, req.NamespacedName, account); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	accounts, err := armstorage.NewAccountsClient(account.Spec.Subscription, r.credential, r.options)
	if err != nil {
		return reconcile.Result{}, err
	}
	if account.DeletionTimestamp != nil {
		return reconcile.Result{}, r.finalize(ctx, accounts, account)
	}
	if controllerutil.AddFinalizer(account, finalizer) {
		if err := r.Update(ctx, account); err != nil {
			return reconcile.Result{}, err
		}
	}

	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Synced", ObservedGeneration: account.Generation}
	if err := put(ctx, accounts, account); err != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "PutFailed", err.Error()
	}
	if meta.SetStatusCondition(&account.Status.Conditions, ready) {
		if err := r.Status().Update(ctx, account); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{RequeueAfter: r.period}, nil
}

func put(ctx context.Context, accounts *armstorage.AccountsClient, account *Account) error {
	poller, err := accounts.BeginCreate(ctx, account.Spec.ResourceGroup, account.Name, account.parameters(), nil)
	if err != nil {
		return err
	}
	_, err = poller.PollUntilDone(ctx, &runtime.PollUntilDoneOptions{Frequency: time.Second})
	return err
}

func (r *plain) finalize(ctx context.Context, accounts *armstorage.AccountsClient, account *Account) error {
	if !controllerutil.RemoveFinalizer(account, finalizer) {
		return nil
	}
	_, err := accounts.Delete(ctx, account.Spec.ResourceGroup, account.Name, nil)
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); err != nil && (!ok || refusal.StatusCode != http.StatusNotFound) {
		return err
	}
	return r.Update(ctx, account)
}
