package reconciler

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

func deletedObject() *v1alpha1.ARMResource {
	return &v1alpha1.ARMResource{ObjectMeta: metav1.ObjectMeta{
		Name: "old", UID: "first", Finalizers: []string{goal.Finalizer}, DeletionTimestamp: new(metav1.Now()),
	}}
}

// deletionPass is a pass over deletedObject, whose cache holds the given objects and whose patches all fail.
func deletionPass(t *testing.T, record drift.Record, cached ...client.Object) *pass[*v1alpha1.ARMResource] {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	r := &reconciler[*v1alpha1.ARMResource]{
		kind: &v1alpha1.ARMResource{}, core: &core{now: time.Now, opts: Options{Finalizer: goal.Finalizer}, events: events.NewFakeRecorder(1)},
		peers: &peers.Kind{Family: &peers.Family{}},
		client: fake.NewClientBuilder().WithScheme(scheme).WithObjects(cached...).WithInterceptorFuncs(interceptor.Funcs{
			Patch: func(context.Context, client.WithWatch, client.Object, client.Patch, ...client.PatchOption) error {
				return errNoReply
			},
		}).Build(),
	}
	obj := deletedObject()
	p := r.newPass(obj, &memory{}, nil)
	p.result, p.stepped = engine.Result{Record: record}, true
	return p
}

var errNoReply = errors.New("no reply")

func TestWarningDoesNotDependOnTheFinalizersRemoval(t *testing.T) {
	p := deletionPass(t, drift.Record{})
	if err := p.end(t.Context(), p.abandoned("it cannot be deleted")); !errors.Is(err, errNoReply) {
		t.Fatalf("the pass ended with %v, want the patch's error", err)
	}
	if sent := p.events.(*events.FakeRecorder).Events; len(sent) == 0 || !strings.HasPrefix(<-sent, "Warning NotDeleted") {
		t.Error("there was no Warning")
	}
}

func TestDeletionWaitsForTheCache(t *testing.T) {
	live, namesake := deletedObject(), deletedObject()
	live.DeletionTimestamp, namesake.UID = nil, "earlier"
	for name, test := range map[string]struct {
		cached []client.Object
		behind bool
	}{
		"caught up":           {[]client.Object{deletedObject()}, false},
		"before the deletion": {[]client.Object{live}, true},
		"an earlier namesake": {[]client.Object{namesake}, true},
		"no such object":      {nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			if behind, err := deletionPass(t, drift.Record{}, test.cached...).cacheMissesDeletion(t.Context()); err != nil || behind != test.behind {
				t.Errorf("the cache is behind: %t, %v", behind, err)
			}
		})
	}
}

func TestDetachingOutlastsALatePut(t *testing.T) {
	unanswered := func(ago time.Duration) *drift.Unanswered { return &drift.Unanswered{Time: time.Now().Add(-ago)} }
	for name, test := range map[string]struct {
		unanswered *drift.Unanswered
		waits      bool
	}{
		"every PUT was answered": {nil, false},
		"one may still land":     {unanswered(time.Minute), true},
		"its time is up":         {unanswered(3 * time.Minute), false},
		"dated in the future":    {unanswered(-time.Hour), false},
	} {
		t.Run(name, func(t *testing.T) {
			p := deletionPass(t, drift.Record{Unanswered: test.unanswered})
			err := p.end(t.Context(), &ending{"Normal", "Detached", "", true})
			if waits := err == nil && p.result.Phase == engine.Postponed && p.result.After > 0; waits != test.waits {
				t.Errorf("the pass ended with %+v and %v", p.result, err)
			}
		})
	}
}
