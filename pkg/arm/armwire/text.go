package armwire

import (
	"regexp"
	"strings"
	"unicode"
)

// Links to documentation keep their query. Those to ARM have an api-version.
var (
	urlQuery = regexp.MustCompile(`\?[^\s"]*`)
	armQuery = regexp.MustCompile(`(?i)api-version=`)
)

// HideQueries removes from text the given query, and that of any URL of ARM's.
// The query of a polling URL is a signature, and differs on every operation.
func HideQueries(text, query string) string {
	return urlQuery.ReplaceAllStringFunc(text, func(found string) string {
		if armQuery.MatchString(found) || query != "" && strings.HasPrefix(found[1:], query) {
			return ""
		}
		return found
	})
}

// Shorten returns valid UTF-8 of at most limit bytes. It cuts between words,
// because half a secret would slip past a caller that searches for the whole.
func Shorten(text string, limit int) string {
	const ellipsis = "…"
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= limit {
		return text
	}
	cut := strings.LastIndexFunc(text[:limit-len(ellipsis)], unicode.IsSpace)
	return text[:max(cut, 0)] + ellipsis
}
