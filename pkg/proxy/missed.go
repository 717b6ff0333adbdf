package proxy

import (
	"context"
	"maps"
	"sync"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// missedWrites holds the resources whose records have missed a write, until those records are void.
type missedWrites struct {
	mu    sync.Mutex
	byKey map[string]*missedWrite
}

// missedWrite is replaced and never changed, so the same pointer means that no write has begun or ended since.
type missedWrite struct {
	id         arm.ID
	inFlight   int
	unanswered drift.Unanswered
}

// add notes a resource, and changes the count of its writes in flight.
func (m *missedWrites) add(id arm.ID, inFlight int, unanswered drift.Unanswered) {
	m.mu.Lock()
	defer m.mu.Unlock()
	next := &missedWrite{id: id, inFlight: inFlight, unanswered: unanswered}
	if last := m.byKey[id.Key()]; last != nil {
		if next.inFlight += last.inFlight; last.unanswered.Time.After(unanswered.Time) {
			next.unanswered = last.unanswered
		}
	}
	m.byKey[id.Key()] = next
}

func (m *missedWrites) has(id arm.ID) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byKey[id.Key()] != nil
}

func (m *missedWrites) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.byKey)
}

// clear voids records until ctx ends, and leaves the rest for the next call.
// It passes over a write in flight, since a record made before that has landed would be wrong too.
func (m *missedWrites) clear(ctx context.Context, void func(context.Context, arm.ID, drift.Unanswered) error) error {
	m.mu.Lock()
	all := maps.Clone(m.byKey)
	m.mu.Unlock()
	for key, write := range all {
		if write.inFlight > 0 {
			continue
		}
		if err := void(ctx, write.id, write.unanswered); err != nil {
			return err
		}
		m.mu.Lock()
		if m.byKey[key] == write {
			delete(m.byKey, key)
		}
		m.mu.Unlock()
	}
	return nil
}
