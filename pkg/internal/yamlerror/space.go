package yamlerror

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	noBreakSpace = "\u00a0"
	noBreakCause = "a no-break space (U+00A0) stands where YAML needs a plain space. Text that is copied from a web page often has one"
	tabCause     = "a tab stands where YAML needs spaces"
)

var (
	indentedByTab = regexp.MustCompile(`^[ -]*\t`)
	// misplacedSpace matches a no-break space in a line's indentation, or after the colon or the dash that needs a space.
	misplacedSpace = regexp.MustCompile(`^[ -]*\x{a0}|:\x{a0}`)
)

// spaceFault returns the error if it comes from a character that only looks like a space, or else nil.
func spaceFault(line int, message string, text []byte, parse func([]byte) error) *Error {
	if strings.Contains(message, "tab character") || strings.Contains(message, "cannot start any token") {
		if at := firstLine(indentedByTab, text, line); at > 0 && at <= line+1 {
			return &Error{at, tabCause}
		}
	}
	if at := firstLine(misplacedSpace, text, 1); at > 0 {
		if err := parse(bytes.ReplaceAll(text, []byte(noBreakSpace), []byte(" "))); err == nil || err.Error() != message {
			return &Error{at, noBreakCause}
		}
	}
	return nil
}

func firstLine(pattern *regexp.Regexp, text []byte, from int) int {
	number := 0
	for line := range bytes.Lines(text) {
		if number++; number >= from && pattern.Match(line) {
			return number
		}
	}
	return 0
}

// CheckSpaces fails for a text that is valid YAML only because a no-break space has become part of a key or of a value without quotes.
func CheckSpaces(text []byte) *Error {
	var root yaml.Node
	if bytes.Contains(text, []byte(noBreakSpace)) && yaml.Unmarshal(text, &root) == nil {
		return checkSpaces(&root)
	}
	return nil
}

func checkSpaces(node *yaml.Node) *Error {
	if node.Kind == yaml.ScalarNode && node.Style == 0 && (misplacedSpace.MatchString(node.Value) || strings.HasSuffix(node.Value, noBreakSpace)) {
		return &Error{node.Line, noBreakCause}
	}
	for _, inner := range node.Content {
		if err := checkSpaces(inner); err != nil {
			return err
		}
	}
	return nil
}
