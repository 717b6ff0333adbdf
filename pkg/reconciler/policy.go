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

func (o *Options) permissions() goal.Permissions {
	return goal.Permissions{
		Policy: goal.Policy(o.DefaultPolicy), Adopt: o.Adopt, Restraints: gate.Restraints{ReportOnly: o.ReportOnly, Paused: o.Paused}, IgnoresASO: !o.ASOAnnotations,
	}
}

// readPermissions reads all that says what may be written.
func (s *step) readPermissions(ctx context.Context) (err error) {
	s.may, err = s.permissions(s.inherited(ctx, s.owner.GetNamespace()))
	s.policy = Policy(s.may.Policy)
	return err
}

func (s *step) permissions(namespace goal.Inherited) (goal.Permissions, error) {
	may, err := goal.PermissionsOf(s.records.Annotations(), namespace, s.defaults)
	if errors.Is(err, namespaces.ErrForbidden) {
		// Only an object that says for itself that its resource is to stay can do without its Namespace.
		if own, _ := goal.PermissionsOf(s.records.Annotations(), goal.NoNamespace, goal.Permissions{Policy: goal.Manage, IgnoresASO: s.defaults.IgnoresASO}); own.Policy == goal.Manage {
			return may, Waiting(reasonNamespaceUnreadable, fmt.Errorf("the deletion waits, because %w, and the Namespace may protect the resource", err))
		}
		may, err = goal.PermissionsOf(s.records.Annotations(), goal.NoNamespace, s.defaults)
	}
	return may, invalidGoal(err)
}

// inForce is engine.Target.InForce. Any other permission that has changed since the step began calls for a new decision.
func (s *step) inForce(ctx context.Context, afresh bool) (gate.Restraints, error) {
	namespace := s.inherited(ctx, s.owner.GetNamespace())
	if afresh {
		delete(s.fresh, s.owner.GetNamespace())
		namespace = s.inheritedAfresh(ctx, s.owner.GetNamespace())
	}
	now, err := s.permissions(namespace)
	restraints := now.Restraints
	if now.Restraints = s.may.Restraints; err == nil && now != s.may {
		err = engine.ErrRestrained
	}
	return restraints, err
}
