package reconciler

import (
	"context"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/kube/namespaces"
)

// Policy says what may be written to Azure for an object.
type Policy string

// The policies.
const (
	// Manage creates, repairs and deletes the resource.
	Manage = Policy(goal.Manage)
	// Skip only reads it.
	Skip = Policy(goal.Skip)
	// DetachOnDelete manages it, but leaves it in Azure when the object is deleted.
	DetachOnDelete = Policy(goal.DetachOnDelete)
)

// ParsePolicy refuses any value but those of the policies.
func ParsePolicy(text string) (Policy, error) {
	policy, err := goal.ParsePolicy(text)
	return Policy(policy), err
}

func (r *reconciler[T]) defaults() goal.Permissions {
	return goal.Permissions{Policy: goal.Policy(r.opts.DefaultPolicy), Adopt: r.opts.Adopt, Restraints: gate.Restraints{ReportOnly: r.opts.ReportOnly, Paused: r.opts.Paused}}
}

// readPermissions reads all that says what may be written.
func (p *pass[T]) readPermissions(ctx context.Context) (err error) {
	p.may, err = p.permissions(p.inherited(ctx, p.obj.GetNamespace()))
	p.policy = Policy(p.may.Policy)
	return err
}

func (p *pass[T]) permissions(namespace goal.Inherited) (goal.Permissions, error) {
	may, err := goal.PermissionsOf(p.obj.GetAnnotations(), namespace, p.defaults())
	if errors.Is(err, namespaces.ErrForbidden) {
		// Only an object that says for itself that its resource is to stay can do without its Namespace.
		if policy, _ := goal.PolicyOf(p.obj.GetAnnotations(), goal.NoNamespace, goal.Manage); policy == goal.Manage {
			return may, Waiting(reasonNamespaceUnreadable, fmt.Errorf("the deletion waits, because %w, and the Namespace may protect the resource", err))
		}
		may, err = goal.PermissionsOf(p.obj.GetAnnotations(), goal.NoNamespace, p.defaults())
	}
	return may, invalidGoal(err)
}

// inForce is engine.Target.InForce. Any other permission that has changed since the pass began calls for a new decision.
func (p *pass[T]) inForce(ctx context.Context, afresh bool) (gate.Restraints, error) {
	namespace := p.inherited(ctx, p.obj.GetNamespace())
	if afresh {
		delete(p.fresh, p.obj.GetNamespace())
		namespace = p.inheritedAfresh(ctx, p.obj.GetNamespace())
	}
	now, err := p.permissions(namespace)
	restraints := now.Restraints
	if now.Restraints = p.may.Restraints; err == nil && now != p.may {
		err = engine.ErrRestrained
	}
	return restraints, err
}
