package reconciler

import (
	"context"

	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

// handOver gives the heir the record and the finalizer in one conditional write, and then the conditions, while this object
// still has its own. So the resource has an owner at every moment, and the heir needs no PUT if it asks for the same.
func (p *pass[T]) handOver(ctx context.Context, to peers.Peer, hasIt bool) error {
	if err := p.tell(ctx, peers.Peers{to}); err != nil {
		return err
	}
	heir, err := to.ReadAfresh(ctx)
	if err != nil {
		return err
	}
	if bequeather, ok := p.adapter.(Bequeather[T]); ok && to.Of == p.peers {
		if err := bequeather.Bequeath(ctx, p.obj, heir.(T), p.address.ID); err != nil {
			return err
		}
	}
	record, theirs := p.record(), to.Of.Owned(heir).Record()
	if hasIt || theirs.Owned.Owns() && theirs.Owned.Written {
		record = theirs
		record.ID = p.address.ID.String()
	} else {
		record.ID, record.APIVersion, record.Deletion = p.address.ID.String(), p.address.APIVersion, nil
		//safeguard:heir-has-not-adopted
		record.HandedOver = true
		record.Sequence, record.Unsure = max(record.Sequence, theirs.Sequence), nil
		if err := to.Of.Commit(ctx, heir, record); err != nil {
			return err
		}
	}
	//safeguard:heir-gets-the-condition
	if err := to.Of.StoreOwned(ctx, heir, record); err != nil {
		return err
	}
	return p.release(ctx, "HandedOver", "Left the resource in Azure, and handed it over to "+heir.GetName())
}
