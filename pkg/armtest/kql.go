package armtest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	extendStage = regexp.MustCompile(`^extend (\w+) ?= ?todatetime\(properties\.changeAttributes\.timestamp\)$`)
	whereStage  = regexp.MustCompile(`^where (\w+) ?([<>])(=?) ?datetime\(([^)]+)\)$`)
	orderTerm   = regexp.MustCompile(`^(\w+)(?: (asc|desc))?$`)
	limitStage  = regexp.MustCompile(`^(?:limit|take) (\d{1,9})$`)
	comma       = regexp.MustCompile(` ?, ?`)
)

// changeQuery is a query of a change table, in the little of KQL that following one takes.
type changeQuery struct {
	table      string
	timeColumn string
	columns    []string
	filters    []func(*changeRow) bool
	order      []func(a, b *changeRow) int
	limited    bool
	limit      int
}

func parseQuery(text string) (*changeQuery, error) {
	stages := strings.Split(strings.Join(strings.Fields(text), " "), "|")
	q := &changeQuery{table: strings.ToLower(strings.TrimSpace(stages[0])), columns: []string{"id", "subscriptionId", "properties"}}
	if q.table != resourceChanges && q.table != containerChanges {
		return nil, fmt.Errorf("the emulator has the tables %s and %s, and no %q", resourceChanges, containerChanges, q.table)
	}
	for _, stage := range stages[1:] {
		if stage = strings.TrimSpace(stage); q.limited || !q.add(stage) {
			return nil, fmt.Errorf("the emulator does not understand %q here", stage)
		}
	}
	return q, nil
}

func (q *changeQuery) add(stage string) (understood bool) {
	if m := extendStage.FindStringSubmatch(stage); m != nil && q.timeColumn == "" {
		q.timeColumn, q.columns = m[1], append(q.columns, m[1])
		return q.has("properties")
	}
	if m := whereStage.FindStringSubmatch(stage); m != nil {
		bound, err := time.Parse(time.RFC3339, m[4])
		q.filters = append(q.filters, func(row *changeRow) bool {
			order := row.time.Compare(bound)
			return order > 0 && m[2] == ">" || order < 0 && m[2] == "<" || order == 0 && m[3] == "="
		})
		return err == nil && m[1] == q.timeColumn && q.has(m[1])
	}
	if m := limitStage.FindStringSubmatch(stage); m != nil {
		q.limit, _ = strconv.Atoi(m[1]) // Nine digits fit.
		q.limited = true
		return true
	}
	if list, ok := strings.CutPrefix(stage, "project "); ok {
		columns := comma.Split(list, -1)
		known := !slices.ContainsFunc(columns, func(column string) bool { return !q.has(column) })
		q.columns = columns
		return known
	}
	list, ok := strings.CutPrefix(stage, "order by ")
	q.order = nil
	return ok && !slices.ContainsFunc(comma.Split(list, -1), func(term string) bool { return !q.addOrder(term) })
}

func (q *changeQuery) has(column string) bool { return slices.Contains(q.columns, column) }

func (q *changeQuery) addOrder(term string) (understood bool) {
	m := orderTerm.FindStringSubmatch(term)
	if m == nil || !q.has(m[1]) || m[1] != "id" && m[1] != q.timeColumn {
		return false
	}
	q.order = append(q.order, func(a, b *changeRow) int {
		if m[2] != "asc" { // KQL sorts downwards by default.
			a, b = b, a
		}
		if m[1] == "id" {
			return cmp.Compare(a.id, b.id)
		}
		return a.time.Compare(b.time)
	})
	return true
}

func (q *changeQuery) run(all []*changeRow, visible func(*changeRow) bool) (rows []*changeRow) {
	for _, row := range all {
		if row.table == q.table && !slices.ContainsFunc(q.filters, func(passes func(*changeRow) bool) bool { return !passes(row) }) && visible(row) {
			rows = append(rows, row)
		}
	}
	for _, compare := range slices.Backward(q.order) {
		slices.SortStableFunc(rows, compare)
	}
	if q.limited {
		return rows[:min(q.limit, len(rows))]
	}
	return rows
}

func (q *changeQuery) project(row *changeRow) object {
	all := object{"id": row.id, "subscriptionId": row.subscription, "properties": row.properties, q.timeColumn: row.time.UTC().Format(time.RFC3339Nano)}
	projected := object{}
	for _, column := range q.columns {
		projected[column] = all[column]
	}
	return projected
}
