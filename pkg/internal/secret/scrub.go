package secret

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
	// MinScrubbed keeps a short value, such as "1" in a field called token, from being redacted all over a message.
	MinScrubbed = 4
	// fragment is how much of a secret gives it away, when a message quotes only part of it.
	fragment = 12
	redacted = "[redacted]"
)

// Scrub removes from a message the secrets that are at hand and those that have left a trace, in whatever letter case.
func Scrub(message string, secrets []string, traces Traces) string {
	lower, hidden := lowerASCII(message), make([]bool, len(message))
	hide := func(start, end int) {
		for i := start; i < min(end, len(hidden)); i++ {
			hidden[i] = true
		}
	}
	findFragments(lower, secrets, hide)
	traces.find(lower, hide)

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

// findFragments reports where a message in lower case holds a secret, or a long fragment of one.
func findFragments(message string, secrets []string, found func(start, end int)) {
	starts := map[string][]int{} // of every short substring
	for start := range len(message) {
		for end := start + 1; end <= min(start+fragment, len(message)); end++ {
			starts[message[start:end]] = append(starts[message[start:end]], start)
		}
	}
	for _, value := range secrets {
		for _, spelling := range spellingsOf(value) {
			size := min(len(spelling), fragment)
			for at := range len(spelling) - size + 1 {
				part := spelling[at : at+size]
				for _, start := range starts[part] {
					found(start, start+size)
				}
				delete(starts, part)
			}
		}
	}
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

// spellingsOf lists, in lower case, the ways in which a message may quote a value. That includes a value without the line break that its file ended in.
func spellingsOf(value string) (spellings []string) {
	for _, text := range slices.Compact([]string{strings.TrimSpace(value), value}) {
		minimal, _ := jsontext.AppendQuote(nil, text)
		escaped, _ := json.Marshal(text)
		for _, spelling := range []string{
			text,
			whiteSpace.ReplaceAllString(text, " "),
			string(minimal[1 : len(minimal)-1]),
			string(escaped[1 : len(escaped)-1]),
			url.QueryEscape(text),
			html.EscapeString(text),
			base64.StdEncoding.EncodeToString([]byte(text)),
		} {
			if spelling = lowerASCII(spelling); spelling != "" && !slices.Contains(spellings, spelling) {
				spellings = append(spellings, spelling)
			}
		}
	}
	return spellings
}
