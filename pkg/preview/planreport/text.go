package planreport

import (
	"cmp"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/finding"
)

// line is one line of an entry's details. Its sign is - or + for a value, and otherwise empty.
type line struct {
	style      diffreport.Style
	sign, text string
}

// Text returns the plan for a person to read.
func (p *Plan) Text(color bool) string {
	var out strings.Builder
	write := func(style diffreport.Style, text string) { out.WriteString(style.Line(text, color)) }
	for _, e := range p.Findings() {
		look := looks[e.Action.rank()]
		write(look.style, look.sign+" "+string(e.Action)+" "+e.Name)
		for _, l := range e.details() {
			write(l.style, "    "+cmp.Or(l.sign, " ")+" "+l.text)
		}
		out.WriteString("\n")
	}
	for _, f := range p.Validation {
		write(map[bool]diffreport.Style{true: diffreport.Red, false: diffreport.Yellow}[f.Severity == finding.Error], f.String())
	}
	for _, warning := range p.Warnings {
		write(diffreport.Yellow, "Warning: "+warning)
	}
	write(diffreport.Bold, p.headline())
	return out.String()
}

func (e *Entry) details() []line {
	lines := []line{{style: diffreport.Faint, text: cmp.Or(e.ID, e.Type)}}
	add := func(style diffreport.Style, sign, text string) { lines = append(lines, line{style, sign, text}) }
	if e.Reason != "" {
		add(diffreport.Plain, "", diffreport.Explain(drift.Reason(e.Reason)))
	}
	for _, note := range e.Notes {
		add(diffreport.Yellow, "", note)
	}
	for _, change := range e.Changes {
		if change.Old != nil {
			add(diffreport.Red, "-", change.Path+": "+textutil.JSON(change.Old))
		}
		if change.New != nil || change.Old == nil {
			add(diffreport.Green, "+", change.Path+": "+textutil.JSON(change.New))
		}
	}
	for _, change := range e.Removed {
		add(diffreport.Red, "-", change.Path+": "+textutil.JSON(change.Old)+" (no longer sent)")
	}
	for _, path := range e.Unknown {
		add(diffreport.Yellow, "?", path+" depends on another write")
	}
	for _, path := range e.Unread {
		add(diffreport.Yellow, "?", path+" is encrypted or may not be read, so its value is not known")
	}
	for _, path := range e.Immutable {
		add(diffreport.Red, "!", path+" cannot be changed in place, so expect Azure to refuse this PUT. Undo the edit, or replace the resource")
	}
	diffreport.LeftOutLines(e.Keeps, e.LeftOut, e.NotCarried, func(heading string, style diffreport.Style, paths []string) {
		add(diffreport.Bold, "", heading)
		mark := "!"
		if style == diffreport.Plain {
			mark = "="
		}
		for _, path := range paths {
			add(style, mark, path)
		}
	})
	return lines
}
