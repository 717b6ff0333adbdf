// Package doctable lets a test hold a table in the docs to the code that it describes.
package doctable

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Check fails unless the Markdown file has a table whose first column holds just these names, in this order.
func Check(file string, names []string) error {
	page, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for _, table := range strings.Split(string(page), "---|\n")[1:] {
		table, _, _ = strings.Cut(table, "\n\n")
		var column []string
		for row := range strings.Lines(table) {
			name, _, _ := strings.Cut(strings.TrimPrefix(row, "| "), " |")
			column = append(column, name)
		}
		if slices.Equal(column, names) {
			return nil
		}
	}
	return fmt.Errorf("no table in %s has the rows of the code, which are %q", file, names)
}
