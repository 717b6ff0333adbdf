package textutil

import (
	"encoding/binary"
	"strings"
)

const (
	ones     = 0x0101010101010101
	highBits = 0x80 * ones
)

// AppendLower is strings.ToLower for the hot path: it allocates nothing for ASCII, and takes eight bytes at a time.
// It needs, and overwrites, eight bytes of capacity past the result.
func AppendLower[Text string | []byte](out []byte, text Text) []byte {
	var padding [8]byte
	start, end := len(out), len(out)+len(text)
	out = append(append(out, text...), padding[:]...)
	for i := start; i < end; i += len(padding) {
		word := binary.LittleEndian.Uint64(out[i:])
		if word&highBits != 0 {
			return append(out[:i], strings.ToLower(string(text[i-start:]))...)
		}
		// Each sum carries into the high bit of those bytes that have reached its letter.
		upper := (word + (0x80-'A')*ones) &^ (word + (0x80-'Z'-1)*ones) & highBits
		binary.LittleEndian.PutUint64(out[i:], word|upper>>2)
	}
	return out[:end]
}
