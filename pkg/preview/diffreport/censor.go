package diffreport

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/rules"
)

const (
	// minQuotedSecret is the length from which a secret is recognized within other text.
	minQuotedSecret = 6
	// minGuessedSecret keeps "Enabled" in a sensitive field from masking every other "Enabled".
	minGuessedSecret = 12
)

// Censor masks secrets. It knows them by place and by value, since Azure echoes values elsewhere and reorders arrays.
type Censor struct {
	rules   *rules.Set
	paths   []jsontext.Pointer // of values from a secret store, as anyIndex spells them
	values  map[string]bool    // in lower case
	replace func(value any) any
}

// Censor learns the secrets in the comparison's bodies. Apply passes each secret string or number through replace.
func (c *Comparison) Censor(replace func(value any) any) *Censor {
	censor := &Censor{rules: c.Rules, values: map[string]bool{}, replace: replace}
	for path, value := range c.Secrets {
		censor.paths = append(censor.paths, anyIndex(path))
		censor.learnText(value)
	}
	for _, body := range [][]byte{c.Desired, c.Baseline, c.Observed} {
		found := secret.Scan(body, c.Rules.Sensitive)
		for _, v := range found.Values {
			if found.Named(v.Path) || v.Sensitive && len(v.Text) >= minGuessedSecret || censor.fromStore(v.Path) {
				censor.learnText(v.Text)
			}
		}
	}
	return censor
}

func (c *Censor) learnText(text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.values[strings.ToLower(text)] = true
	}
}

// Apply returns a copy of the value at a path, with its secrets replaced.
func (c *Censor) Apply(path string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(v))
		for _, name := range slices.Sorted(maps.Keys(v)) {
			masked[name] = c.Apply(string(jsontext.Pointer(path).AppendToken(name)), v[name])
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		for i, element := range v {
			masked[i] = c.Apply(path+"/"+strconv.Itoa(i), element)
		}
		return masked
	case json.Number:
		if c.coversPath(path) || c.values[v.String()] {
			return c.replace(v)
		}
	case string:
		if c.coversPath(path) || c.holdsSecret(v) {
			return c.replace(v)
		}
	}
	return value
}

func (c *Censor) coversPath(path string) bool { return c.rules.Sensitive(path) || c.fromStore(path) }

func (c *Censor) fromStore(path string) bool {
	return slices.ContainsFunc(c.paths, func(stored jsontext.Pointer) bool { return stored.Contains(anyIndex(path)) })
}

func (c *Censor) holdsSecret(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	for known := range c.values {
		if text == known || len(known) >= minQuotedSecret && strings.Contains(text, known) {
			return true
		}
	}
	return secret.HasCredential(text)
}

// anyIndex spells a path in lower case, with - for each index.
func anyIndex(path string) jsontext.Pointer {
	segments := strings.Split(strings.ToLower(path), "/")
	for i, segment := range segments {
		if _, err := strconv.Atoi(segment); err == nil {
			segments[i] = "-"
		}
	}
	return jsontext.Pointer(strings.Join(segments, "/"))
}
