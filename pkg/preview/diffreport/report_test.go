package diffreport

import (
	"strings"
	"testing"

	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/preview/replay"
	"github.com/putless/putless/pkg/rules"
)

func report(t *testing.T, own, baseline, observed string, secrets map[string]string) *Report {
	t.Helper()
	set, err := new(rules.Set).With("mine", []byte(own))
	if err != nil {
		t.Fatal(err)
	}
	c, err := FromCase(set, replay.Case{Name: "it", Bodies: replay.Bodies{Desired: []byte("{}"), Baseline: []byte(baseline), Observed: []byte(observed)}})
	if err != nil {
		t.Fatal(err)
	}
	c.Secrets = secrets
	r, err := c.Report()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestText(t *testing.T) {
	r := report(t, "\nignore: [/seen]", `{"size": 1, "seen": "a"}`, `{"size": 2, "seen": "b", "x\u001b": "\u009b\u202e"}`, nil)
	want := `it: would PUT
Drift: the resource has changed in Azure

Changed in Azure (- baseline, + now):
  /size
    - 1
    + 2
  /x\u001b
    + "\u009b\u202e"

Changed, but hidden by a rule:
  /seen
    - "a"
    + "b"
    ignore /seen  (mine:2)
`
	if got := r.Text(false); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := r.Text(true); !strings.Contains(got, "\x1b[31m    - 1\x1b[0m\n\x1b[32m    + 2\x1b[0m\n") {
		t.Errorf("got %q", got)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	const own = "{sensitive: [/ruled], unordered: [/set], ignore: [/hidden]}"
	secrets := map[string]string{"/list/1/v": "s3cr3t-store"}
	for name, c := range map[string]struct{ baseline, observed string }{
		"a telling name":          {`{"password": "s3cr3t1"}`, `{"password": "s3cr3t2"}`},
		"a rule":                  {`{"ruled": {"a": "s3cr3t"}}`, `{"ruled": ["s3cr3t"]}`},
		"a hidden change":         {`{"a": 1, "hidden": {"token": "s3cr3t1"}}`, `{"hidden": {"token": "s3cr3t2"}}`},
		"a set, shown whole":      {`{"set": [{"a": 1, "apiKey": "s3cr3t"}]}`, `{"set": []}`},
		"a named value":           {`{"env": []}`, `{"env": [{"name": "DB_PASSWORD", "value": "s3cr3t"}]}`},
		"a connection string":     {`{}`, `{"url": "Server=a;Password=s3cr3t"}`},
		"a signed URL":            {`{}`, `{"url": "https://a/b?sv=1&sig=s3cr3t"}`},
		"a header":                {`{}`, `{"headers": {"X-Auth": "Bearer s3cr3t"}}`},
		"a secure value":          {`{"p": {"type": "SecureString", "value": "s3cr3t1"}}`, `{"p": {"type": "SecureString", "value": "s3cr3t2"}}`},
		"an older stored value":   {`{"list": [{"v": "s3cr3t-old"}]}`, `{"list": []}`},
		"an echo of a stored one": {`{}`, `{"echo": "run --with S3CR3T-store"}`},
	} {
		r := report(t, own, c.baseline, c.observed, secrets)
		for _, text := range []string{r.Text(false), textutil.JSON(r)} {
			if strings.Contains(strings.ToLower(text), "s3cr3t") || !strings.Contains(text, Placeholder) {
				t.Errorf("%s:\n%s", name, text)
			}
		}
	}
}

func TestWhereTheLastRequestHadASecretIsMasked(t *testing.T) {
	r := report(t, "", `{"motto": "s3cr3t", "size": 1}`, `{"motto": "other", "size": 2}`, map[string]string{"/motto": ""})
	if text := r.Text(false); strings.Contains(text, "s3cr3t") || !strings.Contains(text, "+ 2") {
		t.Error(text)
	}
}

func TestPlainValuesAreNotMasked(t *testing.T) {
	r := report(t, "", `{"passwordAuth": "Enabled", "useKey": false}`, `{"passwordAuth": "Enabled", "useKey": true, "public": "Enabled"}`, nil)
	if text := r.Text(false); strings.Contains(text, Placeholder) || len(r.Changes) != 2 {
		t.Error(text)
	}
}
