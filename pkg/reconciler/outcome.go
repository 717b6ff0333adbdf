package reconciler

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/metrics"
	"github.com/putless/putless/pkg/state"
)

// outcome ends a call, as writing the status ends a pass.
func (c *call) outcome(ctx context.Context) (Outcome, error) {
	c.announcePut(ctx)
	if c.ended != nil {
		c.known.last = summary{condition: conditionReady, reason: c.ended.reason}
		c.opts.Metrics.Untrack(c.known.key)
		return Outcome{Done: true, Reason: c.ended.reason, Message: c.ended.note}, nil
	}
	record := c.record()
	outcome := Outcome{Live: c.result.Live, Drifted: c.foundDrift(), Ownership: owned.Text(record.Owned, c.address.ID.String())}
	if sent := c.result.Sent; sent != nil {
		outcome.Put = &Put{Time: sent.Record.LastPut.Time, Reason: string(sent.Reason), Paths: sent.Shown()}
	}
	if cause := c.cause(); errors.Is(cause, state.ErrConflict) || apierrors.IsConflict(cause) {
		c.err, c.result.Err, c.result.Phase, c.result.After = nil, nil, engine.Postponed, c.memory.afterConflict().RequeueAfter
	} else if err := c.failure(ctx); err != nil {
		return outcome, err
	} else {
		c.memory.conflicts = 0
	}

	c.memory.count(c.needsBackoff(), c.result.Phase)
	if c.result.Next > 0 {
		c.result.Next = wait.Jitter(c.period, jitter) // With a slot for each of its resources, the owner would be synced once for each.
	}
	said := c.summarize(ctx)
	outcome.RequeueAfter, outcome.Reason, outcome.Message = c.next().RequeueAfter, said.reason, shorten(said.message, maxMessageBytes)
	outcome.Done, outcome.Stalled = said.condition == conditionReady, said.condition == conditionStalled
	c.track(said, record)
	return outcome, nil
}

// failure returns the error that is the caller's to handle, if the step had one.
func (c *call) failure(ctx context.Context) error {
	cause := c.cause()
	_, isMarked := errors.AsType[*adapterError](c.err)
	_, isModifys := errors.AsType[drift.ModifyError](cause)
	if c.err != nil && !isMarked || isModifys || c.result.Phase == engine.StoreFailed {
		return cause
	}
	return ctx.Err()
}

// summarize keeps what was said last while a step has nothing new to say, as during a backoff. Only Ready has to be earned anew.
func (c *call) summarize(ctx context.Context) summary {
	now, last := c.situation(), c.known.last
	if last.condition != "" && last.condition != conditionReady && c.known.generation == c.owner.GetGeneration() {
		now.before = &metav1.Condition{Status: metav1.ConditionFalse, Reason: last.reason}
	}
	said, news := now.summarize()
	if c.deleting && said.failure {
		said.message = withWayOut(said)
	}
	if c.announceFailure(ctx, said, last.reason); !news {
		return last
	}
	c.known.last, c.known.generation = said, c.owner.GetGeneration()
	return said
}

func (c *call) track(said summary, record drift.Record) {
	gauged := c.gauged(record)
	gauged.Drifted = c.foundDrift()
	switch {
	case said.condition == conditionStalled:
		gauged.State, gauged.StalledFor = metrics.Stalled, said.reason
	case c.deleting:
		gauged.State = metrics.Deleting
	case said.condition == conditionReady:
		gauged.State = metrics.Ready
	default:
		gauged.State = metrics.Reconciling
	}
	if c.deleting && metrics.HoldsDeletion(said.reason) {
		gauged.HeldFor = said.reason
	}
	c.opts.Metrics.Track(c.known.key, gauged)
}
