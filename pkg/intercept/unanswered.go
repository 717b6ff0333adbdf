package intercept

import (
	"context"
	"net/http"

	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/state"
)

// send forwards a write, if the gate allows it. The reply is nil if the outcome is unknown, and so the write may land after later ones.
func (x *exchange) send(ctx context.Context, r *resource) (resp *http.Response, _ *read, err error) {
	var refused bool
	carried := x.carrier != nil && x.carrier.body != nil
	if carried {
		resp, refused, err = x.carrier.send(ctx, r)
	} else {
		resp, refused, err = x.attempt(ctx, r, x.Forward)
	}
	if refused {
		return resp, &read{Response: armwire.Response{Status: resp.StatusCode}}, nil
	}
	if err == nil && (resp.StatusCode/100 == 2 || observe.Refusal(resp.StatusCode)) {
		// The caller meets the same error when it reads the body.
		reply, err := buffer(x.Request, resp)
		//safeguard:foreign-reply-to-an-intercepted-put
		foreign := err == nil && reply.Foreign()
		if err == nil && !foreign {
			if carried {
				reply.conditional = x.carrier.live.conditional // Our own conditions do not count, and hidden ones show on the read too.
			}
			return resp, reply, nil
		}
	}
	r.unanswered = drift.Unanswered{Time: x.now()}
	return resp, nil, err
}

// withUnanswered adds a write of unknown outcome that the record lacks, because it was removed or could not be stored.
func (x *exchange) withUnanswered(r *resource, record drift.Record) drift.Record {
	//safeguard:late-put-outlives-its-record
	if r.unanswered.MayLand(x.now()) && (record.Unanswered == nil || record.Unanswered.Time.Before(r.unanswered.Time)) {
		record.Unanswered = new(r.unanswered)
	}
	return record
}

// mayLand returns the resource's write of unknown outcome, if that may still be applied, and otherwise nil.
func (x *exchange) mayLand(ctx context.Context, r *resource) *drift.Unanswered {
	holder, _ := x.records.Peek(ctx, r.id)
	if holder == nil {
		return nil
	}
	record := x.load(r, holder).Record
	if unanswered := record.Voided().Unanswered; unanswered != nil && unanswered.MayLand(x.now()) {
		return unanswered
	}
	return nil
}

// storeUnanswered tells other replicas, and this one after a restart, of a write that no tombstone stands for.
func (x *exchange) storeUnanswered(ctx context.Context, r *resource, unanswered *drift.Unanswered) {
	if unanswered == nil {
		return
	}
	_, err := x.update(context.WithoutCancel(ctx), r, func(holder state.Holder) *drift.Record {
		current := x.load(r, holder).Record
		record := current.Doubted()
		record.ID, record.Unanswered = r.id.String(), unanswered
		return &record
	})
	if err != nil {
		x.Logger.WarnContext(ctx, "Cannot record that a write got no clear answer and may still be applied", "id", r.id.String(), "error", err)
	}
}
