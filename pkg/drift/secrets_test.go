package drift

import "testing"

func TestScrubFindsSecretsWhosePathIsNotSensitive(t *testing.T) {
	h := newHistory(t)
	h.want(`{"env": [{"value": "hunter22", "name": "DB_PASSWORD"}, {"name": "MODE", "value": "fast"}], "db": "Host=a;Pwd=b1"}`, "")
	live := []byte(`{"env": [{"Key": "API_TOKEN", "Value": {"pin": 123456}}], "cut short`)
	got := h.Request.Scrub("DB_PASSWORD hunter22, MODE fast, pin 123456, db Host=a;Pwd=b1", Record{}, live)
	if want := "DB_PASSWORD [redacted], MODE fast, pin [redacted], db [redacted]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoRuleIsSuggestedForANamedSecret(t *testing.T) {
	for name, want := range map[string]string{"DB_PASSWORD": "", "MODE": `{preserve: [{path: "/env/*/value", override: true}]}`} {
		body := func(value string) string { return `{"env": [{"name": "` + name + `", "value": "` + value + `"}]}` }
		if rule := futileInput(t, body("a"), body("a"), body("b")).futileRule(body("b")); rule != want {
			t.Errorf("%s: the rule is %q, want %q", name, rule, want)
		}
	}
}
