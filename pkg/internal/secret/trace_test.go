package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"
)

const password = "Canary/9f+3A 71c2&5be04d68"

func tracesOf(secrets ...string) (traces Traces) {
	for _, value := range secrets {
		traces, _ = traces.With([]string{value}, nil)
	}
	return traces
}

func TestTracesScrubWhatIsNoLongerAtHand(t *testing.T) {
	var long strings.Builder
	for i := range 600 {
		fmt.Fprintf(&long, "%d ", 1000+i)
	}
	traces := tracesOf(password+"\n", "hunter2", "no", long.String(), "0123456789abcdefghijklmnopqrstuvwxyz", "the present one")
	for quote, want := range map[string]string{
		password:                  redacted,
		strings.ToUpper(password): redacted,
		url.QueryEscape(password): redacted,
		base64.StdEncoding.EncodeToString([]byte(password)): redacted,
		"hunter2":                            redacted,
		"0123456789abcdef...":                redacted,
		"56789abcdefghijklmnopqrs":           redacted,
		long.String()[:len(long.String())-1]: redacted,
		"no hunter":                          "no hunter",
	} {
		if got := Scrub("the value '"+quote+"'", nil, traces); !strings.HasPrefix(got, "the value '"+want) || len(got) > len("the value ''"+want) {
			t.Errorf("%.40q: got %.80q", quote, got)
		}
	}
	if got := Scrub("hunter2", nil, Traces{Salt: "another key", All: traces.All}); got != "hunter2" {
		t.Errorf("the traces work without their key: %s", got)
	}
}

func TestFinderNeedsAllOfASecret(t *testing.T) {
	traces, _ := Traces{}.With([]string{"Host=shop.blob.core.windows.net;Key=1", "admin", "00000000-1111"}, []string{"production", "a long guessed secret"})
	for text, want := range map[string]bool{
		"x HOST=shop.blob.core.windows.net;Key=1 y": true,
		"it is a long guessed secret":               true,
		"Host=shop.blob.core.windows.net":           false,
		"admin":                                     false,
		"production":                                false,
		"/subscriptions/00000000-1111":              false,
	} {
		if got := traces.Finder()(text); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
	if !traces.Is("Admin") || traces.Is("admins") {
		t.Error("Is should know a short secret, and nothing else")
	}
}

func TestTracesAreBoundedAndSettle(t *testing.T) {
	var traces Traces
	value := func(i int) string { return fmt.Sprintf("%04d-a-rotated-password-of-some-length-%04d", i, i) }
	firstDrop := 0
	for i := range 400 {
		next, dropped := traces.With([]string{value(i)}, nil)
		if traces = next; dropped && firstDrop == 0 {
			firstDrop = i
		}
	}
	stored, _ := json.Marshal(traces)
	if firstDrop < 250 || len(stored) > 2*maxTraceBytes+1024 || strings.Contains(string(stored), "rotated") {
		t.Errorf("the first was dropped at rotation %d, and the traces take %d bytes", firstDrop, len(stored))
	}
	if got := Scrub(value(399)+" "+value(200), nil, traces); got != redacted+" "+redacted {
		t.Errorf("got %s", got)
	}
	if again, _ := traces.With([]string{value(399)}, nil); !reflect.DeepEqual(again, traces) {
		t.Error("the same secret changes the traces again, which would cost a write at every start")
	}
}
