package intercept

import (
	"github.com/klauspost/compress/s2"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/rules"
)

// maxPendingBytes bounds all pending requests together. Without its request, a baseline waits for the caller's next PUT.
const maxPendingBytes = 16 << 20

// pendingRequest is a request whose baseline is awaited. It is compressed, since an operation can run for hours.
type pendingRequest struct {
	compressed []byte
	rules      *rules.Set
	apiVersion string
}

// keepPending keeps the PUT's request until its baseline is taken, if there is room.
func (c *check) keepPending() {
	r := c.resource
	r.dropPending()
	var compressed []byte
	c.parsing(func() { compressed = append(compressed, s2.Encode(nil, c.Body)...) }, c.Body) // The encoder's buffer is as long as the body.
	r.pending = &pendingRequest{compressed: compressed, rules: c.rules, apiVersion: c.apiVersion}
	if r.tracker.pendingBytes.Add(int64(len(compressed))) > maxPendingBytes {
		r.dropPending()
	}
}

func (r *resource) dropPending() {
	if r.pending != nil {
		r.tracker.pendingBytes.Add(-int64(len(r.pending.compressed)))
		r.pending = nil
	}
}

// settlePending returns the record with a baseline, if the body reflects the pending request.
func (x *exchange) settlePending(r *resource, record drift.Record, observed drift.Observation) (settled drift.Record, ok bool) {
	if r.pending == nil || !record.At(drift.StageSucceeded) {
		return record, false
	}
	// The request is about as large as the resource, and is unpacked only once it is our turn.
	x.parsing(func() {
		sent, err := s2.Decode(nil, r.pending.compressed)
		if err != nil {
			return
		}
		request, err := drift.NewRequest(x.Key, r.pending.rules, drift.Desired{ID: r.id.String(), APIVersion: r.pending.apiVersion, Body: sent})
		if err == nil {
			settled, ok = request.Settle(record, observed, x.now())
		}
	}, observed.Body, observed.Body)
	return settled, ok
}
