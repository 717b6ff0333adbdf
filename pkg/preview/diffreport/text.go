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
	drift.ReasonNoRecord:       "no record vouches for this request",
	drift.ReasonRequestChanged: "the request differs from the one last sent",
	drift.ReasonDrift:          "the resource has changed in Azure",
	drift.ReasonRulesChanged:   "the rules have changed, and need a new baseline",
	drift.ReasonFailed:         "the provisioningState is Failed or Canceled",
	drift.ReasonForced:         "putless.dev/force-put has a new value",
	drift.ReasonMaxAge:         "the last PUT is older than maxAge",
	drift.ReasonAlwaysPut:      "a GET of this type says nothing about the need for a PUT",
	drift.ReasonStuck:          "the resource has been busy for half an hour",
	drift.ReasonConfirm:        "the resource differs from what was just written",
	drift.ReasonRestored:       "the record comes from a backup, and Azure does not show every value",
	drift.ReasonLateWrite:      "an earlier PUT may have landed after the last one",
	drift.ReasonRetest:         "what is learned has gone a week without a test",
	drift.ReasonReported:       "outside changes are only reported, until putless.dev/force-put approves a repair",
	drift.ReasonPaused:         "writes are paused",
	drift.ReasonNotAdopted:     "putless.dev/adopt is \"only\", and a PUT would be needed",
	drift.ReasonRecovered:      "the resource was recovered with its old settings",
	drift.ReasonUnchanged:      "nothing that counts has changed",
	drift.ReasonRecorded:       "the resource reflects the last PUT",
	drift.ReasonAdopted:        "Azure shows every declared value",
	drift.ReasonProvisioning:   "the last PUT is still under way",
	drift.ReasonReadLag:        "reads have yet to show the last PUT",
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
	section("Changed, but learned to move by itself:", r.Learned)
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
