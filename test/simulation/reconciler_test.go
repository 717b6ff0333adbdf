package simulation

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/reconciler"
)

// putless is the real pkg/reconciler, with a controller for each kind.
type putless struct {
	*process
	manager *stubManager
	working client.ObjectKey
	retries workqueue.TypedRateLimiter[client.ObjectKey]
}

var theReconciler = contender{name: "the reconciler", start: startPutless, manages: true, obeys: func(level, string) bool { return true }}

func startPutless(ctx context.Context, p *process) operator {
	o := &putless{process: p, manager: newManager(p), retries: workqueue.DefaultTypedItemBasedRateLimiter[client.ObjectKey]()}
	options := reconciler.Options{
		Client: p.newClient(), Key: p.key, Rules: p.world.rules(), SyncPeriod: period, ASOAnnotations: true, Adopt: p.world.setting.AdoptsAll,
		Paused: p.flags[pausedAnnotation] == "true", DefaultPolicy: reconciler.Policy(p.flags[policyAnnotation]), ReportOnly: p.flags[onDriftAnnotation] == "report",
	}
	useQueue := func(b *builder.Builder) {
		b.WithOptions(controller.Options{
			NewQueue: func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
				return stubQueue{process: p}
			},
		})
	}
	p.world.check(reconciler.Setup(o.manager, &Widget{}, adapter[*Widget]{o}, options, useQueue))
	if p.world.setting.TwoKinds {
		p.world.check(reconciler.Setup(o.manager, &Gadget{}, adapter[*Gadget]{o}, options, useQueue))
	}
	for _, controller := range o.manager.controllers {
		p.world.check(controller.Warmup(ctx))
	}
	return o
}

func (o *putless) observe(c change) {
	if c.before == nil && c.after == nil {
		for _, user := range o.informed.objects {
			o.enqueue(client.ObjectKeyFromObject(user), 0)
		}
		return
	}
	for _, handler := range o.manager.cache.handlers[kindNamed(cmp.Or(c.before, c.after).Name)] {
		switch {
		case c.before == nil:
			handler.OnAdd(c.after.typed(), false)
		case c.after == nil:
			handler.OnDelete(c.before.typed())
		default:
			handler.OnUpdate(c.before.typed(), c.after.typed())
		}
	}
}

func (o *putless) reconcile(ctx context.Context, key client.ObjectKey) time.Duration {
	o.working = key
	if obj := o.world.cluster.find(key); obj != nil {
		o.world.referee.notePass(obj)
	}
	controller := o.manager.controllers[0]
	if kindNamed(key.Name) == "Gadget" {
		controller = o.manager.controllers[1]
	}
	result, err := controller.Reconcile(ctx, reconcile.Request{NamespacedName: key})
	if err != nil {
		return o.retries.When(key)
	}
	o.retries.Forget(key)
	return result.RequeueAfter
}

type adapter[T simulated] struct{ *putless }

func (a adapter[T]) Locate(_ context.Context, obj T) (reconciler.Address, error) {
	if client.ObjectKeyFromObject(obj) == a.working {
		a.subject = obj.widget()
	}
	id, err := arm.ParseID(obj.widget().Spec.ID)
	return reconciler.Address{ID: id, APIVersion: apiVersion}, err
}

func (a adapter[T]) Desire(_ context.Context, obj T) (reconciler.Desired, error) {
	return reconciler.Desired{Body: obj.widget().body(a.informed.password)}, nil
}

func (adapter[T]) Conditions(obj T) *[]metav1.Condition { return &obj.widget().Status.Conditions }

func (a adapter[T]) Export(context.Context, T, reconciler.Live) error {
	a.world.syncs++
	a.attempt.synced = true
	return nil
}
