package reconciler

import (
	"fmt"

	"github.com/putless/putless/pkg/internal/goal"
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

// ParsePolicy refuses any value but those of the policies.
func ParsePolicy(text string) (Policy, error) {
	switch policy := Policy(text); policy {
	case Manage, Skip, DetachOnDelete:
		return policy, nil
	}
	return "", fmt.Errorf("unknown policy %.64q: use %s, %s or %s", text, Manage, Skip, DetachOnDelete)
}

func policyOf(annotations map[string]string, fallback Policy) (Policy, error) {
	name, text := goal.Policy(annotations)
	if name == "" {
		return fallback, nil
	}
	policy, err := ParsePolicy(text)
	if err != nil {
		return "", Invalid("InvalidPolicy", fmt.Errorf("annotation %s: %w", name, err))
	}
	return policy, nil
}
