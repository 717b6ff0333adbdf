package replay

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/textutil"
)

// Tally counts outcomes by the kind of case.
type Tally map[string]Count

// Count is how the cases of one kind came out. Unmet ones are in Put or Skip as well.
type Count struct{ Put, Skip, Unmet int }

// Add counts an outcome, and reports whether the case allows it.
func (t Tally) Add(c Case, outcome Outcome) bool {
	count := t[c.Kind]
	if outcome.Action == drift.Put {
		count.Put++
	} else {
		count.Skip++
	}
	met := c.Expect == "" || c.Expect == outcome.Action
	if !met {
		count.Unmet++
	}
	t[c.Kind] = count
	return met
}

// Total adds up all kinds.
func (t Tally) Total() (total Count) {
	for _, count := range t {
		total = Count{total.Put + count.Put, total.Skip + count.Skip, total.Unmet + count.Unmet}
	}
	return total
}

// Print writes a table.
func (t Tally) Print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(kind string, c Count) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", textutil.Escape(kind), c.Put+c.Skip, c.Put, c.Skip, c.Unmet)
	}
	fmt.Fprintln(table, "KIND\tCASES\tPUT\tSKIP\tNOT AS EXPECTED")
	if len(t) > 1 {
		for _, kind := range slices.Sorted(maps.Keys(t)) {
			row(cmp.Or(kind, "(none)"), t[kind])
		}
		row("all", t.Total())
	} else {
		for kind, count := range t {
			row(cmp.Or(kind, "all"), count)
		}
	}
	return table.Flush()
}
