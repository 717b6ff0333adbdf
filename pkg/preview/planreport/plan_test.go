package planreport

import (
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/preview/diffreport"
)

func TestTextPutsDeletionsFirstAndCountsTheUnchanged(t *testing.T) {
	got := New([]Entry{
		{Name: "n/a", Type: "A.B/c", Action: Update, Changes: []diffreport.Change{{Path: "/a", Old: 1, New: "\x1b"}}, Removed: []diffreport.Change{{Path: "/b", Old: 2}}},
		{Name: "n/b", Action: Unchanged},
		{Name: "n/c", ID: "/c", Action: Delete},
	}, []string{"careful"}).Text(false)
	const want = `- delete n/c
      /c

~ update n/a
      A.B/c
    - /a: 1
    + /a: "\u001b"
    - /b: 2 (no longer sent)

Warning: careful
Plan: 1 to delete, 1 to update, 1 unchanged.
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestMarkdownKeepsUsersTextInCodeBlocks(t *testing.T) {
	const text = "@team | <img src=x>\n```\n# title ``````"
	entry := Entry{Name: text, Type: text, Action: Create, Notes: []string{text}, Changes: []diffreport.Change{{Path: text, New: text}}}
	var fence, outside string
	for line := range strings.Lines(New([]Entry{entry}, []string{text}).Markdown()) {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			fence = strings.TrimRight(line, "diftex\n")
		case fence == "":
			outside += strings.TrimSpace(line)
		case strings.HasPrefix(strings.TrimSpace(line), fence):
			fence = ""
		}
	}
	if want := "### Plan: 1 to create.#### Warnings#### 1 to create"; outside != want || fence != "" {
		t.Errorf("outside the blocks: %q, want %q; open fence %q", outside, want, fence)
	}
}

func TestOnlyTheClockIsNoChange(t *testing.T) {
	for reason, want := range map[drift.Reason]Action{drift.ReasonAlwaysPut: Unchanged, drift.ReasonDrift: Update, drift.ReasonNotFound: Create} {
		if got := actionOf(&diffreport.Comparison{Action: drift.Put, Reason: reason, After: time.Minute}); got != want {
			t.Errorf("a later PUT for %s is %s, want %s", reason, got, want)
		}
	}
}
