package drift

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// The order of the checks is the policy, and readers learn it from the tables.
func TestDocsListTheChecksInOrder(t *testing.T) {
	page, err := os.ReadFile("../../docs/internals/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for heading, want := range map[string][]string{"The decision": namesOf(checks), "Deletion": namesOf(deletionChecks)} {
		_, section, _ := strings.Cut(string(page), "\n## "+heading+"\n")
		_, table, _ := strings.Cut(section, "---|\n")
		table, _, _ = strings.Cut(table, "\n\n")
		var got []string
		for row := range strings.Lines(table) {
			name, _, _ := strings.Cut(strings.TrimPrefix(row, "| "), " |")
			got = append(got, name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("under %q the docs have the rows\n%q, and the code has\n%q", heading, got, want)
		}
	}
}

func namesOf[F any](list []check[F]) (names []string) {
	for _, c := range list {
		names = append(names, c.name)
	}
	return names
}
