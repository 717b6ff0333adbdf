package diffreport

import (
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
)

var verdicts = map[drift.Action]string{drift.Put: "would PUT", drift.Skip: "would not PUT", drift.Wait: "would wait"}

// Explain returns a reason, and what it means.
func Explain(reason drift.Reason) string {
	return strings.TrimSuffix(string(reason)+": "+reason.Meaning(), ": ")
}

// Text returns the report for a person to read.
func (r *Report) Text(color bool) string {
	out := page{color: color}
	line, section := out.line, out.section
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
	section("Changed, and kept because the body does not declare it:", r.Kept)
	LeftOutLines(r.Keeps, r.LeftOut, r.NotCarried, func(heading string, style Style, paths []string) {
		out.WriteString("\n")
		line(Bold, "%s", heading)
		for _, path := range paths {
			line(style, "  %s", path)
		}
	})
	return out.String()
}

// Origin says on one line where the rule is written, and why.
func (r *Rule) Origin() string {
	if r.ADR == "" {
		return fmt.Sprintf("%s:%d", r.File, r.Line)
	}
	return fmt.Sprintf("%s:%d, ADR %s", r.File, r.Line, r.ADR)
}

// page collects the lines of a report.
type page struct {
	strings.Builder
	color bool
}

func (p *page) line(s Style, format string, args ...any) {
	p.WriteString(s.Line(fmt.Sprintf(format, args...), p.color))
}

func (p *page) section(title string, changes []Change) {
	if len(changes) > 0 {
		p.WriteString("\n")
		p.line(Bold, "%s", title)
	}
	for _, change := range changes {
		p.line(Plain, "  %s", change.Path)
		if change.Old != nil {
			p.line(Red, "    - %s", textutil.JSON(change.Old))
		}
		if change.New != nil {
			p.line(Green, "    + %s", textutil.JSON(change.New))
		}
		if rule := change.Rule; rule != nil {
			p.line(Faint, "    %s  (%s)", rule.Text, rule.Origin())
		}
	}
}
