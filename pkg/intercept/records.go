package intercept

import (
	"context"
	"maps"
	"sync"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/state"
)

// Records finds the holders of records by ARM ID. It must be safe for concurrent use.
//
// Every write to a holder is exclusive. One that loses to another writer must fail with state.ErrConflict.
type Records interface {
	// Peek returns a resource's holder as last seen, or nil if it has none. It is called for every GET, so it must be cheap.
	// An error means that nothing has been seen, so the holder could have any settings.
	Peek(ctx context.Context, id arm.ID) (state.Holder, error)
	// Fetch returns a resource's holder as it is now, or nil if it has none.
	Fetch(ctx context.Context, id arm.ID) (state.Holder, error)
	// Open returns a resource's holder as it is now, and makes one if there is none.
	Open(ctx context.Context, id arm.ID) (state.Holder, error)
	// Polled returns the resource whose record has a write in flight with this drift.Write.Poll.
	Polled(ctx context.Context, poll string) (arm.ID, bool)
	// Forget removes the records of a resource and of all beneath it, and keeps their holders' settings.
	// If ARM has accepted the DELETE, a holder that is left with nothing may go too.
	Forget(ctx context.Context, id arm.ID, accepted bool) error
}

type recordsKey struct{}

// WithRecords makes the calls that carry the context keep their records in the given place.
func WithRecords(ctx context.Context, records Records) context.Context {
	return context.WithValue(ctx, recordsKey{}, records)
}

// memoryRecords keeps records for as long as the process lives.
type memoryRecords struct {
	mu      sync.Mutex
	holders map[string]*memoryHolder
	polled  map[string]arm.ID
}

func newMemoryRecords() *memoryRecords {
	return &memoryRecords{holders: map[string]*memoryHolder{}, polled: map[string]arm.ID{}}
}

func (m *memoryRecords) Peek(_ context.Context, id arm.ID) (state.Holder, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if holder := m.holders[id.Key()]; holder != nil {
		return holder, nil
	}
	return nil, nil
}

func (m *memoryRecords) Fetch(ctx context.Context, id arm.ID) (state.Holder, error) {
	return m.Peek(ctx, id)
}

func (m *memoryRecords) Open(_ context.Context, id arm.ID) (state.Holder, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.holders[id.Key()] == nil {
		m.holders[id.Key()] = &memoryHolder{records: m, id: id}
	}
	return m.holders[id.Key()], nil
}

func (m *memoryRecords) Polled(_ context.Context, poll string) (arm.ID, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	id, ok := m.polled[poll]
	return id, ok
}

func (m *memoryRecords) Forget(_ context.Context, id arm.ID, _ bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for key := range m.holders {
		if id.Contains(key) {
			m.dropLocked(key)
		}
	}
	return nil
}

func (m *memoryRecords) drop(id arm.ID) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dropLocked(id.Key())
}

func (m *memoryRecords) dropLocked(key string) {
	if holder := m.holders[key]; holder != nil {
		delete(m.polled, holder.poll)
		delete(m.holders, key)
	}
}

type memoryHolder struct {
	records     *memoryRecords
	id          arm.ID
	annotations map[string]string // replaced, never changed
	poll        string
}

func (h *memoryHolder) Owner() string { return "memory" + h.id.Key() }

func (h *memoryHolder) Annotations() map[string]string {
	h.records.mu.Lock()
	defer h.records.mu.Unlock()
	return h.annotations
}

// Annotate has no rival: the interceptor writes to a resource's holder only under that resource's lock.
func (h *memoryHolder) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	h.records.mu.Lock()
	defer h.records.mu.Unlock()
	next := map[string]string{}
	maps.Copy(next, h.annotations)
	maps.Copy(next, annotations)
	maps.DeleteFunc(next, func(_, value string) bool { return value == "" })
	delete(h.records.polled, h.poll)
	h.annotations, h.poll = next, ""
	if write := state.UnverifiedWrite(next); write != nil && write.Poll != "" {
		h.poll, h.records.polled[write.Poll] = write.Poll, h.id
	}
	return nil
}
