// Package series lists putless's metrics, for the tests that hold the docs and each release to them.
package series

import (
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/putless/putless/pkg/metrics"
)

var descriptionLine = regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(.*?)\}`)

// Labels returns the labels of each metric, by the metric's name.
func Labels(t *testing.T) map[string][]string {
	t.Helper()
	var d describer
	if _, err := metrics.New(&d); err != nil {
		t.Fatal(err)
	}
	if len(d.descriptions) == 0 {
		t.Fatal("no metric was described")
	}
	labels := map[string][]string{}
	for _, description := range d.descriptions {
		match := descriptionLine.FindStringSubmatch(description)
		if match == nil {
			t.Fatalf("no name and labels in %s", description)
		}
		labels[match[1]] = strings.FieldsFunc(match[2], func(r rune) bool { return r == ',' })
	}
	return labels
}

// describer is a registerer that keeps descriptions. Gathering would miss the metrics that have no series yet.
type describer struct {
	prometheus.Registerer
	descriptions []string
}

func (d *describer) Register(c prometheus.Collector) error {
	described := make(chan *prometheus.Desc)
	go func() {
		defer close(described)
		c.Describe(described)
	}()
	for description := range described {
		d.descriptions = append(d.descriptions, description.String())
	}
	return nil
}
