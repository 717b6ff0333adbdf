package diffreport

import (
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
)

var verdicts = map[drift.Action]string{drift.Put: "would PUT", drift.Skip: "would not PUT", drift.Wait: "would wait"}

var explanations = map[drift.Reason]string{
	drift.ReasonNotFound:       "the resource does not exist",
	drift.ReasonNoRecord:       "putless has not written this resource yet, or has no usable record of the last write",
	drift.ReasonRequestChanged: "the request differs from the one last sent",
	drift.ReasonDrift:          "the resource has changed in Azure",
	drift.ReasonRulesChanged:   "the rules have changed, and the resource must be written again before they can be used to compare it",
	drift.ReasonFailed:         "the provisioningState is Failed or Canceled",
	drift.ReasonForced:         "putless.dev/force-put has a new value",
	drift.ReasonMaxAge:         "the last PUT is older than maxAge",
	drift.ReasonAlwaysPut:      "a GET of this type does not show whether a PUT is needed",
	drift.ReasonStuck:          "the resource has been busy for half an hour",
	drift.ReasonConfirm:        "the resource differs from what was just written",
	drift.ReasonRestored:       "the object was restored from a backup, and values that Azure does not return may have changed since",
	drift.ReasonLateWrite:      "an earlier PUT got no clear answer, and may have overwritten the latest one",
	drift.ReasonRetest:         "a field that putless learned to ignore is due for its weekly check that a PUT still does not restore it",
	drift.ReasonReported:       "changes made in Azure are reported and not repaired. To send the PUT, set putless.dev/force-put to a new value",
	drift.ReasonPaused:         "writes are paused",
	drift.ReasonNotAdopted:     "putless.dev/adopt is \"only\", and a PUT would be needed",
	drift.ReasonRecovered:      "the soft-deleted resource was recovered with its old settings, and needs the declared ones",
	drift.ReasonUnchanged:      "nothing has changed that needs a PUT",
	drift.ReasonRecorded:       "the resource reflects the last PUT",
	drift.ReasonAdopted:        "the resource already has every declared value",
	drift.ReasonProvisioning:   "the last PUT is still under way",
	drift.ReasonReadLag:        "Azure accepted the last PUT, but a GET does not show it yet",
}

// Explain returns a reason, and what it means.
func Explain(reason drift.Reason) string {
	return strings.TrimSuffix(string(reason)+": "+explanations[reason], ": ")
}

// Text returns the report for a person to read.
func (r *Report) Text(color bool) string {
	var out strings.Builder
	line := func(s Style, format string, args ...any) {
		out.WriteString(s.Line(fmt.Sprintf(format, args...), color))
	}
	section := func(title string, changes []Change) {
		if len(changes) > 0 {
			out.WriteString("\n")
			line(Bold, "%s", title)
		}
		for _, change := range changes {
			line(Plain, "  %s", change.Path)
			if change.Old != nil {
				line(Red, "    - %s", textutil.JSON(change.Old))
			}
			if change.New != nil {
				line(Green, "    + %s", textutil.JSON(change.New))
			}
			if rule := change.Rule; rule != nil {
				line(Faint, "    %s  (%s)", rule.Text, rule.Origin())
			}
		}
	}

	line(Bold, "%s: %s", r.Name, verdicts[r.Action])
	line(Plain, "%s", Explain(r.Reason))
	if r.By != "" {
		line(Plain, "Changed by %q", r.By)
	}
	for _, note := range r.Notes {
		line(Yellow, "%s", note)
	}
	section("Changed in Azure (- baseline, + now):", r.Changes)
	section("Not as declared (- Azure, + declared):", r.Unmet)
	section("Changed, but hidden by a rule:", r.Hidden)
	section("Changed, but ignored because earlier PUTs did not restore it:", r.Learned)
	if len(r.LeftOut) > 0 {
		out.WriteString("\n")
		line(Bold, "In Azure and not in the body, so a PUT may erase them:")
	}
	for _, path := range r.LeftOut {
		line(Yellow, "  %s", path)
	}
	return out.String()
}

// Origin says on one line where the rule is written, and why.
func (r *Rule) Origin() string {
	if r.ADR == "" {
		return fmt.Sprintf("%s:%d", r.File, r.Line)
	}
	return fmt.Sprintf("%s:%d, ADR %s", r.File, r.Line, r.ADR)
}
