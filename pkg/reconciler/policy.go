package reconciler

import (
	"fmt"
	"strconv"
)

// The annotations by which users steer an object.
const (
	policyAnnotation    = "putless.dev/reconcile-policy"
	asoPolicyAnnotation = "serviceoperator.azure.com/reconcile-policy"
	adoptAnnotation     = "putless.dev/adopt"
	forcePutAnnotation  = "putless.dev/force-put"
	rulesAnnotation     = "putless.dev/rules"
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
	for _, name := range []string{policyAnnotation, asoPolicyAnnotation} {
		if text, ok := annotations[name]; ok {
			policy, err := ParsePolicy(text)
			if err != nil {
				return "", Invalid("InvalidPolicy", fmt.Errorf("annotation %s: %w", name, err))
			}
			return policy, nil
		}
	}
	return fallback, nil
}

// adoptionOf does not take a misspelt value for false: that would send the very PUT that the user meant to avoid.
func adoptionOf(annotations map[string]string) (bool, error) {
	text, ok := annotations[adoptAnnotation]
	if !ok {
		return false, nil
	}
	adopt, err := strconv.ParseBool(text)
	if err != nil {
		return false, Invalid("InvalidAnnotation", fmt.Errorf(`annotation %s is %.64q: use "true" or "false"`, adoptAnnotation, text))
	}
	return adopt, nil
}
