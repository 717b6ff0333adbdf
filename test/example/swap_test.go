package example

import (
	"os"
	"strings"
	"testing"
)

func TestTheSwapIsShortAndDocumented(t *testing.T) {
	source, err := os.ReadFile("swap.go")
	if err != nil {
		t.Fatal(err)
	}
	_, swap, found := strings.Cut(string(source), "\n)\n\n")
	if lines := strings.Count(swap, "\n"); !found || lines > 30 {
		t.Errorf("swap.go has %d lines after its imports, want 1 to 30", lines)
	}
	guide, err := os.ReadFile("../../docs/reference/library.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(guide), "```go\n"+swap+"```\n") {
		t.Errorf("docs/reference/library.md does not show this code:\n%s", swap)
	}
}
