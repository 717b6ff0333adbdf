package diffreport

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/secret"
)

const (
	// minQuotedSecret is the length from which a secret is recognized within other text.
	minQuotedSecret = 6
	// minGuessedSecret keeps "Enabled" in a sensitive field from masking every other "Enabled".
	minGuessedSecret = 12
)

// Censor masks secrets. It knows them by place and by value, since Azure echoes values elsewhere and reorders arrays.
type Censor struct {
	test secret.Test
	// verdicts are those on the values of whole bodies, where their neighbours could be seen.
	verdicts map[placed]bool
	values   map[string]bool // in lower case
	// holdsTraced finds the secrets of earlier requests.
	holdsTraced func(text string) bool
	replace     func(value any) any
}

// placed is a text in lower case, at a path as secret.AnyIndex spells it.
type placed struct {
	path jsontext.Pointer
	text string
}

func place(v secret.Value) placed { return placed{secret.AnyIndex(v.Path), strings.ToLower(v.Text)} }

// Censor learns the secrets in the comparison's bodies and in any others. Apply passes each secret string or number through replace.
func (c *Comparison) Censor(replace func(value any) any, others ...[]byte) *Censor {
	censor := &Censor{verdicts: map[placed]bool{}, values: map[string]bool{}, holdsTraced: c.traces.Finder(), replace: replace}
	var stored []jsontext.Pointer
	for path, value := range c.Secrets {
		stored = append(stored, secret.AnyIndex(path))
		censor.learnText(value)
	}
	censor.test = secret.Test{Ruled: c.Rules.Sensitive, Stored: func(path string) bool {
		return slices.ContainsFunc(stored, func(at jsontext.Pointer) bool { return at.Contains(secret.AnyIndex(path)) })
	}}
	for _, body := range append([][]byte{c.Desired, c.Baseline, c.Observed}, others...) {
		for _, v := range censor.test.Scan(body) {
			censor.verdicts[place(v)] = censor.verdicts[place(v)] || v.Secret()
			if v.Sign == secret.Stored || v.Sign == secret.Paired || v.Secret() && len(v.Text) >= minGuessedSecret && !secret.IsID(v.Text) {
				censor.learnText(v.Text)
			}
		}
	}
	if c.untraced {
		censor.maskAllBut(c.Observed, c.Desired, c.Baseline)
	}
	return censor
}

// maskAllBut takes each value of a body for a secret, unless one of the known bodies has it too.
func (c *Censor) maskAllBut(body []byte, known ...[]byte) {
	shared := map[placed]bool{}
	for _, other := range known {
		for _, v := range c.test.Scan(other) {
			shared[place(v)] = true
		}
	}
	for _, v := range c.test.Scan(body) {
		c.verdicts[place(v)] = c.verdicts[place(v)] || !shared[place(v)]
	}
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
		if c.isSecret(secret.Value{Path: path, Text: v.String(), Number: true}) || c.values[v.String()] || c.holdsTraced(v.String()) {
			return c.replace(v)
		}
	case string:
		if c.isSecret(secret.Value{Path: path, Text: v}) || c.quotesSecret(v) {
			return c.replace(v)
		}
	}
	return value
}

func (c *Censor) isSecret(v secret.Value) bool {
	if verdict, found := c.verdicts[place(v)]; found {
		return verdict
	}
	return c.test.Is(v)
}

func (c *Censor) quotesSecret(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	for known := range c.values {
		if text == known || len(known) >= minQuotedSecret && strings.Contains(text, known) {
			return true
		}
	}
	return c.holdsTraced(text)
}
