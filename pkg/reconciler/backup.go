package reconciler

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/state"
)

// takeOverBackup stores a record that came with a restored object as the object's own.
// That record owns nothing yet, so the finalizer that came with it no longer proves ownership either.
func (p *pass[T]) takeOverBackup(ctx context.Context) error {
	if p.engine.Store.Load(p.holder).Source != state.Nowhere {
		return nil
	}
	record := recordOf(p.opts.Key, p.obj)
	if !record.Restored {
		return nil
	}
	if _, err := p.engine.Store.Commit(ctx, p.holder, record); err != nil {
		return err
	}
	p.event(ctx, corev1.EventTypeNormal, "Restored", "Sync", "Took over the record of an earlier object of this name, for "+record.ID)
	return nil
}

// finalizerWasCopied reports whether the finalizer came with the manifest, as in a copy or a backup, and the object has no record of its own.
// An operator's own finalizer may be older than its use of this package, so that one counts as copied only beside a record.
func (p *pass[T]) finalizerWasCopied() bool {
	if !ownership.DoubtsFinalizer(*p.adapter.Conditions(p.obj)) || !p.holder.has(p.holder.finalizer) {
		return false
	}
	mayPredate := p.holder.finalizer != goal.Finalizer && p.holder.Annotations()[state.RecordAnnotation] == ""
	return !mayPredate && p.engine.Store.Load(p.holder).Source == state.Nowhere
}

// writeFinalizerCopied keeps the doubt in the status, since each apply of the manifest can bring the finalizer back.
func (p *pass[T]) writeFinalizerCopied() {
	switch conditions, record := p.adapter.Conditions(p.obj), p.record(); {
	case record.Owns():
		meta.RemoveStatusCondition(conditions, ownership.ConditionFinalizerCopied)
	case p.copied:
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: ownership.ConditionFinalizerCopied, Status: metav1.ConditionTrue, Reason: "NotOwnedYet",
			Message: "The finalizer came with the manifest. Until a sync makes the resource this object's own, deleting the object deletes nothing in Azure",
		})
	}
}

// dropBackupOfAnother lets a restored object name another resource than it did, as after a move to a new subscription.
func (p *pass[T]) dropBackupOfAnother(ctx context.Context, id arm.ID) error {
	record := p.record()
	if !record.OnlyRestored() || record.ID == "" || strings.EqualFold(record.ID, id.String()) || p.obj.GetDeletionTimestamp() != nil {
		return nil
	}
	if err := p.holder.disown(ctx); err != nil {
		return err
	}
	p.engine.Store.Forget(p.holder.Owner())
	return nil
}

// bindToName stores a record of an earlier release once more, so that it can be restored.
// It follows a sync that has settled, so these writes are spread over a period.
func (p *pass[T]) bindToName(ctx context.Context) (err error) {
	if p.result.Record.Sequence != 0 && !state.BoundToName(p.holder.Annotations()) {
		p.result.Record, err = p.engine.Store.Commit(ctx, p.holder, p.result.Record)
	}
	return err
}
