package example

import (
	"context"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/reconciler"
)

// Setup adds the reconciler that PUTs only when something changed.
func Setup(mgr manager.Manager, azure *arm.Client, key *fingerprint.Key, period time.Duration) error {
	return reconciler.Setup(mgr, &Account{}, adapter{}, reconciler.Options{
		Client: azure, Key: key, SyncPeriod: period,
		Finalizer: finalizer, // the old reconciler's
	})
}

type adapter struct{}

func (adapter) Locate(_ context.Context, a *Account) (reconciler.Address, error) {
	group, err := arm.ParseID("/subscriptions/" + a.Spec.Subscription + "/resourceGroups/" + a.Spec.ResourceGroup)
	if err != nil {
		return reconciler.Address{}, reconciler.Invalid("InvalidGroup", err)
	}
	id, err := arm.NewID(group, "Microsoft.Storage/storageAccounts", a.Name)
	return reconciler.Address{ID: id, APIVersion: "2024-01-01"}, err
}

func (adapter) Desire(_ context.Context, a *Account) (reconciler.Desired, error) {
	body, err := json.Marshal(a.parameters())
	return reconciler.Desired{Body: body}, err
}

func (adapter) Conditions(a *Account) *[]metav1.Condition { return &a.Status.Conditions }
