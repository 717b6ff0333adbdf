// Package weight says how much memory a JSON text will take to work on, before it is parsed, and keeps heavy syncs from running all at once.
package weight

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Weight has more than the length of a text, since a few bytes can make a value that takes hundreds in a tree,
// and a long name is repeated in the path of each value below it.
type Weight struct{ Bytes, Values, PathBytes int }

// The longest request, which is ARM's own limit, and the longest reply.
const (
	MaxRequestBytes = 4 << 20
	MaxReplyBytes   = 16 << 20
)

// The limits. A reply shows all of its request, and more.
var (
	Request = Weight{Bytes: MaxRequestBytes, Values: 250_000, PathBytes: 32 << 20}
	Reply   = Weight{Bytes: MaxReplyBytes, Values: 2 * Request.Values, PathBytes: 2 * Request.PathBytes}
)

// ErrLimit is in every error that says that something is too large to work on. Its text is a part of their sentence.
var ErrLimit = errors.New("the limit")

// perObject is how many values an object counts as. Even one with a single member takes over 300 bytes in a tree.
const perObject = 5

// lightBytes is the length up to which no text comes near a limit, so that the usual body need not be read.
const lightBytes = 8 << 10

// Of weighs a text as far as it is JSON. A short one counts as a single value.
func Of(text []byte) Weight {
	if len(text) <= lightBytes {
		return Weight{Bytes: len(text), Values: 1}
	}
	w := Weight{Bytes: len(text)}
	decoder := jsonutil.NewDecoder(bytes.TrimPrefix(text, []byte("\ufeff")))
	open := []int{0} // the length of the path of each container that the decoder is in
	for name := 0; ; {
		container, position := decoder.StackIndex(decoder.StackDepth())
		kind := decoder.PeekKind()
		if container == '{' && position%2 == 0 && kind == '"' {
			quoted, err := decoder.ReadValue()
			if err != nil {
				return w
			}
			name = len(quoted) - len(`""`)
			continue
		}
		if _, err := decoder.ReadToken(); err != nil {
			return w
		}
		if kind == '}' || kind == ']' {
			open = open[:len(open)-1]
			continue
		}
		path := open[len(open)-1]
		switch container {
		case '{':
			path += len("/") + name
		case '[':
			path += len("/0")
		}
		w.Values, w.PathBytes = w.Values+1, w.PathBytes+path
		if kind == '{' {
			w.Values += perObject - 1
		}
		if kind == '{' || kind == '[' {
			open = append(open, path)
		}
	}
}

// Plus returns the weight of both.
func (w Weight) Plus(other Weight) Weight {
	return Weight{w.Bytes + other.Bytes, w.Values + other.Values, w.PathBytes + other.PathBytes}
}

// At returns the weight of the same text as a value in another, at a JSON Pointer.
func (w Weight) At(pointer string) Weight {
	w.PathBytes += w.Values * len(pointer)
	return w
}

// Check returns an error that reads as the rest of a sentence, if w is past the limit.
func (w Weight) Check(limit Weight) error {
	switch {
	case w.Bytes > limit.Bytes:
		return fmt.Errorf("is larger than %w of %d MiB", ErrLimit, limit.Bytes>>20)
	case w.Values > limit.Values:
		return fmt.Errorf("has more than %w of %d values, with each object counted as %d", ErrLimit, limit.Values, perObject)
	case w.PathBytes > limit.PathBytes:
		return fmt.Errorf("has values whose paths add up to more than %w of %d MiB", ErrLimit, limit.PathBytes>>20)
	}
	return nil
}

// share is 1 for a request at any of its limits.
func (w Weight) share() float64 {
	return max(float64(w.Bytes)/float64(Request.Bytes), float64(w.Values)/float64(Request.Values), float64(w.PathBytes)/float64(Request.PathBytes))
}
