package goal

import (
	"fmt"
	"strconv"

	"github.com/putless/putless/pkg/drift"
)

// Policy says what may be written to Azure for an object. reconciler.Policy describes the values.
type Policy string

// The policies.
const (
	Manage         Policy = "manage"
	Skip           Policy = "skip"
	DetachOnDelete Policy = "detach-on-delete"
)

const reasonInvalidAnnotation = "InvalidAnnotation"

// Permissions are all the settings that say what may be written for an object.
type Permissions struct {
	Policy Policy
	drift.Restraint
}

// PermissionsOf takes each setting from the object's annotations, or else from its Namespace's, or else from the defaults.
// A misspelt value is an *Error, and never falls back on the next source.
func PermissionsOf(object map[string]string, namespace Inherited, defaults Permissions) (p Permissions, err error) {
	if p.Policy, err = PolicyOf(object, namespace, defaults.Policy); err != nil {
		return p, err
	}
	p.Restraint, err = RestraintOf(object, namespace, defaults.Restraint)
	return p, err
}

// RestraintOf is PermissionsOf for the settings that withhold writes.
func RestraintOf(object map[string]string, namespace Inherited, defaults drift.Restraint) (r drift.Restraint, err error) {
	if r.ReportOnly, err = onDriftSetting.of(object, namespace, defaults.ReportOnly); err != nil {
		return r, err
	}
	r.Paused, err = pausedSetting.of(object, namespace, defaults.Paused)
	return r, err
}

// PolicyOf is PermissionsOf for the policy alone.
func PolicyOf(object map[string]string, namespace Inherited, fallback Policy) (Policy, error) {
	return policySetting.of(object, namespace, fallback)
}

var (
	policySetting  = setting[Policy]{[]string{PolicyAnnotation, asoPolicyAnnotation}, ParsePolicy, "InvalidPolicy"}
	onDriftSetting = setting[bool]{[]string{OnDriftAnnotation}, ParseOnDrift, reasonInvalidAnnotation}
	pausedSetting  = setting[bool]{[]string{PausedAnnotation}, parseSwitch, reasonInvalidAnnotation}
)

// ParsePolicy refuses any value but those of the policies.
func ParsePolicy(text string) (Policy, error) {
	switch policy := Policy(text); policy {
	case Manage, Skip, DetachOnDelete:
		return policy, nil
	}
	return "", fmt.Errorf("unknown policy %.64q: use %s, %s or %s", text, Manage, Skip, DetachOnDelete)
}

// ParseOnDrift reports whether the value asks for drift to be reported, and not repaired.
func ParseOnDrift(text string) (reportOnly bool, err error) {
	if text != "repair" && text != "report" {
		return false, fmt.Errorf(`%.64q is neither "repair" nor "report"`, text)
	}
	return text == "report", nil
}

func parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf(`%.64q is neither "true" nor "false"`, text)
	}
	return on, nil
}
