package docs_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/putless/putless/"

var quoted = regexp.MustCompile("`([^`]+)`")

// layers maps each folder in the table of packages to its row, counted from the top.
type layers map[string]int

func readLayers(t *testing.T) layers {
	t.Helper()
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Packages | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := layers{}
	for row, line := range strings.Split(table, "\n") {
		cell, _, _ := strings.Cut(line, " | ")
		for _, folder := range quoted.FindAllStringSubmatch(cell, -1) {
			rows[folder[1]] = row
		}
	}
	return rows
}

// of returns the row of the innermost folder that holds the package.
func (l layers) of(pkg string) (row int, listed bool) {
	for ; pkg != ""; pkg = pkg[:max(strings.LastIndex(pkg, "/"), 0)] {
		if row, listed = l[pkg]; listed {
			break
		}
	}
	return row, listed
}

func TestImportsPointDownTheTable(t *testing.T) {
	rows := readLayers(t)
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../cmd/...", "../../pkg/...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		row, listed := rows.of(pkg)
		if !listed {
			t.Errorf("the table of packages leaves out %s", pkg)
		}
		for _, path := range paths[1:] {
			imported, ours := strings.CutPrefix(path, module)
			if below, _ := rows.of(imported); ours && (below < row || pkg == "pkg/armtest") {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}
