package replay

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/rules"
)

const oneCase = `{"id": "/subscriptions/s/resourceGroups/rg/providers/A.b/c/name", "baseline": {}, "observed": {"a": 1}, "expect": "PUT"}` + "\n"

func zipped(text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write([]byte(text)) // A buffer takes everything.
	_ = writer.Close()
	return out.String()
}

func TestRun(t *testing.T) {
	var noise strings.Builder
	for range 4000 {
		noise.WriteString(rand.Text())
	}
	state := func(name, rest string) string {
		return `{"properties": {"provisioningState": "` + name + `"}` + rest + `}`
	}
	for _, c := range []struct{ rules, baseline, observed, want string }{
		{"", `{"a": 1}`, `{"a": 1.0}`, "skip (Unchanged) false"},
		{"", `{"a": 1}`, `{"a": 2}`, "put (Drift: /a) false"},
		{"ignore: [/a]", `{"a": 1}`, `{"a": 2}`, "skip (Unchanged) false"},
		{"alwaysPut: true", `{}`, `{}`, "put (AlwaysPut) false"},
		{"", state("Succeeded", ""), state("Failed", ""), "put (Failed) false"},
		{"", state("Succeeded", ""), state("Updating", ""), "skip (Unchanged) true"},
		{"", state("Succeeded", ""), state("Updating", `, "a": 1`), "put (Drift: /a) true"},
		{"settledStates: [Ready]", state("Ready", ""), state("Ready", ""), "skip (Unchanged) false"},
		{"", `{"a": 1, "z": "` + noise.String() + `"}`, `{"z": "` + noise.String() + `"}`, "put (Drift: /a) false"},
	} {
		set, err := new(rules.Set).With("test", []byte(c.rules))
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := Run(set, Bodies{[]byte("{}"), []byte(c.baseline), []byte(c.observed)})
		if got := fmt.Sprint(outcome, outcome.Busy); err != nil || got != c.want || outcome.Paths == nil {
			t.Errorf("%.60s to %.60s: got %s, %v, want %s", c.baseline, c.observed, got, err, c.want)
		}
	}
}

func TestRead(t *testing.T) {
	for input, want := range map[string]string{
		oneCase:                      "f: line 1 A.b/c put;",
		zipped("# note\n" + oneCase): "f: line 2 A.b/c put;",
		zipped(oneCase)[:30]:         "f: the gzip data is cut short",
		"\n":                         "f: there is no case in it",
		"[]":                         "f: line 1: cases must be one to a line, and not in an array: jq -c '.[]' converts it",
		oneCase + "1":                "f: line 1 A.b/c put;f: line 2: a case must be a JSON object, one to a line",
		oneCase + "{oops}":           "f: line 1 A.b/c put;f: line 2: not valid JSON at column 2",
		`{"baseline": {}}`:           "f: line 1: observed is missing",
		`{"baseline": "{}"}`:         "f: line 1: baseline must be a JSON object",
		`{"name": 1}`:                "f: line 1: name must be text",
		`{"name": "n", "desired": null, "expect": null, "baseline": {"type": "D.e/f"}, "observed": {}}`: "n D.e/f ;",
		`{"expect": "skp", "baseline": {}, "observed": {}}`:                                             `f: line 1: expect is "skp", and must be put, skip or null`,
	} {
		got := ""
		for c, err := range Read("f", strings.NewReader(input)) {
			if err != nil {
				got += err.Error()
			} else {
				got += fmt.Sprintf("%s %s %s;", c.Name, c.Type, c.Expect)
			}
		}
		if got != want {
			t.Errorf("%q: got %q", input, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(oneCase + oneCase))
	f.Add([]byte(zipped(oneCase)))
	f.Fuzz(func(t *testing.T, data []byte) {
		for c, err := range Read("f", bytes.NewReader(data)) {
			if err != nil {
				if !strings.HasPrefix(err.Error(), "f: ") {
					t.Errorf("the error does not name the file: %v", err)
				}
				return
			}
			c.Observed = c.Baseline
			if outcome, err := Run(new(rules.Set), c.Bodies); err == nil && len(outcome.Paths) > 0 {
				t.Errorf("a body differs from itself: %v", outcome)
			}
		}
	})
}

// The reports are kept beside the corpus.
func TestCorpusFieldReports(t *testing.T) {
	file, err := os.ReadFile(filepath.Join(filepath.Dir(corpus.Path(t, "cases.jsonl.gz")), "..", "report-cases.jsonl"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("skipped: there is no report-cases.jsonl beside the corpus")
	} else if err != nil {
		t.Fatal(err)
	}
	tally := Tally{}
	for c, err := range Read("report-cases.jsonl", bytes.NewReader(file)) {
		if err != nil {
			t.Fatal(err)
		}
		outcome, err := Run(rules.Builtin().For(c.Type, c.APIVersion), c.Bodies)
		if err != nil || outcome.Action != c.Expect {
			t.Errorf("%s: %q gives %s, %v, want %s", c.Where, c.Name, outcome, err, c.Expect)
		}
		tally.Add(c, outcome)
	}
	if err := tally.Print(t.Output()); err != nil {
		t.Fatal(err)
	}
}

func TestCorpusCases(t *testing.T) {
	file, err := os.ReadFile(corpus.Path(t, "cases.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	withRules, without := Tally{}, Tally{}
	for c, err := range Read("cases.jsonl.gz", bytes.NewReader(file)) {
		if err != nil {
			t.Fatal(err)
		}
		for set, tally := range map[*rules.Set]Tally{rules.Builtin().For(c.Type, c.APIVersion): withRules, new(rules.Set): without} {
			outcome, err := Run(set, c.Bodies)
			if err != nil || c.Type == "" {
				t.Fatalf("%s, of the type %q: %v", c.Where, c.Type, err)
			}
			tally.Add(c, outcome)
		}
	}
	for title, tally := range map[string]Tally{"With the built-in rules": withRules, "With no rules": without} {
		fmt.Fprintln(t.Output(), title)
		if err := tally.Print(t.Output()); err != nil {
			t.Fatal(err)
		}
	}
	if got := withRules["drift"]; got != (Count{Put: 431}) {
		t.Errorf("drift: %+v, want all 431 to PUT", got)
	}
	if got := withRules["unchanged"]; got != (Count{Skip: 254}) {
		t.Errorf("unchanged: %+v, want all 254 to skip", got)
	}
	if got := withRules["noise"].Skip + withRules["children"].Skip; got < 36 {
		t.Errorf("%d of the noise and children cases skip, want at least 36", got)
	}
}
