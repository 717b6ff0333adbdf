package reconciler

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/log"
)

// followLists ends a pass. An object that is not Ready must not wait for a list to be told that it is.
// The exception is one whose GETs have failed in an outage: it stays on its list, so that the fleet can catch up by lists.
func (p *pass[T]) followLists(ctx context.Context) {
	if !p.wasReady() && (p.err != nil || !p.result.CatchesUp) {
		p.engine.LeaveLists(p.holder.Owner())
	}
	if cause := p.result.Unlisted; cause != "" {
		log.FromContext(ctx).Info("A type goes back to single GETs until the next start. Give it the rule thinList to keep it there",
			"type", p.address.ID.Type(), "cause", cause)
	}
}

// owesBody reports whether the exports need a GET that the sync has not made, as when a list has answered the first after a start.
func (p *pass[T]) owesBody() bool { return p.memory.exportsReadBody && p.result.Live == nil }
