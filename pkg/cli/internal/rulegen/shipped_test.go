package rulegen

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
)

var shippedDir = filepath.Join("..", "..", "..", "..", "ignorerules", "generated")

func TestShippedRules(t *testing.T) {
	types, withRules, size := 0, 0, 0
	for name, text := range readFiles(t, shippedDir) {
		if size += len(text); len(text) >= 600_000 || !strings.HasPrefix(text, marker) {
			t.Errorf("%s: has %d bytes, or is not marked as generated", name, len(text))
		}
		if filepath.Ext(name) == ".txt" {
			continue
		}
		entries, problems := rulefile.Parse(rulefile.File{Name: name, Data: []byte(text)})
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		for _, e := range entries {
			if len(e.APIVersions) > 0 {
				continue
			}
			types++
			if provider, _, _ := strings.Cut(strings.ToLower(e.Types[0]), "/"); provider+".yaml" != name {
				t.Errorf("%s is in %s, where it is never looked for", e.Types[0], name)
			}
			if len(generatedRules(e.Types[0], "2024-01-01")) > 0 {
				withRules++
			}
		}
	}
	t.Logf("%d types, %d of them with rules, in %d bytes", types, withRules, size)
	if types < 2500 || withRules < 1500 || size > 1_500_000 {
		t.Error("want at least 2,500 types, 1,500 of them with rules, in at most 1.5 MB")
	}
}

func generatedRules(resourceType, apiVersion string) []rules.Rule {
	return slices.DeleteFunc(rules.Builtin().For(resourceType, apiVersion).Rules(), func(r rules.Rule) bool {
		return !strings.Contains(r.Origin.File, "/generated/")
	})
}

func unpack(t *testing.T, name string) Source {
	t.Helper()
	archive, dir := corpus.Path(t, name), t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "tar", "-xf", archive, "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("unpacking: %v\n%s", err, out)
	}
	return Source{name, os.DirFS(dir)}
}

func TestCorpusRegeneratesShippedRules(t *testing.T) {
	result, err := Generate(unpack(t, "swagger.tar.xz"), unpack(t, "types.tar.xz"))
	if err != nil {
		t.Fatal(err)
	}
	fresh := map[string]string{}
	for _, file := range result.Files() {
		fresh[file.Name] = string(file.Text)
	}
	if diff := cmp.Diff(readFiles(t, shippedDir), fresh); diff != "" {
		t.Errorf("run putless rules generate (-shipped +fresh):\n%s", diff)
	}
}

type recordedCase struct {
	Name, ID, APIVersion, Kind  string
	Desired, Baseline, Observed json.RawMessage
	Paths                       []string
}

// A case is caught if any one of its edits is. This asks it of each edit: any of them might have come alone.
func TestCorpusGeneratedRulesHideNoEdit(t *testing.T) {
	edits := 0
	for _, c := range corpus.Read[recordedCase](t, "cases.jsonl.gz") {
		id, err := arm.ParseID(c.ID)
		if err != nil {
			t.Fatal(err)
		}
		own := generatedRules(id.Type(), c.APIVersion)
		if slices.ContainsFunc(own, func(r rules.Rule) bool { return r.Kind == rules.AlwaysPut }) {
			t.Errorf("%s: alwaysPut, although a GET of %s was recorded", c.Name, id.Type())
		}
		if c.Kind != "drift" {
			continue
		}
		all, visible := changedPaths(t, c, nil), changedPaths(t, c, own)
		for _, labelled := range c.Paths {
			if edits++; touches(all, labelled) && !touches(visible, labelled) {
				t.Errorf("%s: the edit of %s is hidden", c.Name, labelled)
			}
		}
	}
	if t.Logf("%d edited paths", edits); edits == 0 {
		t.Error("the corpus labels no edit")
	}
}

// A PUT under keep leaves out what a readOnly rule names, so a wrong one erases a value.
func TestCorpusNoPutSetsAReadOnlyValue(t *testing.T) {
	for _, c := range corpus.Read[recordedCase](t, "cases.jsonl.gz") {
		id, err := arm.ParseID(c.ID)
		if err != nil {
			t.Fatal(err)
		}
		var desired any
		if err := json.Unmarshal(c.Desired, &desired); err != nil {
			t.Fatal(err)
		}
		for _, path := range readOnlyIn(desired, rules.Builtin().For(id.Type(), c.APIVersion).Root(), "") {
			t.Errorf("%s: the PUT sets %s", c.Name, path)
		}
	}
}

func readOnlyIn(value any, cursor rules.Cursor, at string) (paths []string) {
	if value != nil && cursor.Has(rules.ReadOnly) {
		return []string{at}
	}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			paths = append(paths, readOnlyIn(member, cursor.Step(name), at+"/"+name)...)
		}
	case []any:
		for _, element := range value {
			paths = append(paths, readOnlyIn(element, cursor.Step("0"), at+"/*")...)
		}
	}
	return paths
}

// A type that nobody has written a rule for has the generated rules, and those for all types.
func TestCorpusTypesWithNoRuleOfTheirOwn(t *testing.T) {
	forAll := rules.Builtin().For("Test.A/widgets", "2024-01-01").Rules()
	var harmless, skippedAlone, skipped int
	for _, c := range corpus.Read[recordedCase](t, "cases.jsonl.gz") {
		if c.Kind != "noise" && c.Kind != "children" {
			continue
		}
		id, err := arm.ParseID(c.ID)
		if err != nil {
			t.Fatal(err)
		}
		harmless++
		generated := generatedRules(id.Type(), c.APIVersion)
		if len(changedPaths(t, c, generated)) == 0 {
			skippedAlone++
		}
		if paths := changedPaths(t, c, slices.Concat(generated, forAll)); len(paths) == 0 {
			skipped++
		} else {
			t.Logf("%s: %v", id.Type(), paths)
		}
	}
	t.Logf("Of %d harmless changes, the generated rules skip %d, and %d with the rules for all types", harmless, skippedAlone, skipped)
	if harmless == 0 || skipped*100 < harmless*85 {
		t.Error("want at least 85%")
	}
}

// changedPaths compares a case's bodies under the ignore and preserve rules among some.
func changedPaths(t *testing.T, c recordedCase, some []rules.Rule) []string {
	t.Helper()
	byKind := map[rules.Kind][]string{}
	for _, rule := range some {
		if rule.Kind == rules.Ignore || rule.Kind == rules.Preserve {
			byKind[rule.Kind] = append(byKind[rule.Kind], rule.Path)
		}
	}
	text, err := json.Marshal(byKind)
	if err != nil {
		t.Fatal(err)
	}
	set, err := new(rules.Set).With("generated", text)
	if err != nil {
		t.Fatal(err)
	}
	mask, err := fingerprint.NewMask(set, c.Desired)
	if err != nil {
		t.Fatal(err)
	}
	changes, err := mask.Diff(c.Baseline, c.Observed)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// touches reports whether a path lies at, above or below a label, in which * stands for an index.
func touches(paths []string, label string) bool {
	want := strings.Split(label, "/")
	return slices.ContainsFunc(paths, func(path string) bool {
		got := strings.Split(path, "/")
		shared := min(len(want), len(got))
		return slices.EqualFunc(want[:shared], got[:shared], func(w, g string) bool { return w == "*" || strings.EqualFold(w, g) })
	})
}
