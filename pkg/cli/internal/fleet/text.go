package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/textutil"
)

type section struct {
	heading string
	lines   func(findings) []string
}

// sections has the most pressing first.
var sections = []section{
	{"Drifted now", func(f findings) []string {
		if f.Drifted == nil {
			return nil
		}
		return []string{f.Drifted.Reason + " " + describe(f.Drifted.Drift)}
	}},
	{"Deletion held", func(f findings) []string { return f.DeletionHeld.linesIf(true) }},
	{"Already in Azure, and not adopted", func(f findings) []string { return f.Stalled.linesIf(f.alreadyExists()) }},
	{"Stalled", func(f findings) []string { return f.Stalled.linesIf(f.DeletionHeld == nil && !f.alreadyExists()) }},
	{"Changing again after every PUT", func(f findings) []string {
		if f.Futile == nil {
			return nil
		}
		return []string{strings.Join(f.Futile.Paths, ", ")}
	}},
	{"Not applied by Azure", func(f findings) []string { return f.NotApplied }},
	{"Not shown by Azure as declared", func(f findings) []string { return f.NotShown }},
	{"Hidden by Azure and not declared, so the first PUT may erase them", func(f findings) []string { return f.NotCarried }},
	{"Paused", func(f findings) []string {
		if !f.Paused {
			return nil
		}
		return []string{"putless sends no writes to Azure for this object"}
	}},
	{"Waiting", func(f findings) []string { return f.Waiting.linesIf(f.DeletionHeld == nil) }},
	{"Drifted lately", func(f findings) (lines []string) {
		for _, drift := range f.RecentDrifts {
			lines = append(lines, describe(drift))
		}
		return lines
	}},
	{"Learned to ignore, because PUTs do not restore them", func(f findings) []string { return f.Learned }},
	{"Unwatched, because Azure returns neither them nor a useful etag. To repair them on a schedule, set spec.maxAge", func(f findings) []string { return f.Unwatched }},
}

func describe(drift v1alpha1.Drift) string {
	line := strings.TrimSpace(drift.Time.UTC().Format(time.RFC3339) + " " + strings.Join(drift.Paths, ", "))
	if drift.Deleted {
		line += " deleted"
	} else if drift.Kept {
		line += " (undeclared, and kept)"
	}
	if drift.By != "" {
		line += fmt.Sprintf(" by %q", drift.By)
	}
	return line
}

func (c *cause) linesIf(shown bool) []string {
	if c == nil || !shown {
		return nil
	}
	return []string{c.Reason + ": " + c.Message}
}

func (f findings) alreadyExists() bool {
	return f.Stalled != nil && f.Stalled.Reason == "AlreadyExists"
}

// Text returns the report for a terminal.
func (r *Report) Text() string {
	var out strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(r.Totals)) {
		fmt.Fprintf(&out, "%ss: %d\n", kind, r.Totals[kind])
	}
	for _, why := range r.Unlisted {
		fmt.Fprintln(&out, why)
	}
	if len(r.Objects) == 0 {
		fmt.Fprintln(&out, "Nothing to report.")
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, s := range sections {
		objects := slices.DeleteFunc(slices.Clone(r.Objects), func(o entry) bool { return len(s.lines(o.findings)) == 0 })
		if len(objects) > 0 {
			fmt.Fprintf(table, "\n%s (%d)\n", s.heading, len(objects))
		}
		for _, o := range objects {
			label := o.Namespace + "\t" + strings.ToLower(o.Kind) + "/" + o.Name
			for _, line := range s.lines(o.findings) {
				fmt.Fprintf(table, "  %s\t%s\n", label, textutil.Escape(line))
				label = "\t"
			}
		}
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	return out.String()
}

// Text returns the list for a terminal.
func (u *Unmanaged) Text() string {
	var out strings.Builder
	byObject := map[string][]string{}
	for _, stray := range u.Resources {
		byObject[stray.Under] = append(byObject[stray.Under], stray.ID)
	}
	list := func(heading string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintf(&out, "%s (%d)\n", heading, len(lines))
		}
		for _, line := range lines {
			fmt.Fprintln(&out, " ", textutil.Escape(line))
		}
	}
	for _, object := range slices.Sorted(maps.Keys(byObject)) {
		list("Unmanaged, under "+object, byObject[object])
	}
	if len(u.Resources)+len(u.Failures) == 0 {
		fmt.Fprintln(&out, "Nothing unmanaged was found.")
	}
	list("Could not be read", u.Failures)
	list("Notes", u.Notes)
	return out.String()
}
