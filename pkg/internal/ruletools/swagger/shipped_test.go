package swagger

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
	"github.com/putless/putless/pkg/internal/core/rulefile"
	"github.com/putless/putless/pkg/internal/testing/corpus"
	"github.com/putless/putless/pkg/rules"
)

var shippedDir = filepath.Join("..", "..", "..", "..", "ignorerules", "generated")

func TestShippedRules(t *testing.T) {
	types, withRules, size := 0, 0, 0
	for name, text := range readFiles(t, shippedDir) {
		if size += len(text); len(text) >= 600_000 || !strings.HasPrefix(text, marker) {
			t.Errorf("%s: has %d bytes, or is not marked as generated", name, len(text))
		}
		entries, problems := rulefile.Parse(rulefile.File{Name: name, Data: []byte(text)})
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		for _, e := range entries {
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
	if types < 900 || withRules < 500 || size > 1_500_000 {
		t.Error("want at least 900 types, 500 of them with rules, in at most 1.5 MB")
	}
}

func generatedRules(resourceType, apiVersion string) []rules.Rule {
	return slices.DeleteFunc(rules.Builtin().For(resourceType, apiVersion).Rules(), func(r rules.Rule) bool {
		return !strings.Contains(r.Origin.File, "/generated/")
	})
}

func TestCorpusRegeneratesShippedRules(t *testing.T) {
	archive, dir := corpus.Path(t, "swagger.tar.xz"), t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "tar", "-xf", archive, "-C", dir).CombinedOutput(); err != nil {
		t.Fatalf("unpacking: %v\n%s", err, out)
	}
	files, err := Generate(os.DirFS(dir))
	if err != nil {
		t.Fatal(err)
	}
	fresh := map[string]string{}
	for _, file := range files {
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
		var own entry
		for _, rule := range generatedRules(id.Type(), c.APIVersion) {
			switch rule.Kind {
			case rules.AlwaysPut:
				t.Errorf("%s: alwaysPut, although a GET of %s was recorded", c.Name, id.Type())
			case rules.Ignore:
				own.Ignore = append(own.Ignore, rule.Path)
			case rules.Preserve:
				own.Preserve = append(own.Preserve, rule.Path)
			}
		}
		if c.Kind != "drift" {
			continue
		}
		all, visible := changedPaths(t, c, entry{}), changedPaths(t, c, own)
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

func changedPaths(t *testing.T, c recordedCase, e entry) []string {
	t.Helper()
	text, err := json.Marshal(map[string][]string{"ignore": append([]string{}, e.Ignore...), "preserve": append([]string{}, e.Preserve...)})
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
