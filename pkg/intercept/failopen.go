package intercept

import (
	"context"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// reasonFailOpen labels the PUTs that are forwarded unchecked because FailOpen says so.
const reasonFailOpen drift.Reason = "FailOpen"

// FailOpen lets a write through even if its record cannot be voided, and takes on the duty to void that later.
// It must be safe for concurrent use.
type FailOpen interface {
	// Distrusts reports whether the resource's record may have missed a write, and so must not be used.
	Distrusts(id arm.ID) bool
	// Miss is called before a write that the record will miss. Once that is over, done gets the resource's last write of unknown outcome.
	Miss(id arm.ID) (done func(drift.Unanswered))
}

func (i *Interceptor) open(r *resource) bool { return i.FailOpen != nil && i.FailOpen.Distrusts(r.id) }

// miss announces a write that the store could not be told of, and returns a function to call after it.
func (x *exchange) miss(r *resource) func() {
	if x.FailOpen == nil {
		return func() {}
	}
	done := x.FailOpen.Miss(r.id)
	return func() { done(r.unanswered) }
}

// mayRefuse reports whether a write is refused when its record cannot be voided.
func (i *Interceptor) mayRefuse() bool { return !i.DryRun && i.FailOpen == nil }

// Void voids the record of a resource that may have missed a write, and notes in it one that may still land.
func (i *Interceptor) Void(ctx context.Context, id arm.ID, unanswered drift.Unanswered) error {
	r, err := i.tracker.lock(ctx, id, i.now())
	if err != nil {
		return err
	}
	defer r.unlock()
	x := &exchange{Interceptor: i, records: i.Records}
	if _, err := x.void(ctx, r); err != nil {
		return err
	}
	if unanswered.MayLand(i.now()) && unanswered.Time.After(r.unanswered.Time) {
		r.unanswered = unanswered
	}
	if r.unanswered.MayLand(i.now()) {
		x.storeUnanswered(ctx, r, new(r.unanswered))
	}
	return nil
}
