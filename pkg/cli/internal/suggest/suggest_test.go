package suggest

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/drift/remedy"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/preview/diffreport"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

func compare(t *testing.T, c replay.Case) *diffreport.Comparison {
	t.Helper()
	comparison, err := diffreport.FromCase(rules.Builtin().For(c.Type, c.APIVersion), c)
	if err != nil {
		t.Fatal(err)
	}
	return comparison
}

func widget(t *testing.T, desired, baseline, observed string) *diffreport.Comparison {
	t.Helper()
	return compare(t, replay.Case{Type: "Example.Widgets/widgets", Bodies: replay.Bodies{Desired: []byte(desired), Baseline: []byte(baseline), Observed: []byte(observed)}})
}

// suggested returns the text and the rules of a suggestion, having checked that they end the drift.
func suggested(t *testing.T, c *diffreport.Comparison) (text, found string) {
	t.Helper()
	s, err := From(c)
	if err != nil {
		t.Error(err)
		return "", ""
	}
	entries, _ := rulefile.Parse(rulefile.File{Data: s.Rules})
	set, err := c.Rules.With("new", rulefile.Join(entries[0].Spec))
	if err != nil {
		t.Fatal(err)
	}
	if outcome, err := replay.Run(set, c.Bodies); err != nil || outcome.Action != drift.Skip {
		t.Errorf("%s still gives %v, %v under\n%s", c.Name, outcome, err, s.Rules)
	}
	for _, rule := range set.Rules()[len(c.Rules.Rules()):] {
		found += rule.String() + ";"
	}
	return string(s.Rules) + string(s.ADR), found
}

const (
	onePool  = `{"l": [{"name": "ours", "n": 1}]}`
	twoPools = `{"l": [{"name": "ours", "n": 1}, {"name": "theirs", "n": 2}]}`
)

func TestNoRuleGivesUpAWholeArray(t *testing.T) {
	for _, c := range []struct{ desired, baseline, observed string }{
		{`{"l": ["a", "b"]}`, `{"l": ["a", "b"]}`, `{"l": ["a"]}`},
		{`{"l": ["a"]}`, `{"l": ["a"]}`, `{"l": ["a", "0.0.0.0/0"]}`},
		{twoPools, twoPools, onePool},
		{`{}`, onePool, twoPools},
	} {
		if s, err := From(widget(t, c.desired, c.baseline, c.observed)); !errors.Is(err, remedy.ErrNoRule) {
			t.Errorf("%s to %s: got %s, %v", c.baseline, c.observed, s, err)
		}
	}
}

func TestARepairedReorderingIsNotTakenForAnEdit(t *testing.T) {
	c := widget(t, twoPools, twoPools, twoPools)
	c.Record.LastDrift = &drift.Drift{Paths: []string{"/l/0/n", "/l/0/name", "/l/1/n", "/l/1/name"}}
	if s, err := From(c); !errors.Is(err, errRepaired) {
		t.Errorf("got %s, %v", s, err)
	}
	c.Record.LastDrift.Rule = `{unordered: ["/l"]}`
	if text, got := suggested(t, c); got != "unordered /l;" {
		t.Error(text)
	}
	c.Record.LastDrift = &drift.Drift{Paths: []string{"/l/1/n"}}
	if text, got := suggested(t, c); got != "preserve /l/theirs/n override;" {
		t.Error(text)
	}
}

func TestTheRuleHidesLittle(t *testing.T) {
	for _, c := range []struct{ desired, baseline, observed, want string }{
		{`{}`, `{"a": 1, "b": 1}`, `{"a": 2, "b": 1}`, "ignore /a;"},
		{`{"a": 1}`, `{"a": 1}`, `{"a": 2}`, "preserve /a override;"},
		{`{}`, `{"tags": {}}`, `{"tags": {"a/b": "x"}}`, "preserve /tags/a~1b;"},
		{`{}`, `{}`, `{"tags": {"owner": "x"}}`, "preserve /tags/owner;"},
		{`{}`, `{}`, `{"labels": {"owner": "x"}}`, "ignore /labels/owner*;"},
		{`{}`, `{"l": [{"name": "a", "s": [1, 2]}]}`, `{"l": [{"name": "a", "s": [2, 1]}]}`, "unordered /l/*/s;"},
		{`{}`, `{"l": [{"name": "a", "n": 1}]}`, `{"l": [{"name": "a", "n": 2}]}`, "ignore /l/*/n;"},
		{`{"l": ["a", "b"]}`, `{"l": ["a", "b"]}`, `{"l": ["b", "a"]}`, "unordered /l;"},
		{onePool, twoPools, strings.Replace(twoPools, "2", "3", 1), "preserve /l/theirs/n override;"},
		{twoPools, twoPools, strings.Replace(twoPools, "1", "3", 1), "preserve /l/ours/n override;"},
		{onePool, onePool, twoPools, "preserve /l/theirs;"},
	} {
		if _, got := suggested(t, widget(t, c.desired, c.baseline, c.observed)); got != c.want {
			t.Errorf("%s to %s: got %s, want %s", c.baseline, c.observed, got, c.want)
		}
	}
}

func TestCasesAreMaskedAndTrimmed(t *testing.T) {
	text, _ := suggested(t, widget(t, `{}`,
		`{"p": {"primaryKey": "first-secret", "near": 1}, "far": {"away": "unrelated"}}`,
		`{"p": {"primaryKey": "other-secret", "near": 1}, "far": {"away": "unrelated"}}`))
	if strings.Contains(text, "-secret") || strings.Contains(text, "unrelated") || !strings.Contains(text, "masked-2") || !strings.Contains(text, "/p/near is caught") {
		t.Error(text)
	}
}

func TestARepairedDriftIsRebuiltFromItsPaths(t *testing.T) {
	c := widget(t, `{"tags": {}}`, `{"tags": {}}`, `{"tags": {}}`)
	if _, err := From(c); !errors.Is(err, ErrNoDrift) {
		t.Errorf("got %v", err)
	}
	c.Record.LastDrift = &drift.Drift{Paths: []string{"/tags/owner"}}
	if text, got := suggested(t, c); got != "preserve /tags/owner;" || !strings.Contains(text, "made up") {
		t.Error(text)
	}
}

func TestCorpusEveryDriftGetsARuleOrARefusal(t *testing.T) {
	file, err := os.ReadFile(corpus.Path(t, "cases.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	var ruled, refused int
	for c, err := range replay.Read("cases.jsonl.gz", bytes.NewReader(file)) {
		if err != nil {
			t.Fatal(err)
		}
		comparison := compare(t, c)
		if comparison.Reason != drift.ReasonDrift {
			continue
		}
		if _, err := From(comparison); errors.Is(err, remedy.ErrNoRule) {
			refused++
			continue
		}
		ruled++
		suggested(t, comparison)
	}
	if t.Logf("%d drifts got a rule, and %d none", ruled, refused); ruled <= refused {
		t.Error("most drifts are of scalars, for which there is a rule")
	}
}
