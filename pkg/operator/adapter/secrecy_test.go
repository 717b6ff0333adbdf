package adapter

import (
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/reconciler"
)

// Otherwise the result would be a secret by what Azure returns today, and the spec would not show that to those who copy it.
func TestASecretWithinAnInputCannotBeRead(t *testing.T) {
	b := newBench(t, resource(t, "source", "", ready))
	b.live = `{"properties": {"size": 2, "primaryPassword": "canary", "settings": [{"name": "DB_PASSWORD", "value": "canary"}, {"name": "MODE", "value": "fast"}]}}`
	reading := func(text string) string {
		return `inputs: [{name: all, resourceRef: {name: source, path: /properties}}], valuesFrom: [{path: /a, expression: "` + text + `"}]`
	}
	for _, text := range []string{"inputs.all.primaryPassword.reverse()", "inputs.all.settings[0].value", "inputs.all"} {
		_, err := b.Desire(t.Context(), resource(t, text, reading(text)))
		wantError(t, err, "derives from a secret")
	}
	obj := resource(t, "x", reading("[inputs.all.size + 1, inputs.all.settings[1].value]"))
	if desired := b.wantBody(t, obj, `{"a":[3,"fast"]}`); len(desired.Secrets) > 0 {
		t.Errorf("the secrets are %q", desired.Secrets)
	}
}

func TestASecretWithinACopiedObjectIsScrubbed(t *testing.T) {
	b := newBench(t, resource(t, "source", "valuesFrom: [{path: /properties/note, secretKeyRef: {name: db, key: password}}]", ready))
	b.live = `{"properties": {"note": "canary"}}`
	obj := resource(t, "x", "valuesFrom: [{path: /a, resourceRef: {name: source, path: /properties}}]")
	secrets := b.wantBody(t, obj, `{"a":{"note":"canary"}}`).Secrets
	if !slices.ContainsFunc(secrets, func(s reconciler.Secret) bool { return s.Value == "canary" && strings.HasPrefix(s.Path, "/a") }) {
		t.Errorf("the secrets are %q", secrets)
	}
}
