// Command alwaysput is the yardstick of the benchmarks: the least that an operator which PUTs on every sync has to do.
// It handles only what they need: a parent given by ID, and PUTs that finish at once.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	metricsAddress := flag.String("metrics-bind-address", "0", "where to serve /metrics")
	flag.Parse()
	ctrl.SetLogger(zap.New())
	if os.Getenv("IDENTITY_ENDPOINT") == "" || os.Getenv("IDENTITY_HEADER") == "" {
		return errors.New("this is for the emulator only: set IDENTITY_ENDPOINT and IDENTITY_HEADER")
	}
	period, err := time.ParseDuration(os.Getenv("AZURE_SYNC_PERIOD"))
	if err != nil {
		return err
	}
	credential, err := azidentity.NewManagedIdentityCredential(nil)
	if err != nil {
		return err
	}
	azure, err := arm.NewClient(credential, arm.Options{Endpoint: os.Getenv("AZURE_RESOURCE_MANAGER_ENDPOINT"), Unpaced: true})
	if err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Scheme: scheme, Metrics: metricsserver.Options{BindAddress: *metricsAddress}})
	if err != nil {
		return err
	}
	err = ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.ARMResource{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), &alwaysPut{azure, period}))
	if err != nil {
		return err
	}
	return mgr.Start(ctrl.SetupSignalHandler())
}

type alwaysPut struct {
	azure  *arm.Client
	period time.Duration
}

// Reconcile sends the PUT, and the GET that a status would be made from. It writes no status, so it costs less than a real operator.
func (a *alwaysPut) Reconcile(ctx context.Context, obj *v1alpha1.ARMResource) (reconcile.Result, error) {
	id, err := arm.ParseID(obj.Spec.Parent.ID + "/providers/" + obj.Spec.Type + "/" + obj.Name)
	if err != nil {
		return reconcile.Result{}, err
	}
	if _, err := a.azure.Put(ctx, id, obj.Spec.APIVersion, obj.Spec.Body.Raw, arm.Precondition{}); err != nil {
		return reconcile.Result{}, err
	}
	if _, err := a.azure.Get(ctx, id, obj.Spec.APIVersion); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: wait.Jitter(a.period, 0.1)}, nil
}
