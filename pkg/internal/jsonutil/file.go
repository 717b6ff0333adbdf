// Package jsonutil converts between JSON and trees, and reads JSON files as people save them: with comments and trailing commas.
package jsonutil

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/textutil"
)

// Value is a top-level value, in standard JSON, and the line on which it starts.
type Value struct {
	Text jsontext.Value
	Line int
}

// errorAt does not quote the text, which may hold secrets.
func errorAt(line int, cause string) error { return fmt.Errorf("line %d: %s", line, cause) }

// Values yields the values of a file, which may be JSON Lines. It ends after an error.
func Values(data []byte) iter.Seq2[Value, error] {
	return func(yield func(Value, error) bool) {
		text, err := textutil.Decode(data)
		if err != nil {
			yield(Value{}, err)
			return
		}
		blankExtras(text)
		decoder := NewDecoder(text)
		for line, start := 1, 0; ; {
			next := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\n"))
			line, start = line+bytes.Count(text[start:next], []byte("\n")), next
			value, err := decoder.ReadValue()
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(Value{}, syntaxError(err, text, line))
				return
			}
			if !yield(Value{Text: value.Clone(), Line: line}, nil) {
				return
			}
		}
	}
}

// Object returns the one JSON object that a file holds.
func Object(data []byte) ([]byte, error) {
	var object []byte
	for value, err := range Values(data) {
		switch {
		case err != nil:
			return nil, err
		case object != nil:
			return nil, errorAt(value.Line, "a second JSON value starts here, and there must be one object")
		case value.Text.Kind() != '{':
			return nil, errorAt(value.Line, "expected a JSON object")
		}
		object = value.Text
	}
	if object == nil {
		return nil, errors.New("the file is empty, and must hold a JSON object")
	}
	return object, nil
}

func syntaxError(err error, text []byte, startLine int) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return errorAt(startLine, "not valid JSON: the value that starts here is cut short")
	}
	before := text[:min(int(syntax.ByteOffset), len(text))]
	line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
	if line != startLine && bytes.HasPrefix(text[len(before):], []byte("{")) && column == 1 {
		return errorAt(startLine, fmt.Sprintf("not valid JSON: the value that starts here is still open on line %d", line))
	}
	cause := fmt.Sprintf("not valid JSON at column %d", column)
	if line != startLine {
		cause += fmt.Sprintf(", in the value that starts on line %d", startLine)
	}
	return errorAt(line, cause)
}

// blankExtras overwrites comments and trailing commas with spaces, so that every line and column stays where it is.
func blankExtras(text []byte) {
	comma, last := -1, byte(0)
	for i := 0; i < len(text); i++ {
		size := commentSize(text[i:])
		if size < 0 {
			return // The decoder stops here too.
		}
		for j := i; j < i+size; j++ {
			if text[j] != '\n' {
				text[j] = ' '
			}
		}
		switch text[i] {
		case ' ', '\t', '\n':
			continue
		case '"':
			for i++; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			comma, last = -1, '"'
			continue
		case '}', ']':
			if comma >= 0 {
				text[comma] = ' '
			}
		}
		if comma = -1; text[i] == ',' && last != '[' && last != '{' {
			comma = i
		}
		last = text[i]
	}
}

// commentSize is the length of the comment at the start of text, and -1 if it is never closed.
func commentSize(text []byte) int {
	switch {
	case text[0] == '#', bytes.HasPrefix(text, []byte("//")):
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return len(line)
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			return end + 4
		}
		return -1
	}
	return 0
}
