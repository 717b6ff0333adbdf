package goal

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/gate"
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
	gate.Restraints
	// Adopt is the consent to take over a resource that exists.
	Adopt bool
	// Undeclared is "" unless an annotation says what becomes of the values that the body leaves out.
	Undeclared drift.Undeclared
	// Protected holds the object's deletion, and DeleteContents lets it take along what lies beneath.
	Protected, DeleteContents bool
	// IgnoresASO counts in the defaults alone. It leaves Azure Service Operator's annotation for the policy unread.
	IgnoresASO bool
}

// PermissionsOf takes each setting from the object's annotations, or else from its Namespace's, or else from the defaults.
// But nothing lifts a pause or a protection that is set higher up, and only manage lifts a skip.
// A misspelt value is an *Error, and never falls back on the next source.
func PermissionsOf(object map[string]string, namespace Inherited, defaults Permissions) (p Permissions, err error) {
	policies := policySetting
	if defaults.IgnoresASO {
		policies.annotations = []string{annotation.Policy}
	}
	if p.Policy, err = policyBy(policies, object, namespace, defaults.Policy); err != nil {
		return p, err
	}
	p.Watches = p.Policy == Skip
	var consent adoption
	var errs [6]error
	p.ReportOnly, errs[0] = onDriftSetting.of(object, namespace, defaults.ReportOnly)
	p.Paused, errs[1] = atAnyLevel(pausedSetting, object, namespace, defaults.Paused)
	p.Undeclared, errs[2] = undeclaredSetting.of(object, namespace, "")
	consent, errs[3] = adoptSetting.of(object, namespace, adoption{allowed: defaults.Adopt})
	p.Protected, errs[4] = atAnyLevel(protectSetting, object, namespace, false)
	p.DeleteContents, errs[5] = contentsSetting.of(object, NoNamespace, false) // Only the object itself can give up its contents.
	p.Adopt, p.AdoptOnly = consent.allowed, consent.only
	return p, cmp.Or(errs[:]...)
}

// atAnyLevel reports whether a switch is on for the object, for its Namespace or by default.
func atAnyLevel(s setting[bool], object map[string]string, namespace Inherited, fallback bool) (bool, error) {
	own, ownErr := s.of(object, NoNamespace, false)
	inherited, err := s.of(nil, namespace, false)
	return own || inherited || fallback, cmp.Or(ownErr, err)
}

// PolicyOf is PermissionsOf for the policy alone.
func PolicyOf(object map[string]string, namespace Inherited, fallback Policy) (Policy, error) {
	return policyBy(policySetting, object, namespace, fallback)
}

func policyBy(policies setting[Policy], object map[string]string, namespace Inherited, fallback Policy) (Policy, error) {
	own, err := policies.of(object, NoNamespace, "")
	if err != nil || own == Manage || own == Skip {
		return own, err
	}
	inherited, err := policies.of(nil, namespace, "")
	if err != nil {
		return "", err
	}
	return own.under(inherited.under(fallback)), nil
}

// under returns the policy of a level that has this one, or "" for none, beneath a level that has the higher one.
// Whoever sets detach-on-delete asks for fewer writes than manage sends, and does not mean to ask for more than skip does.
func (p Policy) under(higher Policy) Policy {
	//safeguard:detach-lifts-no-skip
	if p == DetachOnDelete && higher == Skip {
		return Skip
	}
	return cmp.Or(p, higher)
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
