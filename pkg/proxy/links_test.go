package proxy

import (
	"encoding/json"
	"strings"
	"testing"
)

const testOrigin origin = "arm.test"

func TestPrefixOf(t *testing.T) {
	for link, want := range map[string]string{
		"https://arm.test/a?b":        "https://arm.test",
		"HTTPS://ARM.Test:443/a":      "HTTPS://ARM.Test:443",
		"https://arm.test?a":          "https://arm.test",
		"https://arm.test":            "https://arm.test",
		"https://arm.test:8443/a":     "",
		"https://arm.test.other/a":    "",
		"https://westus.arm.test/a":   "",
		"https://arm.test@other/a":    "",
		"https://other/?u=//arm.test": "",
		"http://arm.test/a":           "",
		"/subscriptions/a":            "",
	} {
		if got := link[:testOrigin.prefixOf(link)]; got != want {
			t.Errorf("%s: got %q, want %q", link, got, want)
		}
	}
}

// nextLinks maps a body to what becomes of it, or to "" if it stays.
var nextLinks = map[string]string{
	`{"value": [1.0], "nextLink" : "https://arm.test/a?b=\u0026c&d=%2f" }`: `{"value": [1.0], "nextLink" : "https://proxy:1/a?b=\u0026c&d=%2f" }`,
	`{"nextLink":"https:\/\/ARM.test:443\/a"}`:                             `{"nextLink":"https://proxy:1\/a"}`,
	`{"nextLink":"\u0068ttps:\u002f\u002Farm.tes\u0074"}`:                  `{"nextLink":"https://proxy:1"}`,
	"\ufeff{\"nextLink\":\"https://arm.test/\"}":                           "\ufeff{\"nextLink\":\"https://proxy:1/\"}",
	`{"value": [{"nextLink": "https://arm.test/a"}], "nextLink": null}`:    "",
	`{"nextLink": "https://other.test/a", "id": "https://arm.test/a"}`:     "",
	`["nextLink", "https://arm.test/a"]`:                                   "",
	`{"nextLink": "https://arm.test/a`:                                     "",
}

func TestRedirectNextLink(t *testing.T) {
	for body, want := range nextLinks {
		if want == "" {
			want = body
		}
		if got := string(testOrigin.redirectNextLink([]byte(body), "proxy:1")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzRedirectNextLink(f *testing.F) {
	for body := range nextLinks {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		got := testOrigin.redirectNextLink([]byte(body), "proxy:1")
		if string(got) == body {
			return
		}
		_, before := findNextLink([]byte(body))
		_, after := findNextLink(got)
		if rest, ok := strings.CutPrefix(after, "https://proxy:1"); !ok || rest != before[testOrigin.prefixOf(before):] || json.Valid(got) != json.Valid([]byte(body)) {
			t.Errorf("%q became %q", body, got)
		}
	})
}
