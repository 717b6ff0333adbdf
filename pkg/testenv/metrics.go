package testenv

import "fmt"

// Metrics returns the names, labels and values of all putless metrics since the last Start, as text.
func (e *Env) Metrics() string {
	e.t.Helper()
	families, err := e.metrics.Gather()
	must(e.t, err)
	return fmt.Sprint(families)
}
