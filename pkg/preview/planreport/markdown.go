package planreport

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/internal/textutil"
)

// Markdown returns the plan as a review comment. All that users wrote is in code blocks, the only place where
// neither markup, HTML nor a mention has any effect.
func (p *Plan) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n", p.headline())
	if len(p.Warnings) > 0 {
		out.WriteString("\n#### Warnings\n")
		writeBlock(&out, "text", p.Warnings)
	}
	if len(p.Validation) > 0 {
		var lines []string
		for _, f := range p.Validation {
			lines = append(lines, f.String())
		}
		out.WriteString("\n#### Findings in the manifests\n")
		writeBlock(&out, "text", lines)
	}
	var previous Action
	for _, e := range p.Findings() {
		look := looks[e.Action.rank()]
		if e.Action != previous {
			fmt.Fprintf(&out, "\n#### %d %s\n", p.Summary[e.Action], look.tally)
		}
		previous = e.Action
		lines := []string{fmt.Sprintf("@@ %s %s @@", e.Action, e.Name)}
		for _, l := range e.details() {
			lines = append(lines, cmp.Or(l.sign, " ")+" "+l.text)
		}
		writeBlock(&out, "diff", lines)
	}
	return out.String()
}

// writeBlock uses a fence that is longer than any run of backticks within.
func writeBlock(out *strings.Builder, language string, lines []string) {
	var body strings.Builder
	for _, text := range lines {
		body.WriteString(textutil.Escape(text) + "\n")
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += fence
	}
	fmt.Fprintf(out, "\n%s%s\n%s%s\n", fence, language, body.String(), fence)
}
