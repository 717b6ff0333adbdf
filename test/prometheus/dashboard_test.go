//go:build prometheus

package prometheus_test

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

type dashboard struct {
	Panels     []panel
	Templating struct {
		List []struct{ Name, Query string }
	}
}

type panel struct {
	Type, Title string
	Targets     []target
}

type target struct {
	Expr, LegendFormat string
	Instant            bool
}

func readDashboard(t *testing.T) (d dashboard) {
	t.Helper()
	must(t, json.Unmarshal([]byte(read(t, "../../config/grafana/dashboard.json")), &d))
	d.Panels = slices.DeleteFunc(d.Panels, func(p panel) bool { return p.Type == "row" })
	return d
}

// view is the dashboard as Grafana would query it for a job and a time range.
type view struct {
	*server
	dashboard
	job      string
	from, to time.Time
}

func (v view) expand(expr string) string {
	return strings.NewReplacer(
		"$job", v.job,
		// One more, because Prometheus 3 leaves out a sample at the very start.
		"$__range", fmt.Sprint(v.to.Sub(v.from).Milliseconds()+1, "ms"),
		"$__rate_interval", (4 * scrapeInterval).String(),
	).Replace(expr)
}

func (v view) run(target target) []series {
	v.t.Helper()
	expr := v.expand(target.Expr)
	if !target.Instant {
		result, err := v.queryRange(expr, v.from, v.to)
		must(v.t, err)
		return result
	}
	result, err := v.query(expr, v.to)
	must(v.t, err)
	for i := range result {
		result[i].Values = []point{result[i].Value}
	}
	return result
}

var legendLabel = regexp.MustCompile(`{{(\w+)}}`)

// wantData checks that each query has series, all of real numbers and with the labels that its legend names.
func (v view) wantData() {
	v.t.Helper()
	for _, panel := range v.Panels {
		if len(panel.Targets) == 0 {
			v.t.Errorf("%q has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			result := v.run(target)
			if len(result) == 0 {
				v.t.Errorf("%q has no data: %s", panel.Title, target.Expr)
			}
			for _, s := range result {
				if slices.ContainsFunc(s.Values, func(p point) bool { return math.IsNaN(float64(p)) || math.IsInf(float64(p), 0) }) {
					v.t.Errorf("%q shows %v", panel.Title, s)
				}
				for _, label := range legendLabel.FindAllStringSubmatch(target.LegendFormat, -1) {
					if s.Metric[label[1]] == "" {
						v.t.Errorf("%q has no %s for its legend in %v", panel.Title, label[1], s.Metric)
					}
				}
			}
		}
	}
}

func (v view) wantNoData() {
	v.t.Helper()
	for _, panel := range v.Panels {
		for _, target := range panel.Targets {
			if result := v.run(target); len(result) > 0 {
				v.t.Errorf("for the job %q, %q shows %v", v.job, panel.Title, result)
			}
		}
	}
}

// want checks the numbers that a panel shows, in order. It allows only for the millisecond that expand adds.
func (v view) want(title string, want ...float64) {
	v.t.Helper()
	at := slices.IndexFunc(v.Panels, func(p panel) bool { return p.Title == title })
	if at < 0 {
		v.t.Fatalf("there is no panel %q", title)
	}
	result := v.run(v.Panels[at].Targets[0])
	if !slices.EqualFunc(result, want, func(got series, want float64) bool { return math.Abs(float64(got.Value)-want) <= want/500 }) {
		v.t.Errorf("%q shows %v, want %v", title, result, want)
	}
	v.t.Logf("%s: %.4g", title, want)
}

// wantJobOffered runs the query behind the job variable.
func (v view) wantJobOffered() {
	v.t.Helper()
	for _, variable := range v.Templating.List {
		if args := regexp.MustCompile(`^label_values\((\w+), job\)$`).FindStringSubmatch(variable.Query); args != nil && variable.Name == "job" {
			_, err := v.value(fmt.Sprintf("group by (job) (%s{job=%q})", args[1], v.job), v.to)
			must(v.t, err)
			return
		}
	}
	v.t.Error("no variable lists the jobs")
}
