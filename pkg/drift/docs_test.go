package drift

import (
	"testing"

	"github.com/putless/putless/pkg/internal/doctable"
)

// The order of the checks is the policy, and readers learn it from the tables.
func TestDocsListTheChecksInOrder(t *testing.T) {
	for _, names := range [][]string{namesOf(checks), namesOf(deletionChecks)} {
		if err := doctable.Check("../../docs/internals/architecture.md", names); err != nil {
			t.Error(err)
		}
	}
}

func namesOf[F any](list []check[F]) (names []string) {
	for _, c := range list {
		names = append(names, c.name)
	}
	return names
}
