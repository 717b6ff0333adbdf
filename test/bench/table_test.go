package bench

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// headings has the columns of each table in docs/guides/scale.md, by its section.
var headings = map[string]string{
	"At rest":            "Objects | Operator | PUTs per sync | ARM reads | Kubernetes writes | CPU per sync | Peak memory",
	"Edits":              "The syncs wait for | Median | Slowest",
	"Siblings":           "20 subnets | Time | Writes sent",
	"Planning":           "Objects | Time | Pages | GETs",
	"Validating":         "Manifests | Types | Time | Peak memory",
	"Under ARM's quotas": "Fleet | Operator | Requests | 429s | PUTs accepted | Slowest repair, in periods | Never repaired",
	"At the limits":      "Case | Peak memory",
}

var rows = map[string][]string{}

// printRow adds a row to a table, which is printed once all benchmarks have run.
func printRow(table string, cells ...string) {
	rows[table] = append(rows[table], strings.Join(cells, " | "))
}

var printer = message.NewPrinter(language.English)

func number(n int) string { return printer.Sprint(n) }

func mebibytes(amount float64) string { return fmt.Sprintf("%.0f MiB", amount) }

func TestMain(m *testing.M) {
	m.Run()
	for _, table := range slices.Sorted(maps.Keys(rows)) {
		fmt.Printf("\n### %s\n\n| %s |\n|%s\n", table, headings[table], strings.Repeat("---|", 1+strings.Count(headings[table], "|")))
		for _, row := range rows[table] {
			fmt.Printf("| %s |\n", row)
		}
	}
}

// long skips a benchmark that takes many minutes, unless it is asked for.
func long(b *testing.B) {
	if os.Getenv("PUTLESS_LONG") == "" {
		b.Skip("it is long: run make bench LONG=1")
	}
}
