package drift

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/secret"
)

const (
	// minGuessedSecret keeps a short value, such as "1" in a field called token, from being redacted all over a message.
	minGuessedSecret = 4
	// secretFragment is how much of a secret gives it away, when a message quotes only part of it.
	secretFragment = 12
	redacted       = "[redacted]"
)

// Secret reports whether the request's value at a JSON Pointer is a secret. Where it has no string or number, the place decides.
// Elements are numbered as in the paths of a difference.
func (r *Request) Secret(pointer string) bool {
	if r.secretAt == nil {
		body, _ := r.mask().Normalize(r.desired.Body) // The mask was made from this body.
		r.secretAt = secret.Test{Ruled: r.rules.Sensitive}.In(body)
	}
	for path := range r.desired.Secrets {
		if jsontext.Pointer(strings.ToLower(path)).Contains(jsontext.Pointer(strings.ToLower(pointer))) {
			return true
		}
	}
	return r.secretAt(pointer)
}

// Secrets returns Desired.Secrets.
func (r *Request) Secrets() map[string]string { return r.desired.Secrets }

// Scrub removes from a message the secrets of the request and of the live body, if there is one.
func (r *Request) Scrub(message string, live []byte) string {
	secrets := slices.Concat(r.secretsIn(r.desired.Body), r.secretsIn(live))
	for _, value := range r.desired.Secrets {
		secrets = append(secrets, value, strings.TrimSpace(value))
	}
	hidden := secretBytes(message, secrets)
	var scrubbed strings.Builder
	for i := range len(message) {
		if !hidden[i] {
			scrubbed.WriteByte(message[i])
		} else if i == 0 || !hidden[i-1] {
			scrubbed.WriteString(redacted)
		}
	}
	return strings.ToValidUTF8(scrubbed.String(), "")
}

// secretBytes marks where a message holds a secret, or a long fragment of one, in whatever letter case.
func secretBytes(message string, secrets []string) []bool {
	message = lowerASCII(message)
	starts := map[string][]int{} // of every short substring
	for start := range len(message) {
		for end := start + 1; end <= min(start+secretFragment, len(message)); end++ {
			starts[message[start:end]] = append(starts[message[start:end]], start)
		}
	}
	hidden := make([]bool, len(message))
	for _, value := range secrets {
		for _, spelling := range spellingsOf(value) {
			spelling = lowerASCII(spelling)
			size := min(len(spelling), secretFragment)
			for at := range len(spelling) - size + 1 {
				fragment := spelling[at : at+size]
				for _, start := range starts[fragment] {
					copy(hidden[start:], slices.Repeat([]bool{true}, size))
				}
				delete(starts, fragment)
			}
		}
	}
	return hidden
}

// lowerASCII is used because strings.ToLower can change the length of a text.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] = b + 'a' - 'A'
		}
	}
	return string(lower)
}

var whiteSpace = regexp.MustCompile(`\s+`)

// spellingsOf lists the ways in which an error message may quote a value.
func spellingsOf(value string) []string {
	if value == "" {
		return nil
	}
	minimal, _ := jsontext.AppendQuote(nil, value)
	escaped, _ := json.Marshal(value)
	return slices.Compact([]string{
		value,
		whiteSpace.ReplaceAllString(value, " "),
		string(minimal[1 : len(minimal)-1]),
		string(escaped[1 : len(escaped)-1]),
		url.QueryEscape(value),
		html.EscapeString(value),
		base64.StdEncoding.EncodeToString([]byte(value)),
	})
}

// secretsIn leaves out ARM IDs, since most messages hold a fragment of one.
func (r *Request) secretsIn(body []byte) []string {
	var secrets []string
	for _, v := range (secret.Test{Ruled: r.rules.Sensitive}).Scan(body) {
		if v.Secret() && len(v.Text) >= minGuessedSecret && !secret.IsID(v.Text) {
			secrets = append(secrets, v.Text)
		}
	}
	return secrets
}
