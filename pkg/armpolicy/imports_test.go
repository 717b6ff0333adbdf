package armpolicy_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImports(t *testing.T) {
	t.Parallel()
	kubernetes := []string{"k8s.io/", "sigs.k8s.io/"}
	pure := append([]string{"github.com/Azure/"}, kubernetes...)
	for pkg, banned := range map[string][]string{".": kubernetes, "../rules": pure, "../fingerprint": pure, "../drift": pure, "../state": pure} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).CombinedOutput()
		if err != nil || !strings.Contains(string(out), "/putless/pkg/rules\n") {
			t.Fatalf("go list -deps %s: %v\n%s", pkg, err, out)
		}
		for dependency := range strings.Lines(string(out)) {
			for _, prefix := range banned {
				if strings.HasPrefix(dependency, prefix) {
					t.Errorf("%s imports %s", pkg, dependency)
				}
			}
		}
	}
}
