package reconciler

import (
	"context"
	"fmt"
	"sync"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
)

// Policy says what may be written to Azure for an object.
type Policy string

// The policies.
const (
	// Manage creates, repairs and deletes the resource.
	Manage Policy = "manage"
	// Skip only reads it.
	Skip Policy = "skip"
	// DetachOnDelete manages it, but leaves it in Azure when the object is deleted.
	DetachOnDelete Policy = "detach-on-delete"
)

const reasonInvalidPolicy = "InvalidPolicy"

// ParsePolicy refuses any value but those of the policies.
func ParsePolicy(text string) (Policy, error) {
	switch policy := Policy(text); policy {
	case Manage, Skip, DetachOnDelete:
		return policy, nil
	}
	return "", fmt.Errorf("unknown policy %.64q: use %s, %s or %s", text, Manage, Skip, DetachOnDelete)
}

// policyOf goes by the object, then by the annotations of its Namespace, then by the default.
func (r *reconciler[T]) policyOf(obj T, namespace func() (map[string]string, error)) (Policy, error) {
	source, text, err := goal.Policy.Lookup(obj.GetAnnotations(), namespace)
	if err != nil {
		return "", err
	} else if source == "" {
		return r.opts.DefaultPolicy, nil
	}
	policy, err := ParsePolicy(text)
	if err != nil {
		return "", Invalid(reasonInvalidPolicy, fmt.Errorf("%s: %w", source, err))
	}
	return policy, nil
}

// readPolicy reads all that says what may be written.
func (p *pass[T]) readPolicy(ctx context.Context) (err error) {
	namespace := sync.OnceValues(func() (map[string]string, error) { return p.inherited(ctx) })
	if p.policy, err = p.policyOf(p.obj, namespace); err != nil {
		return err
	}
	p.restraint, err = goal.RestraintOf(p.obj.GetAnnotations(), namespace, drift.Restraint{ReportOnly: p.opts.ReportOnly, Paused: p.opts.Paused})
	return invalidGoal(err)
}

// onlyWatches is false for an invalid policy: a typo must not cost an object its resource.
func (r *reconciler[T]) onlyWatches(ctx context.Context, obj T) (bool, error) {
	policy, err := r.policyOf(obj, func() (map[string]string, error) { return r.namespaces.Annotations(ctx, obj.GetNamespace()) })
	if reasonOf(err) == reasonInvalidPolicy {
		return false, nil
	}
	return policy == Skip, err
}
