// Package yamlerror words the errors of the YAML parsers anew. Theirs quote the input, which may be a secret.
package yamlerror

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

var (
	numbered = regexp.MustCompile(`^(?:[a-zA-Z ]+: )*yaml: (?:unmarshal errors:\s+)?line (\d+): `)
	// syntax matches the errors of the scanner and the parser, which are fixed texts.
	syntax = regexp.MustCompile(`^(?:[a-zA-Z ]+: )*yaml: (?:line \d+: )?(` +
		`(?:did not find|could not find|found|mapping (?:keys|values) are not|block sequence entries are not|control characters are not|exceeded max depth) [^\n]*)$`)
)

// causes has our words for a part of each error that quotes, or that says too little.
var causes = []struct{ theirs, ours string }{
	{"unknown anchor", "put text that starts with * in quotes, or define the anchor that it names"},
	{"alphabetic or numeric", "put text that starts with * or & in quotes"},
	{"already set", "a key appears twice"},
	{"already defined", "a key appears twice"},
	{"map key", "a key is not text: put a value that starts with { in quotes"},
	{"cannot decode", "a value does not fit its tag: put text that starts with ! in quotes"},
	{"cannot unmarshal", "a value has the wrong type"},
	{"contains itself", "an anchor contains itself"},
	{"excessive aliasing", "the aliases expand too far"},
	{"map merge", "<< takes a mapping, or a list of them"},
	{"base64", "a value is not base64"},
}

// Error is a fault on a line.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Explain returns the line and the cause of the error that parse has given for a text.
// A cause that it does not know is not passed on.
func Explain(err error, text []byte, parse func([]byte) error) *Error {
	line := lineOf(err, text, parse)
	return cmp.Or(spaceFault(line, err.Error(), text, parse), &Error{line, causeOf(err.Error())})
}

func causeOf(message string) string {
	for _, cause := range causes {
		if strings.Contains(message, cause.theirs) {
			return cause.ours
		}
	}
	if fixed := syntax.FindStringSubmatch(message); fixed != nil {
		return fixed[1]
	}
	return "not valid YAML, or a value of the wrong form"
}

// lineOf finds the line of an error that names none: it is the first with which the text gives that error.
func lineOf(err error, text []byte, parse func([]byte) error) int {
	if named := numbered.FindStringSubmatch(err.Error()); named != nil {
		line, _ := strconv.Atoi(named[1]) // It is digits.
		return line
	}
	ends := []int{0}
	for line := range bytes.Lines(text) {
		ends = append(ends, ends[len(ends)-1]+len(line))
	}
	return max(1, sort.Search(len(ends)-1, func(lines int) bool {
		partial := parse(text[:ends[lines]])
		return partial != nil && partial.Error() == err.Error()
	}))
}
