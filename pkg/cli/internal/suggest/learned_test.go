package suggest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/rules"
)

func TestFromLearnedCountsByType(t *testing.T) {
	const widgets = "Example.Widgets/widgets"
	suggestions, notes, err := FromLearned(rules.Builtin(), []Learner{
		{Type: widgets, APIVersion: "2024-01-01", Learned: []string{"/properties/seen", "/properties/nodes/*/load", "/properties/nodes (order)"}},
		{Type: strings.ToLower(widgets), Learned: []string{"/properties/Seen", "/tags/a`b: #~1..", "/tags/*", "/systemData/lastModifiedAt", "broken"}},
		{Type: widgets},
		{Type: "Example.Widgets/gadgets", Learned: []string{"/properties/ips/*", "/properties/ips (order)"}},
		{Type: "Example.Widgets/quiet"},
	})
	if err != nil || len(suggestions) != 2 || len(notes) != 2 {
		t.Fatalf("got %d suggestions, the notes %q, and %v", len(suggestions), notes, err)
	}
	for i, want := range [][]string{
		{"ignore /properties/ips/*"},
		{"ignore /properties/nodes/*/load", "ignore /properties/seen", "preserve /tags/a`b: #~1..", "unordered /properties/nodes"},
	} {
		dir := t.TempDir()
		if _, err := Write(dir, dir, suggestions[i]); err != nil {
			t.Fatal(err)
		}
		catalog, err := rules.Load(dir)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, rule := range catalog.For([]string{"Example.Widgets/gadgets", widgets}[i], "").Rules() {
			if rule.Origin.ADR == suggestions[i].Name {
				got = append(got, rule.String())
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, want := range []string{"2 of 3 objects learned that a change at `/properties/seen`", "1 of 3 objects learned that a new order of `/properties/nodes`", "`` /tags/a`b: #~1.. ``"} {
		if adr := string(suggestions[1].ADR); !strings.Contains(adr, want) {
			t.Errorf("the ADR lacks %q:\n%s", want, adr)
		}
	}
}

func TestFromLearnedLeavesOutWhatRulesCover(t *testing.T) {
	_, _, err := FromLearned(rules.Builtin(), []Learner{
		{Type: "Microsoft.StreamAnalytics/streamingjobs", Learned: []string{"/properties/jobState", "/zones (order)"}},
	})
	if !errors.Is(err, ErrNothingLearned) {
		t.Errorf("got %v", err)
	}
}
