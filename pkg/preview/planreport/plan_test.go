package planreport

import (
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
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

func planOfEdit(t *testing.T, before, after string) string {
	t.Helper()
	earlier, err := jsonutil.Decode([]byte(before))
	if err != nil {
		t.Fatal(err)
	}
	c := &diffreport.Comparison{Rules: &rules.Set{}, Action: drift.Put, Reason: drift.ReasonRequestChanged, Bodies: replay.Bodies{Desired: []byte(after), Observed: []byte(before)}}
	var e Entry
	if err := e.Conclude(c, false, earlier); err != nil {
		t.Fatal(err)
	}
	var values []string
	for _, l := range e.details() {
		if l.sign != "" {
			values = append(values, l.sign+l.text)
		}
	}
	return strings.Join(values, " ")
}

func TestAChangeOfPermissionsShowsPlainlyAndOnce(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`"list"`, `"all", "purge"`, `-/0: "list" +/0: "all" +/1: "purge"`},
		{`"list"`, `"get", "list"`, `+/0: "get"`},
		{`"list"`, `"list", "get"`, `+/1: "get"`},
		{`"get", "list"`, `"list"`, `-/0: "get" (no longer sent)`},
		{`"get", "list"`, `"list", "purge"`, `-/1: "get" +/1: "purge"`},
	} {
		vault := func(keys string) string {
			return `{"accessPolicies": [{"objectId": "a", "permissions": {"keys": [` + keys + `]}}]}`
		}
		if got := strings.ReplaceAll(planOfEdit(t, vault(c.before), vault(c.after)), "/accessPolicies/0/permissions/keys", ""); got != c.want {
			t.Errorf("[%s] to [%s]: got %s, want %s", c.before, c.after, got, c.want)
		}
	}
}
