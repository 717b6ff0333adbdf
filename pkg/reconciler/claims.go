package reconciler

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

// claimGrace is how long an edit that removes an embedded child waits for an object that takes it over, since a tool
// may apply the parent first.
const claimGrace = 3 * time.Second

// errInGrace holds a PUT back until claimGrace is over.
var errInGrace = errors.New("an object for a child may be on its way")

// isClaimed is drift.Desired.Claimed.
func (p *pass[T]) isClaimed(ctx context.Context, child string) bool {
	id, err := arm.ParseID(child)
	if err != nil {
		return false
	}
	claimed, err := p.search(ctx).Claimed(ctx, id)
	claimed = claimed || p.self().HoldsDetached(child)
	if !claimed {
		p.unclaimed, p.claimsUnknown = true, cmp.Or(p.claimsUnknown, err)
	}
	return claimed
}

// awaitClaims holds back a PUT that may delete a child which is moving to an object of its own.
// A repair does not wait for an object that has never been synced, since that cannot have made the child.
func (p *pass[T]) awaitClaims(record drift.Record) error {
	mem, isEdit := p.memory, record.LastPut.Reason == drift.ReasonRequestChanged
	if p.unclaimed && isEdit && mem.graceFor != record.LastPut.Request {
		mem.graceFor, mem.graceEnds = record.LastPut.Request, p.now().Add(claimGrace)
	}
	switch {
	case p.unclaimed && isEdit && p.now().Before(mem.graceEnds):
		return errInGrace
	case !errors.Is(p.claimsUnknown, peers.ErrUnidentified):
		return p.claimsUnknown
	case isEdit:
		return Waiting("WaitingForChild", p.claimsUnknown)
	}
	return nil
}
