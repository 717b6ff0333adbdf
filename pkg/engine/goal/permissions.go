package goal

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/annotation"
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
	// Adopt is the consent to take over a resource that exists.
	Adopt bool
	// Undeclared is "" unless an annotation says what becomes of the values that the body leaves out.
	Undeclared drift.Undeclared
	// Protected holds the object's deletion, and DeleteContents lets it take along what lies beneath.
	Protected, DeleteContents bool
}

// PermissionsOf takes each setting from the object's annotations, or else from its Namespace's, or else from the defaults.
// A misspelt value is an *Error, and never falls back on the next source.
func PermissionsOf(object map[string]string, namespace Inherited, defaults Permissions) (p Permissions, err error) {
	if p.Policy, err = PolicyOf(object, namespace, defaults.Policy); err != nil {
		return p, err
	}
	if p.Restraint, err = RestraintOf(object, namespace, defaults.Restraint); err != nil {
		return p, err
	}
	if p.Undeclared, err = undeclaredSetting.of(object, namespace, ""); err != nil {
		return p, err
	}
	consent, err := adoptSetting.of(object, namespace, adoption{allowed: defaults.Adopt})
	p.Adopt, p.AdoptOnly = consent.allowed, consent.only

	// An object's "false" does not lift the protection of its Namespace, and only the object itself can give up its contents.
	own, ownErr := protectSetting.of(object, NoNamespace, false)
	inherited, inheritedErr := protectSetting.of(nil, namespace, false)
	deleteContents, contentsErr := contentsSetting.of(object, NoNamespace, false)
	p.Protected, p.DeleteContents = own || inherited, deleteContents
	return p, cmp.Or(err, ownErr, inheritedErr, contentsErr)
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
	policySetting   = setting[Policy]{[]string{annotation.Policy, annotation.ASOPolicy}, ParsePolicy, "InvalidPolicy"}
	onDriftSetting  = setting[bool]{[]string{annotation.OnDrift}, ParseOnDrift, reasonInvalidAnnotation}
	pausedSetting   = setting[bool]{[]string{annotation.Paused}, parseSwitch, reasonInvalidAnnotation}
	adoptSetting    = setting[adoption]{[]string{annotation.Adopt}, parseAdoption, reasonInvalidAnnotation}
	protectSetting  = setting[bool]{[]string{annotation.Protect}, parseSwitch, reasonInvalidAnnotation}
	contentsSetting = setting[bool]{[]string{annotation.DeleteContents}, parseSwitch, reasonInvalidAnnotation}

	undeclaredSetting = setting[drift.Undeclared]{[]string{annotation.Undeclared}, parseUndeclared, reasonInvalidAnnotation}
)

func parseUndeclared(text string) (drift.Undeclared, error) {
	if mode := drift.Undeclared(text); mode == drift.Keep || mode == drift.Reset {
		return mode, nil
	}
	return "", fmt.Errorf(`%.64q is neither "keep" nor "reset"`, text)
}

type adoption struct{ allowed, only bool }

func parseAdoption(text string) (adoption, error) {
	allowed, err := strconv.ParseBool(text)
	if err != nil && text != "only" {
		return adoption{}, fmt.Errorf(`the value is %.64q: use "true" or "false", or "only" to rule out a write`, text)
	}
	return adoption{allowed: allowed || text == "only", only: text == "only"}, nil
}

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
