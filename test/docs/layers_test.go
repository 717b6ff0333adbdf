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

// readLayers maps each folder in the table of folders to its row, counted from the top, and returns the last row too.
func readLayers(t *testing.T) (rows map[string]int, ground int) {
	t.Helper()
	page, err := os.ReadFile("../../docs/internals/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Level | Folders | Job |\n")
	table, _, _ = strings.Cut(strings.TrimSpace(table), "\n\n")
	rows = map[string]int{}
	for row, line := range strings.Split(table, "\n") {
		for _, folder := range quoted.FindAllStringSubmatch(strings.Split(line, "|")[2], -1) {
			rows[folder[1]], ground = row, row
		}
	}
	return rows, ground
}

// folderOf returns the folder directly under pkg that holds a package, or "" for a package elsewhere.
func folderOf(importPath string) string {
	below, inPkg := strings.CutPrefix(importPath, module+"pkg/")
	if !inPkg {
		return ""
	}
	folder, _, _ := strings.Cut(below, "/")
	return folder
}

func TestImportsPointDownTheTable(t *testing.T) {
	rows, ground := readLayers(t)
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../pkg/...").Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := folderOf(paths[0])
		if _, listed := rows[from]; !listed {
			t.Errorf("the table of folders leaves out pkg/%s", from)
		}
		for _, path := range paths[1:] {
			if to := folderOf(path); to != "" && to != from && (rows[to] < rows[from] || rows[from] == ground) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
