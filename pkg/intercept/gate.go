package intercept

import (
	"cmp"
	"context"
	"net/http"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// strictest has the annotations that hold a write back, each with the value that stands in for a misspelt one.
// Azure Service Operator's reconcile policy is not among them: a caller that has it gives it a meaning of its own.
var strictest = map[string]string{annotation.Paused: "true", annotation.Policy: string(goal.Skip), annotation.Adopt: "only", annotation.OnDrift: "report"}

// settings are what a decision depends on, apart from the request, the record and Azure.
type settings struct {
	gate.Restraints
	rules, forcePut string
	blind           bool
}

func (s settings) restrain() bool { return s.Restraints != gate.Restraints{} }

// settings returns them as last seen, and what is misspelt in them.
func (x *exchange) settings() (_ settings, misspelt error) {
	annotations := annotationsOf(x.holder)
	own, ownErr := restraining(annotations)
	inherited, inheritedErr := restraining(x.inherited)
	defaults := goal.Permissions{Restraints: gate.Restraints{Paused: x.Paused, ReportOnly: x.ReportOnly}}
	permissions, _ := goal.PermissionsOf(own, func() (map[string]string, error) { return inherited, nil }, defaults) // Every value is valid by now.
	permissions.ReportOnly = permissions.ReportOnly && !x.DryRun
	return settings{permissions.Restraints, annotations[rulefile.Annotation], annotations[annotation.ForcePut], x.blind() != nil}, cmp.Or(ownErr, inheritedErr)
}

// restraining returns only the annotations that hold a write back, all with valid values.
func restraining(annotations map[string]string) (valid map[string]string, misspelt error) {
	valid = map[string]string{}
	for name, strict := range strictest {
		if value, ok := annotations[name]; ok {
			if _, err := goal.PermissionsOf(map[string]string{name: value}, goal.NoNamespace, goal.Permissions{}); err != nil {
				value, misspelt = strict, err
			}
			valid[name] = value
		}
	}
	return valid, misspelt
}

// allows reports whether x.write may be sent under the settings as last seen.
// Where they are unknown only a creation may, since that erases nothing.
func (x *exchange) allows() bool {
	settings, _ := x.settings()
	return gate.Ask(settings.Restraints, x.write) == "" && (!settings.blind || x.write.Purpose == gate.Creation)
}

// attempt is the only way out for a write. It asks the gate once more, under the settings as they are now.
// A refusal is told apart from ARM's own answers, since it is certain that nothing was written.
func (x *exchange) attempt(ctx context.Context, r *resource, send func() (*http.Response, error)) (resp *http.Response, refused bool, err error) {
	x.readSettings(ctx, r)
	if !x.allows() {
		return x.withheld(ctx, r), true, nil
	}
	if x.reason != "" {
		x.Metrics.PutSent(r.id.Type(), x.reason)
	}
	resp, err = x.mutate(send)
	return resp, false, err
}

// withheld answers a write that may not be sent.
func (x *exchange) withheld(ctx context.Context, r *resource) *http.Response {
	settings, misspelt := x.settings()
	refusal := gate.Ask(settings.Restraints, x.write)
	if refusal == "" && settings.blind {
		x.Logger.WarnContext(ctx, "Refusing a write, because the resource's settings cannot be read", "id", r.id.String(), "error", x.blind())
		return x.refuse(http.StatusServiceUnavailable, "PutlessSettingsUnknown", "10", "putless did not send this write, because the resource may have "+
			"settings that forbid it or that preserve values, and they cannot be read. Try again. Cause: "+x.blind().Error())
	}
	code := "PutlessWriteWithheld"
	var why string
	switch refusal {
	case gate.Paused:
		why = "writes are paused, by --paused or by the annotation putless.dev/paused."
	case gate.Watching:
		why = "putless.dev/reconcile-policy is skip."
	case gate.NotAdopted:
		why = `putless.dev/adopt is "only", and Azure has not shown the resource as it is declared.`
	default:
		code, why = "PutlessDriftReported", "it is set to report drift without repairing it, and "+x.whyReported(r)
	}
	if misspelt != nil {
		why += " A misspelt annotation counts as its strictest value: " + misspelt.Error()
	}
	x.Logger.InfoContext(ctx, "Withholding a write", "id", r.id.String(), "method", x.Request.Method, "reason", string(refusal), "purpose", string(x.write.Purpose))
	return x.refuse(http.StatusConflict, code, "60", "putless did not send this write, because "+why)
}

func (x *exchange) whyReported(r *resource) string {
	const approve = " To send it, set putless.dev/force-put to a new value."
	switch {
	case x.open(r) || x.unreachable != nil:
		return "without its records it cannot tell an edit from a repair. Try again once it has recovered."
	case x.unjudged != "":
		return "it cannot tell an edit from a repair " + x.unjudged + "." + approve + " To send all such writes, set putless.dev/on-drift to repair for this resource."
	case x.write.Purpose == gate.Unknown:
		return "it has no record that tells an edit from a repair." + approve
	}
	return "the request has not changed." + approve
}
