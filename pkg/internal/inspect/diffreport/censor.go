package diffreport

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/rules"
)

const (
	// minQuotedSecret is the length from which a secret is recognized within other text.
	minQuotedSecret = 6
	// minGuessedSecret keeps "Enabled" under a telling name from masking every other "Enabled".
	minGuessedSecret = 12
)

// credential finds a secret within a connection string or a URL, whatever the name above it.
var credential = regexp.MustCompile(`(?i)(key|passw(or)?d|pwd|secret|token|signature)"?\s*(=|":)|[?&](sig|code)=|://[^/\s]*:[^/\s]*@|PRIVATE KEY-----`)

// Censor masks secrets. It knows them by place and by value, since Azure echoes values elsewhere and reorders arrays.
type Censor struct {
	rules   *rules.Set
	paths   []jsontext.Pointer // of values from a secret store, as anyIndex spells them
	values  map[string]bool    // in lower case
	replace func(secret any) any
}

// Censor returns one for the comparison's bodies, which puts the result of replace for each secret string or number.
func (c *Comparison) Censor(replace func(secret any) any) *Censor {
	censor := &Censor{rules: c.Rules, values: map[string]bool{}, replace: replace}
	for path, value := range c.Secrets {
		censor.paths = append(censor.paths, anyIndex(path))
		censor.learnText(value)
	}
	for _, body := range [][]byte{c.Desired, c.Baseline, c.Observed} {
		censor.learn("", Decode(body), false)
	}
	return censor
}

// Decode returns a body as a tree whose numbers stay as written, and nil if it is not JSON.
func Decode(body []byte) (tree any) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff"))))
	decoder.UseNumber()
	if decoder.Decode(&tree) != nil {
		return nil
	}
	return tree
}

func (c *Censor) learn(path jsontext.Pointer, value any, certain bool) {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			c.learn(path.AppendToken(name), member, certain || c.isNamedSecret(v, name))
		}
	case []any:
		for i, element := range v {
			c.learn(path.AppendToken(strconv.Itoa(i)), element, certain)
		}
	case json.Number:
		if certain {
			c.learnText(v.String())
		}
	case string:
		// An ID under a telling name points at a secret, and is none.
		guessed := len(v) >= minGuessedSecret && !strings.HasPrefix(strings.ToLower(v), "/subscriptions/") && c.rules.Sensitive(string(path))
		if certain || guessed || c.fromStore(string(path)) {
			c.learnText(v)
		}
	}
}

func (c *Censor) learnText(text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.values[strings.ToLower(text)] = true
	}
}

// isNamedSecret knows the value in {"name": "DB_PASSWORD", "value": "..."}.
func (c *Censor) isNamedSecret(object map[string]any, member string) bool {
	if !strings.EqualFold(member, "value") {
		return false
	}
	for key, value := range object {
		if name, ok := value.(string); ok && (strings.EqualFold(key, "name") || strings.EqualFold(key, "key")) &&
			c.rules.Sensitive(string(jsontext.Pointer("").AppendToken(name))) {
			return true
		}
	}
	return false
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
	return slices.ContainsFunc(c.paths, func(secret jsontext.Pointer) bool { return secret.Contains(anyIndex(path)) })
}

func (c *Censor) holdsSecret(text string) bool {
	text = strings.ToLower(strings.TrimSpace(text))
	for secret := range c.values {
		if text == secret || len(secret) >= minQuotedSecret && strings.Contains(text, secret) {
			return true
		}
	}
	return credential.MatchString(text)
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
