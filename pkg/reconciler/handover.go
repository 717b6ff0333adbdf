package reconciler

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/state"
)

// renameGrace is how long a deletion waits for a new object for the same resource, since a tool may prune the old one before it applies the new.
// It counts from the deletionTimestamp, which is cut to whole seconds.
const renameGrace = 3 * time.Second

// graceLeft ignores a timestamp in the future, which comes from a clock that is off.
func (p *pass[T]) graceLeft() time.Duration {
	if waited := p.now().Sub(p.obj.GetDeletionTimestamp().Time); waited >= 0 {
		return max(renameGrace-waited, 0)
	}
	return 0
}

// handOver gives the resource to the oldest object in the namespace that waits for it, and returns its name, or "" if there is none.
func (p *pass[T]) handOver(ctx context.Context) (string, error) {
	record := p.record()
	if record.Sequence == 0 && p.claimed() {
		record = state.AfterUnknownWrites(drift.Record{Written: true}, p.obj.GetAnnotations())
	}
	//safeguard:handover
	if !record.MayHaveWritten() || deletionAccepted(record) {
		return "", nil
	}
	waiting, err := p.namesakes(ctx, p.obj.GetNamespace(), recordLost, unclaimed)
	if err != nil {
		return "", err
	}
	slices.SortFunc(waiting, func(a, b peer[T]) int {
		return a.obj.GetCreationTimestamp().Compare(b.obj.GetCreationTimestamp().Time)
	})
	for _, candidate := range waiting {
		heir := p.kind.DeepCopyObject().(T)
		if err := p.apiReader.Get(ctx, client.ObjectKeyFromObject(candidate.obj), heir); apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return "", err
		}
		if heir.GetUID() == candidate.obj.GetUID() && heir.GetDeletionTimestamp() == nil {
			return heir.GetName(), p.bequeath(ctx, heir, record)
		}
	}
	return "", nil
}

// deletionAccepted reports whether it is too late to keep the resource. An object that waits for it will create it again.
func deletionAccepted(record drift.Record) bool {
	if record.At(drift.StageDeleting) {
		return true
	}
	return record.Deletion != nil && record.Deletion.Answer != "" && record.Deletion.Answer != drift.DeleteDenied
}

// bequeath copies the record and the finalizer to the new owner in one conditional write, while this object still has its own.
// So the resource has an owner at every moment, and the heir needs no PUT if it asks for the same.
func (p *pass[T]) bequeath(ctx context.Context, heir T, record drift.Record) error {
	record.Deletion = nil
	if record.ID == "" {
		record.ID, record.APIVersion = p.address.ID.String(), p.address.APIVersion
	}
	record.Sequence = max(record.Sequence, recordOf(p.opts.Key, heir).Sequence)
	// Use a separate store: only the new owner's worker, which may be in another shard, may touch its entry in the engine's.
	_, err := state.NewStore(p.opts.Key, !p.opts.NoSnapshots).Commit(ctx, p.holderOf(heir), record)
	return err
}
