package reconciler

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/metrics"
)

// notableStretch is more sync periods between two syncs than jitter or a restart can explain.
const notableStretch = 1.2

// track notes when the next pass is scheduled, and tells the gauges how the resource is doing.
func (p *pass[T]) track(ctx context.Context, after time.Duration) {
	mem, now := p.memory, p.now()
	paced := p.result.Phase == engine.Paced
	mem.wakeAt = now.Add(after)
	if after == 0 {
		mem.wakeAt, mem.due = never, time.Time{}
	} else if !paced || mem.due.IsZero() {
		mem.due = mem.wakeAt
	}

	stretch := 0.0
	if p.period > 0 && (paced || mem.paced) && p.result.Routine {
		start := now
		if paced {
			start = mem.wakeAt
		}
		if mem.settledAt.IsZero() {
			mem.settledAt = mem.due.Add(-p.period)
		}
		stretch = start.Sub(mem.settledAt).Seconds() / p.period.Seconds()
		p.stretched.note(ctx, now, stretch, p.period)
	}
	mem.paced = paced
	if p.result.Phase == engine.Settled {
		mem.settledAt = now
	}

	gauged := p.gauged(p.record())
	gauged.State, gauged.Due, gauged.Stretch = p.state(), mem.due, stretch
	gauged.Drifted = meta.IsStatusConditionTrue(*p.adapter.Conditions(p.obj), conditionDrifted)
	if stalled := meta.FindStatusCondition(*p.adapter.Conditions(p.obj), conditionStalled); stalled != nil {
		gauged.StalledFor = stalled.Reason
	}
	if ready := meta.FindStatusCondition(*p.adapter.Conditions(p.obj), conditionReady); ready != nil && p.obj.GetDeletionTimestamp() != nil && metrics.HoldsDeletion(ready.Reason) {
		gauged.HeldFor = ready.Reason
	}
	p.opts.Metrics.Track(string(mem.uid), gauged)
}

// gauged returns what the record and the settings tell the gauges.
func (s *step) gauged(record drift.Record) metrics.Resource {
	gauged := metrics.Resource{
		InFlight: record.At(drift.StageRunning) || record.At(drift.StageDeleting), Paused: s.may.Paused,
		NotApplied: record.NotApplied() != nil, NotShown: record.NotShown() != nil,
	}
	if !s.opts.NoLearning && record.Learned() != nil {
		gauged.LearnedIn = s.address.ID.Type()
	}
	return gauged
}

// never is later than any pass.
var never = time.Unix(1<<40, 0)

func (p *pass[T]) state() metrics.State {
	switch conditions := *p.adapter.Conditions(p.obj); {
	case meta.IsStatusConditionTrue(conditions, conditionStalled):
		return metrics.Stalled
	case p.obj.GetDeletionTimestamp() != nil:
		return metrics.Deleting
	case meta.IsStatusConditionTrue(conditions, conditionReady):
		return metrics.Ready
	}
	return metrics.Reconciling
}

// stretchLog logs once each time that a lack of quota starts to delay syncs.
type stretchLog struct {
	mu    sync.Mutex
	until time.Time
}

func (s *stretchLog) note(ctx context.Context, now time.Time, stretch float64, period time.Duration) {
	if stretch < notableStretch {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.After(s.until) {
		log.FromContext(ctx).Info("The sync period is too short for ARM's quota, so routine syncs come less often than it asks. "+
			"Lengthen the period, or watch putless_sync_stretch_ratio", "period", period.String())
	}
	s.until = now.Add(max(time.Duration(3*stretch*float64(period)), time.Hour))
}
