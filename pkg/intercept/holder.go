package intercept

import (
	"cmp"
	"context"

	"github.com/putless/putless/pkg/state"
)

// sight is what a write knows of its resource's holder. A read that has failed is not tried again before the write,
// since each try can take seconds.
type sight struct {
	// holder is as last seen, and nil if there is none.
	holder state.Holder
	// current says that the holder has been read from the store since ARM last answered.
	current bool
	// unreachable is why the store could not be read. unseen is why nothing at all is known of the holder.
	unreachable, unseen error

	// inherited are the annotations of the holder's Namespace, once they have been read, and uninherited is why that failed.
	inherited   map[string]string
	uninherited error
}

// Inheritor is for Records whose holders take settings from a Namespace.
type Inheritor interface {
	// Inherited returns the Namespace's annotations as they are now. It is not called for a resource at rest.
	Inherited(ctx context.Context) (map[string]string, error)
}

func (x *exchange) peek(ctx context.Context, r *resource) {
	x.holder, x.unseen = x.records.Peek(ctx, r.id)
}

// look brings the holder up to date, or says why it cannot.
func (x *exchange) look(ctx context.Context, r *resource) error {
	if !x.current && x.unreachable == nil {
		fetching, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		x.saw(x.records.Fetch(fetching, r.id))
	}
	if x.unreachable != nil {
		x.peek(ctx, r)
	}
	return x.unreachable
}

func (x *exchange) saw(holder state.Holder, err error) {
	if x.unreachable = err; err == nil {
		x.holder, x.current, x.unseen = holder, true, nil
	}
}

// readSettings brings the holder and its Namespace up to date. Without the store, the holder's settings are as last seen.
func (x *exchange) readSettings(ctx context.Context, r *resource) {
	_ = x.look(ctx, r)
	if inheritor, ok := x.records.(Inheritor); ok && x.uninherited == nil {
		reading, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		x.inherited, x.uninherited = inheritor.Inherited(reading)
	}
}

// blind returns why the resource may have restraints or rules that we know nothing of, or nil.
func (x *exchange) blind() error {
	if x.DryRun {
		return nil
	}
	return cmp.Or(x.unseen, x.uninherited)
}

func annotationsOf(holder state.Holder) map[string]string {
	if holder == nil {
		return nil
	}
	return holder.Annotations()
}
