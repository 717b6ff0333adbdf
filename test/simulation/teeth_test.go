package simulation

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestSimulationHasTeeth compiles putless without one safeguard at a time, and expects the simulation to notice.
func TestSimulationHasTeeth(t *testing.T) {
	for name, mutation := range map[string]struct{ file, with, without, damage string }{
		"tombstone": {
			"engine/sync.go", "s.Store.Commit(ctx, s.Holder, *decision.Record)", "*decision.Record, error(nil)", "/properties/password",
		},
		"request digest": {
			"drift/request.go", ", string(mask.Request()))", ")", "/properties/",
		},
		"baseline check": {
			"drift/baseline.go", "if len(doubtful) == 0 {", "if len(doubtful) >= 0 {", "/",
		},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			original, err := filepath.Abs(filepath.Join("..", "..", "pkg", mutation.file))
			check(err)
			source, err := os.ReadFile(original)
			check(err)
			if strings.Count(string(source), mutation.with) != 1 {
				t.Fatalf("%s no longer holds %q exactly once: update this mutation", mutation.file, mutation.with)
			}

			mutant, overlay := filepath.Join(t.TempDir(), "mutant.go"), filepath.Join(t.TempDir(), "overlay.json")
			check(os.WriteFile(mutant, []byte(strings.Replace(string(source), mutation.with, mutation.without, 1)), 0o600))
			replacements, err := json.Marshal(map[string]map[string]string{"Replace": {original: mutant}})
			check(err)
			check(os.WriteFile(overlay, replacements, 0o600))

			output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off",
				"-run", "^TestAzureEndsUpAsUnderAlwaysPut$", ".", "-rapid.shrinktime=0s").CombinedOutput()
			if err == nil || !strings.Contains(string(output), "Azure differs at "+mutation.damage) {
				t.Errorf("the simulation did not find the damage: %v\n%s", err, output)
			}
		})
	}
}
