package docs_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/test/series"
)

var (
	// seriesName also matches the name of a recording rule, which has colons.
	seriesName      = regexp.MustCompile(`(?:\w+:)?\bputless_\w*(?::\w+)?`)
	recordedName    = regexp.MustCompile(`record: (\S+)`)
	histogramSuffix = regexp.MustCompile(`_(bucket|sum|count)$`)
)

func metricNames(t *testing.T) []string {
	t.Helper()
	return slices.Sorted(maps.Keys(series.Labels(t)))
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
	documented := seriesName.FindAllString(string(readPage(t, root+"/docs/reference/metrics.md").source), -1)
	for _, name := range metricNames(t) {
		if !slices.Contains(documented, name) {
			t.Errorf("docs/reference/metrics.md lacks %s", name)
		}
	}
}
