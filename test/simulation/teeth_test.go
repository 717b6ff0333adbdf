package simulation

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// mutant is putless without one safeguard.
type mutant struct {
	name string
	// episode is the one that the safeguard is for. In histories of that alone, the damage shows within a few.
	episode string
	// In the file, which is under pkg, the text with is replaced by without. There, MUTATED is true for this mutant alone.
	file, with, without string
	// damage is a regular expression for the failure that must follow.
	damage string
}

// listHistories stands for an episode where the safeguard is one of bulk reads, which have a simulation of their own.
const listHistories = "lists"

// histories returns the flags that play the mutant's episode.
func (m mutant) histories() []string {
	if m.episode == listHistories {
		return []string{"-test.run=^TestListsCauseNoWrite"}
	}
	return []string{"-test.run=^TestAzureEndsUpAsUnderAlwaysPut$", "-episode", m.episode}
}

const mutantVariable = "PUTLESS_MUTANT"

var failureAndSeed = regexp.MustCompile(`\[rapid\] (failed .*)\n.*(-rapid.seed=\d+)`)

// TestSimulationHasTeeth takes one safeguard at a time out of putless, and expects the simulation to notice.
func TestSimulationHasTeeth(t *testing.T) {
	binary := buildMutants(t)
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			simulate := func(mutant string, args ...string) ([]byte, error) {
				simulation := exec.CommandContext(t.Context(), binary, slices.Concat(args, m.histories(), []string{"-rapid.shrinktime=0s"})...)
				simulation.Env = append(os.Environ(), mutantVariable+"="+mutant)
				return simulation.CombinedOutput()
			}
			output, err := simulate(m.name, "-rapid.checks=200")
			failure := failureAndSeed.FindSubmatch(output)
			if failure == nil || !regexp.MustCompile(m.damage).Match(failure[1]) {
				t.Fatalf("the simulation did not find the damage: %v\n%.300s", err, output)
			}
			if output, err := simulate("", "-rapid.checks=1", string(failure[2])); err != nil {
				t.Fatalf("the same history fails with the safeguard in place: %v\n%.300s", err, output)
			}
			t.Logf("%s", failure[1])
		})
	}
}

// buildMutants puts all mutants into one test binary, since linking takes longer than finding them.
func buildMutants(t *testing.T) string {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	sources := map[string]string{}
	for _, m := range mutants {
		path, err := filepath.Abs(filepath.Join("..", "..", "pkg", m.file))
		check(err)
		if sources[path] == "" {
			original, err := os.ReadFile(path)
			check(err)
			sources[path] = string(original)
		}
		if strings.Count(sources[path], m.with) != 1 {
			t.Fatalf("%s no longer holds %q exactly once: update the mutant %q", m.file, m.with, m.name)
		}
		sources[path] = strings.Replace(sources[path], m.with, strings.ReplaceAll(m.without, "MUTATED", fmt.Sprintf("(mutant == %q)", m.name)), 1)
		dir := filepath.Dir(path)
		sources[filepath.Join(dir, "mutant.go")] = fmt.Sprintf("package %s\nimport \"os\"\nvar mutant = os.Getenv(%q)\n", filepath.Base(dir), mutantVariable)
	}

	dir, replacements := t.TempDir(), map[string]string{}
	for path, source := range sources {
		replacements[path] = filepath.Join(dir, fmt.Sprint(len(replacements), ".go"))
		check(os.WriteFile(replacements[path], []byte(source), 0o600))
	}
	overlay, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "mutants.exe")
	data, err := json.Marshal(map[string]map[string]string{"Replace": replacements})
	check(err)
	check(os.WriteFile(overlay, data, 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", binary, "-overlay", overlay, "-vet=off", "-ldflags=-s -w", ".").CombinedOutput(); err != nil {
		t.Fatalf("building the mutants: %v\n%s", err, output)
	}
	return binary
}
