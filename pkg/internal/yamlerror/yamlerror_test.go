package yamlerror

import (
	"errors"
	"strings"
	"testing"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

var parsers = map[string]func([]byte) error{
	"Kubernetes": func(text []byte) error { _, err := yaml.YAMLToJSONStrict(text); return err },
	"v3":         func(text []byte) error { return yamlv3.Unmarshal(text, new(map[string]string)) },
}

func TestErrorsNameTheLineAndQuoteNothing(t *testing.T) {
	for value, cause := range map[string]string{
		"*canary":                "starts with * in quotes",
		"*!canary":               "starts with * or & in quotes",
		"!!int canary":           "starts with ! in quotes",
		"@canary":                "found character that cannot start any token",
		"canary: canary":         "mapping values are not allowed",
		`"\qcanary"`:             "found unknown escape character",
		"{{canary}}":             "",
		"{canary: 1, canary: 2}": "",
		"{~: canary}":            "",
		"&canary [*canary]":      "",
	} {
		for name, parse := range parsers {
			text := []byte("a: b\nc: d\npassword: " + value + "\ne: f\n")
			err := parse(text)
			if err == nil {
				t.Fatalf("%s takes %s", name, value)
			}
			if got := Explain(err, text, parse).Error(); !strings.HasPrefix(got, "line 3: ") || !strings.Contains(got, cause) || strings.Contains(got, "canary") {
				t.Errorf("%s, %s: got %q, want line 3 and %q", name, value, got, cause)
			}
		}
	}
}

func TestAnUnknownCauseIsNotPassedOn(t *testing.T) {
	for _, message := range []string{"yaml: line 2: a new error about canary", "bad value `yaml: found canary`", "canary"} {
		err := errors.New(message)
		if got := Explain(err, []byte("a\nb\n"), func([]byte) error { return err }).Error(); strings.Contains(got, "canary") {
			t.Errorf("got %q", got)
		}
	}
}
