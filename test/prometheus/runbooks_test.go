// Package prometheus_test checks the dashboard and the rules. The tests that need Prometheus itself have the build tag
// "prometheus", and `make prometheus` runs them.
package prometheus_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const rulesPath = "../../config/prometheus/rules.yaml"

type rule struct {
	Record, Alert string
	Annotations   map[string]string
}

func readRules(t *testing.T) (rules []rule) {
	t.Helper()
	var file struct{ Groups []struct{ Rules []rule } }
	must(t, yaml.Unmarshal([]byte(read(t, rulesPath)), &file))
	for _, group := range file.Groups {
		rules = append(rules, group.Rules...)
	}
	return rules
}

func TestEveryAlertHasARunbookAndATest(t *testing.T) {
	const page = "docs/guides/troubleshooting.md"
	alerts := slices.DeleteFunc(readRules(t), func(r rule) bool { return r.Alert == "" })
	if len(alerts) == 0 {
		t.Fatal("there are no alerts")
	}
	for _, r := range alerts {
		want := "https://github.com/putless/putless/blob/main/" + page + "#" + strings.ToLower(r.Alert)
		if got := r.Annotations["runbook_url"]; got != want {
			t.Errorf("%s links to %q, want %q", r.Alert, got, want)
		}
		if !strings.Contains(read(t, "../../"+page), "\n### "+r.Alert+"\n") {
			t.Errorf("%s has no section %s", page, r.Alert)
		}
		if !strings.Contains(read(t, "testdata/rules_test.yaml"), "alertname: "+r.Alert+"\n") {
			t.Errorf("%s has no promtool test", r.Alert)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
