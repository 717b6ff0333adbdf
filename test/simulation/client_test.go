package simulation

import (
	"cmp"
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/state"
)

// reader is a client.Reader of the informer's contents, or of the cluster's own.
type reader struct {
	world    *world
	contents *contents
	// indexes has the one index of each kind.
	indexes map[string]func(*Widget) []string
}

func (r reader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	obj, isSimulated := into.(simulated)
	if !isSimulated {
		r.world.readNamespace(key.Name, into)
		return nil
	}
	found := r.contents.find(key)
	if found == nil {
		return apierrors.NewNotFound(widgets, key.Name)
	}
	*obj.widget() = *found.clone()
	return nil
}

func (r reader) List(_ context.Context, into client.ObjectList, opts ...client.ListOption) error {
	kind, options := kindOf(into), new(client.ListOptions).ApplyOptions(opts)
	var items []runtime.Object
	for _, o := range r.contents.objects {
		matches := kindNamed(o.Name) == kind && (options.Namespace == "" || options.Namespace == o.Namespace)
		if options.FieldSelector != nil {
			matches = matches && slices.Contains(r.indexes[kind](o), options.FieldSelector.Requirements()[0].Value)
		}
		if matches {
			items = append(items, o.clone().typed())
		}
	}
	return meta.SetList(into, items)
}

// kubeClient is a process's client. It reads from the informer, and a method that the model lacks panics.
type kubeClient struct {
	client.Client
	process *process
	cache   reader
}

func (c kubeClient) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	return c.cache.Get(ctx, key, into, opts...)
}

func (c kubeClient) List(ctx context.Context, into client.ObjectList, opts ...client.ListOption) error {
	return c.cache.List(ctx, into, opts...)
}

func (c kubeClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, _ ...client.PatchOption) (err error) {
	p, w := c.process, c.process.world
	defer func() {
		if p.patchFailed = p.patchFailed || err != nil; err != nil && !w.contender.manages {
			p.attempt.fenced = cmp.Or(p.attempt.fenced, p.served()) // Without the API server, the interception goes by what it last saw.
		}
	}()
	data, err := patch.Data(obj)
	w.check(err)
	parsed, err := parsePatch(data)
	w.check(err)

	if w.contender.manages && p == w.deposed { // A patch that the process froze in has passed the fence.
		return errors.New("the lease has lapsed")
	}
	p.boundary(mayFreeze)
	defer p.boundary(mayFreeze)
	if err := ctx.Err(); err != nil {
		return err
	}
	unavailable := apierrors.NewServiceUnavailable("the API server is unavailable")
	w.failWrites--
	p.unrecorded = w.failWrites >= 0 && (!w.failLate || len(parsed.Metadata.Annotations) == 0)
	if w.failWrites >= 0 && !w.failLate {
		w.logf("%s fails to patch %s", p, obj.GetName())
		return unavailable
	}
	patched, err := w.cluster.patch(client.ObjectKeyFromObject(obj), parsed)
	w.logf("%s patches %s: %s: %v", p, obj.GetName(), &parsed, err)
	p.attempt.recorded = p.attempt.recorded || err == nil && len(parsed.Metadata.Annotations) > 0
	if err == nil && parsed.Metadata.Annotations[state.HashAnnotation] != nil {
		w.unsettled = false
		clear(w.overruled)
	}
	if w.failWrites >= 0 {
		w.logf("the reply is lost")
		p.replyLost = true
		return unavailable
	}
	if err == nil {
		*obj.(simulated).widget() = *patched.clone()
		p.attempt.fenced = patched
	}
	return err
}

func (c kubeClient) Status() client.SubResourceWriter { return statusClient{client: c} }

type statusClient struct {
	client.SubResourceWriter
	client kubeClient
}

func (c statusClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
	return c.client.Patch(ctx, obj, patch)
}
