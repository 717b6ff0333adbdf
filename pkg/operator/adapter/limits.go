package adapter

import (
	"context"
	"fmt"

	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/reconciler"
)

// maxDataBytes limits the keys that one object reads from Secrets and ConfigMaps, and again those that it writes.
// It leaves room for a whole body, and for more than its expressions can handle within their cost.
const maxDataBytes = 2 * weight.MaxRequestBytes

var errTooMuchData = fmt.Errorf("larger than %w of %d MiB", weight.ErrLimit, maxDataBytes>>20)

// makeRoom fails while other heavy syncs hold the memory that this one is about to take.
func makeRoom(ctx context.Context, w weight.Weight) error {
	if wait := weight.Need(ctx, w); wait > 0 {
		return reconciler.Paced(wait)
	}
	return nil
}

// heldBytes counts the keys of Secrets and ConfigMaps that are kept for the object.
func (m *memory) heldBytes() (size int) {
	for _, in := range m.inputs {
		for _, value := range in.data {
			size += len(value.Value())
		}
	}
	return size
}
