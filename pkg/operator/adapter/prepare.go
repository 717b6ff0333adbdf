package adapter

import (
	"context"
	"errors"
	"time"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/reconciler"
)

const (
	// An object that arrives with a write in flight is left alone for a while, so that its last shard can store what it learns.
	// handoverGrace covers a poll, and replyGrace the time limits of a PUT and of storing its outcome.
	handoverGrace = 2 * time.Second
	replyGrace    = 2 * time.Minute
)

// Prepare waits for other shards and objects, and then pins the credential, which must be durable before its first use.
func (a *adapter) Prepare(ctx context.Context, obj *v1alpha1.ARMResource, _ arm.ID) error {
	if err := a.takeOver(obj); err != nil {
		return err
	}
	if err := a.awaitDependents(ctx, obj); err != nil {
		return err
	}
	_, secret, _ := a.credentialOf(ctx, obj) // Connect reports what is wrong with the credential.
	return a.pin(ctx, obj, secret)
}

// takeOver fails while another shard may be at work on the object. Two records of one write would cost a PUT.
func (a *adapter) takeOver(obj *v1alpha1.ARMResource) error {
	if a.others == nil {
		return nil
	}
	if !a.isOurs(obj) {
		return reconciler.Paced(time.Second) // It has left, as the cache is about to learn. This keeps its status as it is.
	}
	m := a.memoryOf(obj)
	if m.takenOver {
		return nil
	}
	if m.arrived.IsZero() {
		m.arrived = time.Now()
	}
	record := a.recordOf(obj)
	if record.Write != nil && time.Since(m.arrived) < handoverGrace || record.At(drift.StageSent) && time.Since(record.Write.Since) < replyGrace {
		return reconciler.Waiting(reasonHandover, errors.New("the object has moved to this shard during a write, and waits until its previous shard has recorded the outcome"))
	}
	m.takenOver = true
	return nil
}
