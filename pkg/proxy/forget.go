package proxy

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/state"
)

// forgottenAtOnce is how many Baselines a DELETE waits for.
const forgottenAtOnce = 10

func (b *baselines) Forget(ctx context.Context, id arm.ID, accepted bool) error {
	// The resource's own counts whether or not the watch has shown it yet.
	names := []string{baselineName(id)}
	for _, item := range b.informer.GetStore().List() {
		object := item.(*v1alpha1.Baseline)
		// A DELETE that is refused is usually tried again and again, and then finds nothing left to do.
		if object.Name != names[0] && id.Contains(object.Spec.ID) && (accepted || hasRecord(object)) {
			names = append(names, object.Name)
		}
	}
	if len(names) > forgottenAtOnce {
		rest := names[forgottenAtOnce:]
		names = names[:forgottenAtOnce]
		b.removals.Go(func() {
			if err := b.forgetEach(b.lifetime, rest, accepted); err != nil {
				b.log.Warn("Cannot remove all records beneath a resource that has had a DELETE", "id", id.String(), "error", err)
			}
		})
	}
	return b.forgetEach(ctx, names, accepted)
}

func (b *baselines) forgetEach(ctx context.Context, names []string, accepted bool) error {
	raced := func(err error) bool { return apierrors.IsConflict(err) || errors.Is(err, state.ErrConflict) }
	for _, name := range names {
		if err := retry.OnError(retry.DefaultRetry, raced, func() error { return b.forget(ctx, name, accepted) }); err != nil {
			return err
		}
	}
	b.awaitEcho(ctx, names[len(names)-1], func(cached *v1alpha1.Baseline) bool { return cached == nil || !hasRecord(cached) })
	return nil
}

// forget never deletes a Baseline that has settings: even an accepted DELETE can fail later, and leave the resource in need of them.
func (b *baselines) forget(ctx context.Context, name string, accepted bool) error {
	object, err := b.get(ctx, name)
	switch {
	case object == nil:
	case accepted && settingsOf(object) == nil:
		err = client.IgnoreNotFound(b.api.Delete(ctx, object, client.Preconditions{ResourceVersion: &object.ResourceVersion}))
	case hasRecord(object):
		_, err = b.patch(ctx, object, func(object *v1alpha1.Baseline) {
			for _, name := range []string{state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation} {
				delete(object.Annotations, name)
			}
			object.Status = v1alpha1.BaselineStatus{RecentDrifts: object.Status.RecentDrifts}
		})
	}
	return err
}

func hasRecord(object *v1alpha1.Baseline) bool {
	return object.Annotations[state.RecordAnnotation] != ""
}
