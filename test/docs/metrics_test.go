package docs_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/metrics"
)

var (
	// seriesName also matches the name of a recording rule, which has colons.
	seriesName      = regexp.MustCompile(`(?:\w+:)?\bputless_\w*(?::\w+)?`)
	describedName   = regexp.MustCompile(`fqName: "(\w+)"`)
	recordedName    = regexp.MustCompile(`record: (\S+)`)
	histogramSuffix = regexp.MustCompile(`_(bucket|sum|count)$`)
)

// describer is a registerer that keeps only names. Gathering would miss the metrics that have no series yet.
type describer struct {
	prometheus.Registerer
	names []string
}

func (d *describer) Register(c prometheus.Collector) error {
	descriptions := make(chan *prometheus.Desc)
	go func() {
		defer close(descriptions)
		c.Describe(descriptions)
	}()
	for description := range descriptions {
		d.names = append(d.names, captures(describedName, description.String())...)
	}
	return nil
}

func metricNames(t *testing.T) []string {
	t.Helper()
	var d describer
	_, err := metrics.New(&d)
	must(t, err)
	if len(d.names) == 0 {
		t.Fatal("no metric was described")
	}
	return d.names
}

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestNamedMetricsExist(t *testing.T) {
	rules, err := os.ReadFile(root + "/config/prometheus/rules.yaml")
	must(t, err)
	known := append(metricNames(t), captures(recordedName, string(rules))...)
	run(t, "metric", func(p *page, wrong func(int, string, ...any)) {
		for _, at := range seriesName.FindAllIndex(p.source, -1) {
			name := string(p.source[at[0]:at[1]])
			if !slices.ContainsFunc(known, func(metric string) bool {
				return metric == name || metric == histogramSuffix.ReplaceAllString(name, "") || strings.HasSuffix(name, "_") && strings.HasPrefix(metric, name)
			}) {
				wrong(p.lineAt(at[0]), "there is no metric %s", name)
			}
		}
	})
}

func TestEveryMetricIsDocumented(t *testing.T) {
	documented := seriesName.FindAllString(string(readPage(t, root+"/docs/metrics.md").source), -1)
	for _, name := range metricNames(t) {
		if !slices.Contains(documented, name) {
			t.Errorf("docs/metrics.md lacks %s", name)
		}
	}
}
