package reconciler

import (
	"context"
	"errors"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
	"github.com/putless/putless/pkg/state"
)

// lostAdapter cannot locate anything.
type lostAdapter struct{ Adapter[*v1alpha1.ARMResource] }

func (lostAdapter) Locate(context.Context, *v1alpha1.ARMResource) (Address, error) {
	return Address{}, Waiting("WaitingForParent", errors.New("no parent"))
}

func (lostAdapter) Conditions(obj *v1alpha1.ARMResource) *[]metav1.Condition {
	return &obj.Status.Conditions
}

func TestAdapterErrorIsNoCompleteSync(t *testing.T) {
	scheme := runtime.NewScheme()
	key, err := fingerprint.NewKey(make([]byte, fingerprint.KeySize))
	if err := errors.Join(err, v1alpha1.AddToScheme(scheme)); err != nil {
		t.Fatal(err)
	}
	obj := &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{Name: "lost"}}
	r := &reconciler[*v1alpha1.ARMResource]{
		kind: &v1alpha1.ARMResource{}, adapter: lostAdapter{},
		client: fake.NewClientBuilder().WithScheme(scheme).WithObjects(obj).WithStatusSubresource(obj).Build(),
		core:   &core{now: time.Now, opts: Options{Key: key}, events: &events.FakeRecorder{}, engine: &engine.Engine{Key: key, Store: state.NewStore(key, true)}},
	}
	r.peers = &peers.Kind{Family: peers.NewFamily(r.client, nil)}
	name := client.ObjectKeyFromObject(obj)
	if result, err := r.Reconcile(t.Context(), reconcile.Request{NamespacedName: name}); err != nil || result.RequeueAfter == 0 {
		t.Fatalf("the pass ended with %+v and %v, want a retry", result, err)
	}
	if settled := r.memories.get(name).settledAt; !settled.IsZero() {
		t.Errorf("a sync is on record as complete at %s", settled)
	}
}
