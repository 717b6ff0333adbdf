package reconciler

import (
	"cmp"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
)

const (
	jitter     = 0.1
	maxBackoff = 5 * time.Minute
	// recheck is how often we poll for something that has no watch.
	recheck = 30 * time.Second
	// syncedAtOnce is how many objects at rest are synced right after a start. The rest wait for their slots.
	syncedAtOnce = 16
)

// occasion says why this pass takes place.
func (p *pass[T]) occasion() engine.Occasion {
	if p.hinted() {
		return engine.Hinted
	}
	if wakeAt := p.memory.wakeAt; !wakeAt.IsZero() {
		if p.now().Before(wakeAt) {
			return engine.Prompted
		}
		return engine.Due
	}
	switch {
	case !p.wasReady():
		return engine.Prompted
	case p.started.Add(1) <= syncedAtOnce:
		return engine.Due
	}
	return engine.Startup
}

func (p *pass[T]) wasReady() bool {
	ready := meta.FindStatusCondition(*p.adapter.Conditions(p.obj), conditionReady)
	return ready != nil && ready.Status == metav1.ConditionTrue && ready.ObservedGeneration == p.obj.GetGeneration()
}

// afterConflict schedules another pass for an object that someone else changed during this one.
func (m *memory) afterConflict() reconcile.Result {
	m.conflicts++
	return reconcile.Result{RequeueAfter: min(50*time.Millisecond<<min(m.conflicts, 20), recheck), Priority: new(0)}
}

// count counts failed passes. A pass that only waits leaves the count as it is. If it reset the count, a DELETE whose operation
// always fails would never back off, and an object that waits for a list between failed GETs would stay Ready through an outage.
func (m *memory) count(needsBackoff bool, phase engine.Phase) {
	if needsBackoff {
		m.failedPasses++
	} else if phase != engine.Deleting && phase != engine.Paced && phase != engine.Postponed {
		m.failedPasses = 0
	}
}

// needsBackoff reports whether the pass failed, or has to wait for an unknown time. Either way the next one backs off.
func (s *step) needsBackoff() bool {
	return s.cause() != nil || s.result.Phase == engine.Waiting && s.result.After == 0
}

// next schedules the next pass. Errors are not returned to controller-runtime, which would then ignore Retry-After.
func (s *step) next() reconcile.Result {
	pace := cmp.Or(max(s.period, 0), drift.DefaultPeriod)
	backoff := func(limit time.Duration) time.Duration {
		return wait.Jitter(min(time.Second<<min(max(s.memory.failedPasses-1, 0), 20), limit, pace), jitter)
	}
	marked, _ := errors.AsType[*adapterError](s.err)
	after, priority := s.result.After, 0

	switch {
	case marked != nil && marked.stalled && marked.reason != reasonDuplicate && !s.deleting:
		after, priority = wait.Jitter(pace, jitter), handler.LowPriority
	case marked != nil, s.policy == Skip && s.result.Phase == engine.Waiting:
		after = backoff(recheck)
	case s.err != nil:
		after = backoff(maxBackoff)
		if azure, ok := errors.AsType[*arm.Error](s.err); ok {
			after = max(after, azure.RetryAfter)
		}
	case s.result.Phase == engine.Settled:
		if routine := s.result.Next; routine > 0 {
			after = min(routine, cmp.Or(after, routine))
		}
		priority = handler.LowPriority
	case s.result.CatchesUp, s.result.Routine && (s.result.Phase == engine.Paced || s.result.Phase == engine.Postponed):
		priority = handler.LowPriority
	case s.needsBackoff() && s.result.Sent == nil, after == 0:
		// The backoff of a PUT is the engine's, since the record holds it. Any other is ours.
		after = max(wait.Jitter(after, jitter), backoff(maxBackoff))
	}
	return reconcile.Result{RequeueAfter: after, Priority: &priority}
}
