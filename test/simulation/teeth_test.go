package simulation

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// mutant is putless without one safeguard.
//
// In the source under pkg, a marker stands on the line above each safeguard, and moves with it:
//
//	//safeguard:tombstone
//	if ended := s.fence(ctx, before); ended != nil {
//
// It marks the statement, case or function that begins on the next line. To mark only a part of a condition, give that
// part a variable of its own. Each marker has one mutant in mutants_test.go, and its name occurs once in the source.
type mutant struct {
	// name is that of the marker. For a safeguard that is in two places, it is both names, joined by a plus sign.
	name string
	// operation is what is done to the marked code: skip, alwaysTrue, alwaysFalse or zero.
	operation operation
	// episode is the one that the safeguard is for. In histories of that alone, the damage shows within a few.
	episode string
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
	if stackEpisodes[m.episode] != nil {
		return []string{"-test.run=^TestNothingInAStack", "-episode", m.episode}
	}
	if restraintEpisodes[m.episode] != nil {
		return []string{"-test.run=^TestNoWritePassesARestraint", "-episode", m.episode}
	}
	if valueEpisodes[m.episode] != nil || valueLessons[m.episode] != nil {
		return []string{"-test.run=^TestNoValueOfSomeoneElses", "-episode", m.episode}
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
	root, err := filepath.Abs(filepath.Join("..", "..", "pkg"))
	check(err)
	sources, err := mutatedSources(os.DirFS(root), mutants)
	check(err)

	dir, replacements := t.TempDir(), map[string]string{}
	for name, source := range sources {
		path := filepath.Join(root, name)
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
