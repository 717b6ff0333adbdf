package reconciler

import (
	"cmp"
	"context"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// claimGrace is how long an edit that removes an embedded child waits for an object that takes it over, since a tool
// may apply the parent first.
const claimGrace = 3 * time.Second

// isClaimed is drift.Desired.Claimed.
func (p *pass[T]) isClaimed(ctx context.Context, child string) bool {
	id, err := arm.ParseID(child)
	if err != nil {
		return false
	}
	claimed, err := p.search(ctx).Claimed(ctx, id)
	p.unclaimed, p.claimsUnknown = p.unclaimed || !claimed, cmp.Or(p.claimsUnknown, err)
	return claimed
}

// awaitClaims holds back the PUT of an edit that may delete a child which is moving to an object of its own.
func (p *pass[T]) awaitClaims(record drift.Record) error {
	if !p.unclaimed || record.LastPut.Reason != drift.ReasonRequestChanged {
		return nil
	}
	mem := p.memory
	if mem.editGeneration != p.obj.GetGeneration() {
		mem.editGeneration, mem.editSeen = p.obj.GetGeneration(), p.now()
	}
	if left := claimGrace - p.now().Sub(mem.editSeen); left > 0 {
		return Paced(left)
	}
	if p.claimsUnknown != nil {
		return Waiting("WaitingForChild", p.claimsUnknown)
	}
	return nil
}
