package reconciler

import (
	"context"
	"errors"
	"sync"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
)

// Policy says what may be written to Azure for an object.
type Policy = goal.Policy

// The policies.
const (
	// Manage creates, repairs and deletes the resource.
	Manage = goal.Manage
	// Skip only reads it.
	Skip = goal.Skip
	// DetachOnDelete manages it, but leaves it in Azure when the object is deleted.
	DetachOnDelete = goal.DetachOnDelete
)

// ParsePolicy refuses any value but those of the policies.
func ParsePolicy(text string) (Policy, error) { return goal.ParsePolicy(text) }

// readPermissions reads all that says what may be written.
func (p *pass[T]) readPermissions(ctx context.Context) error {
	namespace := sync.OnceValues(func() (map[string]string, error) { return p.inherited(ctx) })
	permissions, err := goal.PermissionsOf(p.obj.GetAnnotations(), namespace, goal.Permissions{
		Policy: p.opts.DefaultPolicy, Restraint: drift.Restraint{ReportOnly: p.opts.ReportOnly, Paused: p.opts.Paused},
	})
	p.policy, p.restraint = permissions.Policy, permissions.Restraint
	return invalidGoal(err)
}

// onlyWatches is false for an invalid policy: a typo must not cost an object its resource.
func (r *reconciler[T]) onlyWatches(ctx context.Context, obj T) (bool, error) {
	namespace := func() (map[string]string, error) { return r.namespaces.Annotations(ctx, obj.GetNamespace()) }
	policy, err := goal.PolicyOf(obj.GetAnnotations(), namespace, r.opts.DefaultPolicy)
	if _, misspelt := errors.AsType[*goal.Error](err); misspelt {
		return false, nil
	}
	return policy == Skip, err
}
