package proxy

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/state"
)

const (
	// refreshAfter is how stale lastSeen may grow, and so how seldom a Baseline at rest is written.
	refreshAfter = 24 * time.Hour
	// minCollectAfter keeps a resource that is in use from looking unseen between two refreshes.
	minCollectAfter  = 2 * refreshAfter
	defaultTidyEvery = 10 * time.Minute
)

// tidy notes which Baselines are in use and collects the others, until ctx ends.
// Every replica does so: each write is conditional, so one of them wins.
func (b *baselines) tidy(ctx context.Context, every, collectAfter time.Duration) {
	for ticks := time.Tick(every); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		err := b.refresh(ctx)
		if err == nil && collectAfter > 0 {
			err = b.collect(ctx, collectAfter)
		}
		if err != nil && ctx.Err() == nil {
			b.log.Warn("Cannot update lastSeen on Baselines or delete unused ones, and will try again", "error", err)
		}
	}
}

func (b *baselines) refresh(ctx context.Context) error {
	for name := range b.seen.Range {
		if object := b.cached(name.(string)); object != nil && b.unseenFor(object) > refreshAfter {
			if _, err := b.patch(ctx, object, summarizeLastPut); err != nil && !errors.Is(err, state.ErrConflict) {
				return err
			}
		}
		b.seen.Delete(name)
	}
	return nil
}

// summarizeLastPut adds the summary that releases up to 0.2.0 did not write.
func summarizeLastPut(object *v1alpha1.Baseline) {
	if put := object.Status.LastPut; put != nil {
		object.Status.LastPut = v1alpha1.NewPut(put.Time.Time, put.Reason, put.Paths)
	}
}

func (b *baselines) collect(ctx context.Context, after time.Duration) error {
	for _, item := range b.informer.GetStore().List() {
		object := item.(*v1alpha1.Baseline)
		if _, inUse := b.seen.Load(object.Name); inUse || b.unseenFor(object) <= after {
			continue
		}
		switch err := b.api.Delete(ctx, object.DeepCopy(), client.Preconditions{ResourceVersion: &object.ResourceVersion}); {
		case err == nil:
			b.log.Info("Deleted a Baseline, because its resource has had no request for the time set by --collect-after", "id", object.Spec.ID)
		case !apierrors.IsNotFound(err) && !apierrors.IsConflict(err):
			return err
		}
	}
	return nil
}

func (b *baselines) unseenFor(object *v1alpha1.Baseline) time.Duration {
	if object.Status.LastSeen.IsZero() {
		return b.now().Sub(object.CreationTimestamp.Time)
	}
	return b.now().Sub(object.Status.LastSeen.Time)
}
