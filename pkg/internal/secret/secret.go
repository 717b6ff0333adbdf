// Package secret finds the secrets in a JSON body, so that errors, diffs and suggested rules agree on what to hide.
package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

var credential = regexp.MustCompile(`(?i)(key|passw(or)?d|pwd|secret|token|signature)"?\s*(=|":)|[?&](sig|code)=|://[^/\s]*:[^/\s]*@|PRIVATE KEY-----`)

// credentialMarks spare most texts the pattern, which is slow on the large bodies that a failed sync searches for secrets.
// Every match of the pattern must hold one of them, so a new alternative in it may need a new mark.
var credentialMarks = []string{"=", `":`, "@", "-----"}

// HasCredential reports whether text holds a private key, or a credential within a connection string or a URL.
func HasCredential(text string) bool {
	return slices.ContainsFunc(credentialMarks, func(mark string) bool { return strings.Contains(text, mark) }) && credential.MatchString(text)
}

// Value is a string or a number in a body.
type Value struct {
	Path, Text string
	// Sensitive marks a string at a sensitive path. It leaves out ARM IDs, which only point at a secret.
	Sensitive bool
}

// Body is what Scan has found.
type Body struct {
	Values []Value
	// pairs are the objects such as {"name": "DB_PASSWORD", "value": "..."}.
	pairs map[jsontext.Pointer]bool
}

// Scan reads a body as far as it is JSON. The function is that of the rules in force: rules.Set.Sensitive.
func Scan(body []byte, sensitive func(pointer string) bool) Body {
	found := Body{pairs: map[jsontext.Pointer]bool{}}
	decoder := jsonutil.NewDecoder(bytes.TrimPrefix(body, []byte("\ufeff")))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return found
		}
		container, position := decoder.StackIndex(decoder.StackDepth())
		isName, isString := container == '{' && position%2 == 1, token.Kind() == '"'
		if isName || !isString && token.Kind() != '0' {
			continue
		}
		text, path := token.String(), decoder.StackPointer()
		found.Values = append(found.Values, Value{string(path), text, isString && !IsID(text) && sensitive(string(path))})
		if member := strings.ToLower(path.LastToken()); (member == "name" || member == "key") && sensitive(string(jsontext.Pointer("").AppendToken(text))) {
			found.pairs[path.Parent()] = true
		}
	}
}

// Named reports whether a path lies at or below the value of a pair whose name is sensitive.
func (b Body) Named(path string) bool {
	for at := jsontext.Pointer(path); at != ""; at = at.Parent() {
		if b.pairs[at.Parent()] && strings.EqualFold(at.LastToken(), "value") {
			return true
		}
	}
	return false
}

// IsID reports whether text is an ARM ID.
func IsID(text string) bool { return strings.HasPrefix(strings.ToLower(text), "/subscriptions/") }
