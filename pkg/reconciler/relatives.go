package reconciler

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
	"github.com/putless/putless/pkg/rules"
)

// tell notes on other objects that the resource is to stay, since this object will not always be there to say so.
//
//safeguard:detach-is-noted
func (p *pass[T]) tell(ctx context.Context, others peers.Peers) error {
	self := p.self()
	for _, other := range others {
		added := self.NotesFor(other.Object)
		if cached := other.Of.Owned(other.Cached); cached.Notes(added...) == cached.Notes() {
			continue
		}
		err := other.Edit(ctx, func(current client.Object) error {
			return p.holderOf(current).setNotes(ctx, other.Of.Owned(current).Notes(added...))
		})
		// A stranger must not hold this object up by leaving no room for the note.
		if err != nil && (other.CountsFor(self) || !apierrors.IsInvalid(err)) {
			return err
		}
	}
	return nil
}

// tellOfForeignResource is for an object that has found a resource which it does not own. Such an object has no finalizer,
// so it cannot wait for its own deletion to tell its ancestors' owners. That includes a group, whose list does not show everything.
func (p *pass[T]) tellOfForeignResource(ctx context.Context, rules *rules.Set) error {
	state := p.record().Owned
	watches := p.policy == Skip && p.result.Live != nil && !state.MayWrite()
	if !watches && state.Reason != ownership.AlreadyExists || rules.AlwaysExists() || rules.ComesWithParent() {
		return nil
	}
	above, err := p.search(ctx).Above(ctx, p.address.ID)
	if err != nil {
		return err
	}
	return p.tell(ctx, slices.DeleteFunc(above, func(other peers.Peer) bool { return !other.MayWrite() }))
}

// disownBeneath tells the objects that stay that their resources have gone with this one. They may be waiting for their parent,
// and so send no GET. If they stayed owners, they would write or delete whatever someone else makes there next.
func (p *pass[T]) disownBeneath(ctx context.Context, others peers.Peers) error {
	self := p.self()
	for _, other := range others {
		if other.Deleting || !other.Owns() || !other.IsBeneath(self) || !other.CountsFor(self) {
			continue
		}
		if err := other.Edit(ctx, func(current client.Object) error {
			record := vanished(other.Of.Owned(current).Record())
			if err := other.Of.Commit(ctx, current, record); err != nil {
				return err
			}
			return other.Of.StoreOwned(ctx, current, record)
		}); err != nil {
			return err
		}
	}
	return nil
}

// vanished returns the record of an object whose resource is known to be gone.
func vanished(record drift.Record) drift.Record {
	record.Owned = ownership.Decide(ownership.Facts{State: record.Owned, Sight: ownership.Missing})
	return record
}
