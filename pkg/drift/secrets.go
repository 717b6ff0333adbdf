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
)

const (
	// minGuessedSecret keeps a value such as "1" under a telling name from riddling a message.
	minGuessedSecret = 4
	// secretFragment is how much of a secret gives it away, when a message quotes only part of it.
	secretFragment = 12
	redacted       = "[redacted]"
)

// Secret reports whether the value at a JSON Pointer must not be shown.
func (r *Request) Secret(pointer string) bool {
	for path := range r.desired.Secrets {
		if jsontext.Pointer(strings.ToLower(path)).Contains(jsontext.Pointer(strings.ToLower(pointer))) {
			return true
		}
	}
	return r.rules.Sensitive(pointer)
}

// Scrub removes from a message the secrets of the request and of the live body, if there is one.
func (r *Request) Scrub(message string, live []byte) string {
	secrets := slices.Concat(r.sensitiveValues(r.desired.Body), r.sensitiveValues(live))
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
	for _, secret := range secrets {
		for _, spelling := range spellingsOf(secret) {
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

// lowerASCII keeps every byte in its position.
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
func spellingsOf(secret string) []string {
	if secret == "" {
		return nil
	}
	minimal, _ := jsontext.AppendQuote(nil, secret)
	escaped, _ := json.Marshal(secret)
	return slices.Compact([]string{
		secret,
		whiteSpace.ReplaceAllString(secret, " "),
		string(minimal[1 : len(minimal)-1]),
		string(escaped[1 : len(escaped)-1]),
		url.QueryEscape(secret),
		html.EscapeString(secret),
		base64.StdEncoding.EncodeToString([]byte(secret)),
	})
}

// sensitiveValues lists the strings of a body that lie under a sensitive rule or a telling name.
func (r *Request) sensitiveValues(body []byte) []string {
	var values []string
	decoder := newDecoder(body)
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return values
		}
		container, position := decoder.StackIndex(decoder.StackDepth())
		if isName := container == '{' && position%2 == 1; isName || token.Kind() != '"' {
			continue
		}
		// An ID under such a name points at a secret and is none, and its fragments are in most messages.
		value := token.String()
		if len(value) >= minGuessedSecret && !strings.HasPrefix(strings.ToLower(value), "/subscriptions/") && r.rules.Sensitive(string(decoder.StackPointer())) {
			values = append(values, value)
		}
	}
}
