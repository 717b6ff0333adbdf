package reconciler

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine"
)

// finalize removes the finalizer once the resource is gone, or is not ours to delete.
func (p *pass[T]) finalize(ctx context.Context) (err error) {
	if !p.holder.hasFinalizer() {
		p.released = true
		return nil
	}
	if p.policy, err = policyOf(p.obj.GetAnnotations(), p.opts.DefaultPolicy); err != nil {
		return err
	}
	if p.policy != Manage {
		return p.release(ctx, "Detached", "Left the resource in Azure, as the policy "+string(p.policy)+" asks")
	}
	if err := p.relocate(ctx); err != nil {
		return err
	}
	if err = p.connect(ctx); err == nil {
		err = p.claims.take(ctx, p.obj, p.address.ID)
	}
	if reasonOf(err) == reasonDuplicate {
		return p.release(ctx, "Detached", "Left the resource in Azure, since another object manages it")
	} else if err != nil {
		return err
	}

	p.result, p.stepped = p.engine.Delete(ctx, p.target()), true
	switch {
	case p.result.Phase == engine.Deleted:
		return p.release(ctx, "Deleted", "Deleted the resource in Azure")
	case p.result.Phase == engine.Abandoned:
		return p.release(ctx, "Detached", "Deleted nothing in Azure: the resource was never written, or goes only with its parent")
	case p.result.Err != nil && p.result.Phase != engine.StoreFailed:
		p.result.Err = p.scrub(ctx, p.result.Err)
	}
	return nil
}

// relocate prefers the address in the record, since what the adapter needs to work it out may be gone already.
func (p *pass[T]) relocate(ctx context.Context) error {
	record := p.record()
	err := p.locate(ctx)
	if record.ID == "" || err == nil && strings.EqualFold(record.ID, p.address.ID.String()) {
		return err
	}
	p.address.APIVersion = record.APIVersion
	p.address.ID, err = arm.ParseID(record.ID)
	return err
}

// scrub builds the request only to learn its secrets. If they are gone or have changed since the last PUT,
// nobody can say that Azure's text is free of them.
func (p *pass[T]) scrub(ctx context.Context, cause error) error {
	if goal, err := p.goal(ctx); err == nil && (p.record().LastPut == nil || goal.Request.WasSent(p.record())) {
		return p.scrubUnread(ctx, cause, goal.Request)
	}
	if azure, ok := errors.AsType[*arm.Error](cause); ok && azure.Status != 0 {
		withheld := *azure
		withheld.Message = "see the activity log for the details"
		return &withheld
	}
	return cause
}

func (p *pass[T]) release(ctx context.Context, reason, note string) error {
	if err := p.holder.setFinalizer(ctx, false); client.IgnoreNotFound(err) != nil {
		return err
	}
	p.released = true
	p.claims.release(client.ObjectKeyFromObject(p.obj))
	p.event(ctx, corev1.EventTypeNormal, reason, "Delete", note)
	return nil
}
