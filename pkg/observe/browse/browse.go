// Package browse reads Azure for a command, which may wait where a reconciler would come back later.
// It is not part of the library that the manual describes, and may change in any release.
package browse

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/rules"
)

const maxAttempts = 4

// Reader keeps within the pacing, and tries again where that may help.
type Reader struct {
	Azure *arm.Client
	// GetsOnly lets no item of a list stand in for a GET.
	GetsOnly bool
}

// Get reads a resource, with the second GETs that its rules ask for.
func (r Reader) Get(ctx context.Context, id arm.ID, apiVersion string, set *rules.Set) observe.Reading {
	first := r.read(ctx, id, set, func() observe.Reading { return observe.Get(ctx, r.Azure, id, apiVersion, set) })
	return first.WithParts(id, set, func(second observe.Second) observe.Reading {
		return r.read(ctx, second.ID, nil, func() observe.Reading { return second.Get(ctx, r.Azure, apiVersion) })
	})
}

func (r Reader) read(ctx context.Context, id arm.ID, set *rules.Set, send func() observe.Reading) (reading observe.Reading) {
	err := r.Paced(ctx, id, func() error {
		reading = send()
		return reading.Err
	})
	if err != nil {
		return observe.Failure(id, err, set)
	}
	return reading
}

// List returns the pages that it could read, even with an error.
func (r Reader) List(ctx context.Context, scope arm.ID, collection, apiVersion string) (arm.Page, error) {
	return r.Azure.AllPages(ctx, scope, collection, apiVersion, func(read func() error) error { return r.Paced(ctx, scope, read) })
}

// ErrNoList says that Azure does not list the children of a type: it has no such operation, or the parent's tier lacks the feature.
var ErrNoList = errors.New("Azure does not list these") //nolint:staticcheck // It is a name.

// Children lists those of one type. Where there is no list, as is usual for a lone child named default, it looks for that.
func (r Reader) Children(ctx context.Context, parent arm.ID, childType, apiVersion string, set *rules.Set) (arm.Page, error) {
	members, err := r.List(ctx, parent, path.Base(childType), apiVersion)
	refused, answered := errors.AsType[*arm.Error](err)
	if !answered || refused.Foreign || len(members.IDs) > 0 ||
		!slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, refused.Status) {
		return members, err
	}
	if id, err := arm.NewID(parent, childType, "default"); err == nil {
		switch reading := r.Get(ctx, id, apiVersion, set); reading.Outcome {
		case drift.Found:
			return arm.Page{IDs: []string{id.String()}, Items: [][]byte{reading.Body}}, nil
		case drift.Unavailable:
			return arm.Page{}, reading.Err
		}
	}
	return arm.Page{}, fmt.Errorf("%w: %w", ErrNoList, refused)
}

// Paced runs a read of a resource once the quota allows it, and again if it is throttled or fails in a way that may pass.
func (r Reader) Paced(ctx context.Context, id arm.ID, read func() error) error {
	return r.patiently(ctx, func() time.Duration { return r.Azure.Admit(id, arm.Reads, arm.Urgent) }, read)
}

func (Reader) patiently(ctx context.Context, admit func() time.Duration, read func() error) error {
	for attempt := 1; ; {
		wait := admit()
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
