package importer

import (
	"context"
	"errors"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/rules"
)

const maxAttempts = 4

// reader keeps within the pacing, and tries again where that may help.
type reader struct{ azure *arm.Client }

// get reads a resource, with the second GETs that its rules ask for.
func (r reader) get(ctx context.Context, id arm.ID, apiVersion string, set *rules.Set) observe.Reading {
	first := r.read(ctx, id, set, func() observe.Reading { return observe.Get(ctx, r.azure, id, apiVersion, set) })
	return first.WithParts(id, set, func(second observe.Second) observe.Reading {
		return r.read(ctx, second.ID, nil, func() observe.Reading { return second.Get(ctx, r.azure, apiVersion) })
	})
}

func (r reader) read(ctx context.Context, id arm.ID, set *rules.Set, send func() observe.Reading) (reading observe.Reading) {
	err := r.paced(ctx, id, func() error {
		reading = send()
		return reading.Err
	})
	if err != nil {
		return observe.Failure(id, err, set)
	}
	return reading
}

// list returns the IDs of the pages that it could read, even with an error.
func (r reader) list(ctx context.Context, scope arm.ID, collection, apiVersion string) ([]string, error) {
	all, err := r.azure.AllPages(ctx, scope, collection, apiVersion, func(read func() error) error { return r.paced(ctx, scope, read) })
	return all.IDs, err
}

func (r reader) paced(ctx context.Context, id arm.ID, read func() error) error {
	for attempt := 1; ; {
		wait := r.azure.Admit(id, arm.Reads, arm.Urgent)
		if wait == 0 {
			err := read()
			failure, answered := errors.AsType[*arm.Error](err)
			if !answered || attempt == maxAttempts || failure.Class != arm.Throttled && failure.Class != arm.Transient {
				return err
			}
			wait = max(failure.RetryAfter, time.Duration(attempt)*time.Second/2)
			attempt++
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
