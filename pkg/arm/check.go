package arm

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxWordBytes   = 128
	maxQuotedBytes = 300
)

var (
	apiVersionPattern  = regexp.MustCompile(`^(\d{4}-\d{2}-\d{2}|\d+\.\d+)([-.][0-9A-Za-z]+)*$`)
	typeSegmentPattern = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	actionPattern      = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	escapePattern      = regexp.MustCompile(`%([0-9A-Fa-f]{2}|[Uu][0-9A-Fa-f]{4})`)
)

// CheckAPIVersion returns an error unless v has the form of an api-version.
func CheckAPIVersion(v string) error {
	if len(v) > maxWordBytes || !apiVersionPattern.MatchString(v) {
		return fmt.Errorf("invalid api-version %s: it must look like 2024-08-01 or 2024-08-01-preview", quote(v))
	}
	return nil
}

func checkAction(action string) error {
	if len(action) > maxWordBytes || !actionPattern.MatchString(action) {
		return fmt.Errorf("invalid action %s: it must be one word, such as sharedKeys", quote(action))
	}
	return nil
}

func checkTypeSegment(s string) error {
	if len(s) > maxWordBytes || !typeSegmentPattern.MatchString(s) || isKeyword(s, "providers") {
		return fmt.Errorf("%s is not a provider namespace or a type name", quote(s))
	}
	return nil
}

// checkName refuses what could change the meaning of a URL on its way through
// gateways that decode or trim it. Its errors read as the end of a sentence.
func checkName(s string) error {
	switch {
	case s == "":
		return errors.New("is empty")
	case s == ".":
		return errors.New("is a lone dot")
	case strings.Contains(s, ".."):
		return errors.New(`contains ".."`)
	case !utf8.ValidString(s):
		return errors.New("is not valid UTF-8")
	}
	for _, r := range s {
		if strings.ContainsRune(`/\?#`, r) {
			return fmt.Errorf("contains %q", string(r))
		}
		if !unicode.IsGraphic(r) {
			return fmt.Errorf("contains the control character %U", r)
		}
	}
	if strings.TrimSpace(s) != s {
		return errors.New("starts or ends with a space")
	}
	if escape := escapePattern.FindString(s); escape != "" {
		return fmt.Errorf("contains the URL escape %q: write the character itself", escape)
	}
	return nil
}

// isKeyword compares s with an ASCII word in any case. The lengths keep out
// letters such as "ſ" that Unicode folds to ASCII.
func isKeyword(s, word string) bool {
	return len(s) == len(word) && strings.EqualFold(s, word)
}

// quote makes input of any size and content fit for an error message.
func quote(s string) string {
	if len(s) > maxQuotedBytes {
		s = strings.ToValidUTF8(s[:maxQuotedBytes], "") + "…"
	}
	return strconv.Quote(s)
}
