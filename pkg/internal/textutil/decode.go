// Package textutil reads text the way editors and shells save it, and makes other people's text safe to print.
package textutil

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with LF line ends and no byte order mark.
// It takes UTF-8, and UTF-16 with a mark, which is what PowerShell's > writes.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decoding UTF-16: %w", err)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))

	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &EncodingError{number}
		}
	}
	return text, nil
}

// EncodingError has the first line that is not text.
type EncodingError struct{ Line int }

// Cause leaves out the line.
func (*EncodingError) Cause() string {
	return "not UTF-8 text, nor UTF-16 with a byte order mark: save the file as UTF-8"
}

func (e *EncodingError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause()) }
