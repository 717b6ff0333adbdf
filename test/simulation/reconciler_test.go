package simulation

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/reconciler"
)

// putless is the real pkg/reconciler, with an adapter for widgets.
type putless struct {
	*process
	manager *stubManager
	working client.ObjectKey
	retries workqueue.TypedRateLimiter[client.ObjectKey]
}

var theReconciler = contender{name: "the reconciler", start: startPutless, manages: true}

func startPutless(ctx context.Context, p *process) operator {
	o := &putless{process: p, manager: newManager(p), retries: workqueue.DefaultTypedItemBasedRateLimiter[client.ObjectKey]()}
	options := reconciler.Options{Client: p.newClient(), Key: p.key, Rules: p.world.rules(), SyncPeriod: period}
	p.world.check(reconciler.Setup(o.manager, &Widget{}, o, options, func(b *builder.Builder) {
		b.WithOptions(controller.Options{
			NewQueue: func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
				return stubQueue{process: p}
			},
		})
	}))
	p.world.check(o.manager.controller.Warmup(ctx))
	return o
}

func (o *putless) observe(c change) {
	if c.before == nil && c.after == nil {
		for _, user := range o.informed.objects {
			o.enqueue(client.ObjectKeyFromObject(user), 0)
		}
	}
	for _, handler := range o.manager.cache.handlers {
		switch {
		case c.before != nil && c.after != nil:
			handler.OnUpdate(c.before, c.after)
		case c.after != nil:
			handler.OnAdd(c.after, false)
		case c.before != nil:
			handler.OnDelete(c.before)
		}
	}
}

func (o *putless) reconcile(ctx context.Context, key client.ObjectKey) time.Duration {
	o.working = key
	if obj := o.world.cluster.find(key); obj != nil {
		o.world.ledger.notePass(obj)
	}
	result, err := o.manager.controller.Reconcile(ctx, reconcile.Request{NamespacedName: key})
	if err != nil {
		return o.retries.When(key)
	}
	o.retries.Forget(key)
	return result.RequeueAfter
}

func (o *putless) Locate(_ context.Context, obj *Widget) (reconciler.Address, error) {
	if client.ObjectKeyFromObject(obj) == o.working {
		o.subject = obj
	}
	return reconciler.Address{ID: o.world.id, APIVersion: apiVersion}, nil
}

func (o *putless) Desire(_ context.Context, obj *Widget) (reconciler.Desired, error) {
	return reconciler.Desired{Body: obj.body(o.informed.password)}, nil
}

func (o *putless) Conditions(obj *Widget) *[]metav1.Condition { return &obj.Status.Conditions }

func (o *putless) Export(context.Context, *Widget, reconciler.Live) error {
	o.world.syncs++
	return nil
}
