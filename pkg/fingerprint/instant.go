package fingerprint

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// maxFractionDigits is what time.Time keeps. It would round a longer fraction, and so make two instants one.
const maxFractionDigits = 9

// appendInstant appends a quoted RFC 3339 time in UTC, with no trailing zeros. It declines a string that needs no change:
// one in that form, or anything else, such as a time without an offset, which names no instant.
func appendInstant(out, quoted []byte) (_ []byte, ok bool) {
	// Most times are in that form already, and need no parsing.
	if bytes.HasSuffix(quoted, []byte(`Z"`)) && !bytes.HasSuffix(quoted, []byte(`0Z"`)) && bytes.IndexByte(quoted, '\\') < 0 {
		return out, false
	}
	var buffer [64]byte
	text, err := jsontext.AppendUnquote(buffer[:0], quoted)
	var instant time.Time
	if err != nil || instant.UnmarshalText(text) != nil {
		return out, false
	}
	if point := bytes.IndexAny(text, ".,"); point >= 0 && bytes.IndexAny(text[point+1:], "Z+-") > maxFractionDigits {
		return out, false
	}
	return append(instant.UTC().AppendFormat(append(out, '"'), time.RFC3339Nano), '"'), true
}
