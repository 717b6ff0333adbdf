// Package textutil reads text the way editors and shells save it, and makes other people's text safe to print.
package textutil

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with LF line ends and no byte order mark.
// It takes UTF-8 and UTF-16, which is what PowerShell's > writes.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoderFor(data), data)
	if err != nil {
		return nil, fmt.Errorf("decoding UTF-16: %w", err)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))

	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d: %w", number, errEncoding)
		}
	}
	return text, nil
}

var errEncoding = errors.New("not UTF-8 or UTF-16 text: save the file as UTF-8")

// decoderFor knows UTF-16 by its mark or, since YAML and JSON start with an ASCII character, by the zero beside that.
func decoderFor(data []byte) *encoding.Decoder {
	switch {
	case len(data) < 2:
	case data[0] == 0xff && data[1] == 0xfe, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case data[0] == 0xfe && data[1] == 0xff, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return encoding.Nop.NewDecoder()
}
