package reconciler

import (
	"context"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/reconciler/internal/peers"
)

// contest fails if another object keeps this one from its resource, and has this one give up what it had.
func (p *pass[T]) contest(ctx context.Context) error {
	others, err := p.search(ctx).Namesakes(ctx, p.address.ID)
	if len(others) == 0 || err != nil {
		return err
	}
	self := p.self()
	//safeguard:contest
	rival := self.Rival(others.Objects())
	if rival == nil {
		return nil
	}
	record := p.record()
	lost := record.Disowned(ownership.Decide(ownership.Facts{State: record.Owned, Rival: true}))
	if record.Owned.MayWrite() {
		// Ownership that is given up cannot be taken back, so the cache's word is not enough.
		if _, err := others.Get(rival).ReadAfresh(ctx); err != nil {
			return err
		}
		if err := p.tell(ctx, peers.Peers{others.Get(rival)}); err != nil {
			return err
		}
		// Otherwise the record would raise the condition again.
		if lost, err = p.engine.Store.Commit(ctx, p.holder, lost); err != nil {
			return err
		}
	}
	if record.Owned.Reason != ownership.Duplicate { // The condition may not name the rival, and an administrator needs to know.
		log.FromContext(ctx).Info("Another object manages the resource", "object", rival.String())
	}
	p.result.Record, p.stepped = lost, true
	advice := "To watch the resource from here, set " + annotation.Policy + ": skip"
	if rival.Namespace == p.obj.GetNamespace() {
		advice = fmt.Sprintf("If this is a rename, delete %s, which then hands the resource over. %s", rival, advice)
	}
	return Invalid(reasonDuplicate, fmt.Errorf("%s already manages %s. %s", rival.NameFor(self), p.address.ID, advice))
}

// reserve puts a PUT or a DELETE off while another object of this process has written the resource, and the cache has yet to show that.
func (p *pass[T]) reserve(record drift.Record) error {
	//safeguard:reservation
	if !p.peers.Reserve(p.obj.GetUID(), peers.At(p.address.ID), record.Owned.Owns() && record.Owned.Written) {
		return Paced(time.Second)
	}
	return nil
}

// releaseUnlessWritten keeps an object from blocking a resource that it has never written, and may have no right to.
func (p *pass[T]) releaseUnlessWritten() {
	record := p.record()
	writing := record.Write != nil || record.Unanswered != nil && record.Unanswered.MayLand(p.now())
	if p.released || p.policy == Skip || !record.Owned.MayWrite() || !record.Owned.Written && !writing {
		p.peers.Release(p.obj.GetUID())
	}
}
