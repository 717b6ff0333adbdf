package example

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

func with(a reconciler.Adapter[*Account], change func(*reconciler.Options)) version {
	return func(w *world, mgr manager.Manager) error {
		opts := reconciler.Options{SyncPeriod: testenv.SyncPeriod}
		opts.Client, opts.Key = w.connect()
		change(&opts)
		return reconciler.Setup(mgr, &Account{}, a, opts)
	}
}

type exporting struct{ adapter }

func (exporting) Export(_ context.Context, a *Account, live reconciler.Live) error {
	meta.SetStatusCondition(&a.Status.Conditions, metav1.Condition{Type: "Exported", Status: metav1.ConditionTrue, Reason: "Named", Message: live.ID.Name()})
	return nil
}

func TestWhatExportSetsInTheStatusIsStored(t *testing.T) {
	w := newWorld(t)
	w.start(with(exporting{}, func(*reconciler.Options) {}))
	w.create("data")
	account := w.awaitReady("data", metav1.ConditionTrue)
	if exported := meta.FindStatusCondition(account.Status.Conditions, "Exported"); exported == nil || exported.Message != "data" {
		t.Errorf("the status is %+v", account.Status)
	}
	if w.env.AwaitSyncs(accounts+"data", 3); w.awaitReady("data", metav1.ConditionTrue).ResourceVersion != account.ResourceVersion {
		t.Error("the object is written at rest")
	}
}

func TestASOsAnnotationCountsOnlyIfAskedFor(t *testing.T) {
	for asked, reason := range map[bool]string{false: "Synced", true: "NotFound"} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t)
			skip := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"annotations": {"serviceoperator.azure.com/reconcile-policy": "skip"}}}`))
			w.check(w.client.Patch(t.Context(), w.env.NamespaceObject(), skip))
			w.start(with(adapter{}, func(opts *reconciler.Options) { opts.ASOAnnotations = asked }))
			w.create("data")
			w.env.Await(func() (string, bool) {
				account := named("data")
				w.check(w.client.Get(t.Context(), client.ObjectKeyFromObject(account), account))
				ready := meta.FindStatusCondition(account.Status.Conditions, "Ready")
				return fmt.Sprintf("Ready should say %s in %+v", reason, account.Status), ready != nil && ready.Reason == reason
			})
		})
	}
}

func TestTheDocumentedClientIsCountedOnce(t *testing.T) {
	for name, hasPolicy := range map[string]bool{"by the reconciler": false, "by its own policy": true} {
		t.Run(name, func(t *testing.T) {
			w, registry := newWorld(t), prometheus.NewRegistry()
			stop := w.start(with(adapter{}, func(opts *reconciler.Options) {
				var err error
				opts.Metrics, err = metrics.New(registry)
				w.check(err)
				sdk := w.env.Azure.ClientOptions()
				if hasPolicy {
					sdk.PerRetryPolicies = append(sdk.PerRetryPolicies, opts.Metrics.Policy())
				}
				opts.Client, err = arm.FromSDK(armtest.Credential{}, sdk)
				w.check(err)
			}))
			w.create("data")
			w.awaitReady("data", metav1.ConditionTrue)
			stop()
			families, err := registry.Gather()
			w.check(err)
			puts := 0.0
			for _, family := range families {
				for _, series := range family.GetMetric() {
					if family.GetName() == "putless_arm_requests_total" && strings.Contains(series.String(), `"PUT"`) {
						puts += series.GetCounter().GetValue()
					}
				}
			}
			if sent := w.env.Azure.Counts().Puts; sent == 0 || int(puts) != sent {
				t.Errorf("%d PUTs were sent, and %v counted", sent, puts)
			}
		})
	}
}

func TestASyncerTakesOverTheRecordOfSetup(t *testing.T) {
	w := newWorld(t)
	stop := w.start(withPutless)
	w.create("data")
	account := w.awaitReady("data", metav1.ConditionTrue)
	stop()
	before := w.env.Azure.Counts()
	var syncer *reconciler.Syncer
	w.start(func(w *world, mgr manager.Manager) (err error) {
		azure, key := w.connect()
		syncer, err = reconciler.NewSyncer(mgr, reconciler.Options{Client: azure, Key: key})
		return err
	})
	outcome, err := syncer.Ensure(t.Context(), account, reconciler.Resource{ID: accounts + "data", APIVersion: "2024-01-01", Model: account.parameters()})
	if cost := w.env.Azure.Counts().Since(before); err != nil || !outcome.Done || cost.Puts > 0 || !strings.HasPrefix(outcome.Ownership, "Created") {
		t.Errorf("got %+v and %v, at a cost of %+v", outcome, err, cost)
	}
}
