package drift

import (
	"bytes"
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
	hidden := make([]bool, len(message))
	for _, secret := range secrets {
		for _, spelling := range spellingsOf(secret) {
			markOccurrences(hidden, message, spelling)
		}
	}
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

// markOccurrences marks the secret, and any long fragment of it, in whatever letter case.
func markOccurrences(hidden []bool, message, secret string) {
	message, secret = lowerASCII(message), lowerASCII(secret)
	size := min(len(secret), secretFragment)
	fragments := map[string]bool{}
	for i := 0; i+size <= len(message); i++ {
		fragments[message[i:i+size]] = false
	}
	for i := 0; i+size <= len(secret); i++ {
		if _, ok := fragments[secret[i:i+size]]; ok {
			fragments[secret[i:i+size]] = true
		}
	}
	for i := 0; i+size <= len(message); i++ {
		if fragments[message[i:i+size]] {
			for j := range size {
				hidden[i+j] = true
			}
		}
	}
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
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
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
