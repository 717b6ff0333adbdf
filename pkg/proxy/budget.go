package proxy

import (
	"context"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/putless/putless/pkg/arm"
)

const (
	// requestBudget and responseBudget bound the bodies that all calls together hold in memory.
	requestBudget  = 8 << 20
	responseBudget = 16 << 20
	// freeBytes is what a call may hold outside the budget, so that ordinary calls never wait behind large ones.
	freeBytes = 32 << 10

	// streamWindow is how much of a body HTTP/2 takes in while its call waits for the budget.
	streamWindow = 64 << 10
	// maxStreams is how many such windows fit in a connection's, which Go keeps under 4 MiB.
	// With more streams, the waiting calls could fill it and shut out the bodies of the admitted ones.
	maxStreams = 63
)

// budget makes calls with large bodies take turns.
type budget struct {
	requests *semaphore.Weighted

	mu        sync.Mutex
	responses int64
	// overdrawn is the one call that may exceed the budget. A call learns the size of a response when it
	// already holds others, so without this all calls could end up waiting for each other.
	overdrawn *account
	// freed is closed, and replaced, whenever a call gives back its responses.
	freed chan struct{}
}

func newBudget() *budget {
	return &budget{requests: semaphore.NewWeighted(requestBudget), freed: make(chan struct{})}
}

// account is one call's share of the budget. Only the call's own goroutine uses it.
type account struct {
	budget *budget
	// request and responses are the bytes taken from the budget, and read is all the bytes of responses.
	request, responses, read int64
}

type accountKey struct{}

func accountOf(ctx context.Context) *account { return ctx.Value(accountKey{}).(*account) }

// open returns a context with a new account, and a function that gives back all that it took.
func (b *budget) open(ctx context.Context) (context.Context, func()) {
	a := &account{budget: b}
	return context.WithValue(ctx, accountKey{}, a), a.release
}

func (a *account) release() {
	b := a.budget
	if b.requests.Release(a.request); a.responses == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.responses -= a.responses; b.overdrawn == a {
		b.overdrawn = nil
	}
	close(b.freed)
	b.freed = make(chan struct{})
}

// admit waits for room for a request's body.
func (a *account) admit(ctx context.Context, length int64) error {
	if length < 0 {
		length = arm.MaxRequestBytes
	}
	if streamsThrough := length > arm.MaxRequestBytes; streamsThrough || length <= freeBytes {
		return nil
	}
	if err := a.budget.requests.Acquire(ctx, length); err != nil {
		return err
	}
	a.request = length
	return nil
}

// grow waits for room for more of a response.
func (a *account) grow(ctx context.Context, size int64) error {
	if a.read += size; a.read <= freeBytes || size == 0 {
		return nil
	}
	for {
		freed, taken := a.take(size)
		if taken {
			return nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (a *account) take(size int64) (freed <-chan struct{}, taken bool) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.responses+size > responseBudget {
		if b.overdrawn != nil && b.overdrawn != a {
			return b.freed, false
		}
		b.overdrawn = a
	}
	b.responses, a.responses = b.responses+size, a.responses+size
	return nil, true
}

// charge counts a response's body: at once if its length is known, and otherwise as it is read.
func (a *account) charge(ctx context.Context, body io.ReadCloser, length int64) (io.ReadCloser, error) {
	switch {
	case length < 0:
		return &meteredBody{body, func(size int64) error { return a.grow(ctx, size) }}, nil
	case length > arm.MaxResponseBytes:
		return body, nil // It streams through.
	}
	return body, a.grow(ctx, length)
}

type meteredBody struct {
	io.ReadCloser
	grow func(size int64) error
}

func (b *meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if refused := b.grow(int64(n)); refused != nil {
		return n, refused
	}
	return n, err
}
