package ownership

import (
	"testing"

	"github.com/putless/putless/pkg/internal/doctable"
)

// The order of the rows is the policy, and readers learn it from the tables.
func TestDocsListTheRowsInOrder(t *testing.T) {
	var decision, disposal []string
	for _, row := range checks {
		decision = append(decision, row.name)
	}
	for _, row := range disposals {
		disposal = append(disposal, row.name)
	}
	for _, names := range [][]string{decision, disposal} {
		if err := doctable.Check("../../docs/reference/ownership.md", names); err != nil {
			t.Error(err)
		}
	}
}
