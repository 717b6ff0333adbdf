package jsonutil

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestValuesKnowTheirLines(t *testing.T) {
	var got []string
	for value, err := range Values([]byte("\ufeff# one\r\n{\"a\": \"// \\\" #,]\",}\r\n\r\n/* two\r\n*/ [1, // three\r\n]")) {
		var compact bytes.Buffer
		if err != nil || json.Compact(&compact, value.Text) != nil {
			t.Fatalf("%s: %v", value.Text, err)
		}
		got = append(got, fmt.Sprint(value.Line, " ", &compact))
	}
	if want := `2 {"a":"// \" #,]"}|5 [1]`; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestObjectSaysWhatIsWrongWithoutQuotingIt(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "the file is empty, and must hold a JSON object",
		"\n[]":                    "line 2: expected a JSON object",
		"{}\n{}":                  "line 2: a second JSON value starts here, and there must be one object",
		"{\"a\": hunter2}":        "line 1: not valid JSON at column 7",
		"{\n\"a\": [,]}":          "line 2: not valid JSON at column 7, in the value that starts on line 1",
		"\n{\"a\": 1":             "line 2: not valid JSON: the value that starts here is cut short",
		"{\"a\": 1\n{\"a\": 2}\n": "line 1: not valid JSON: the value that starts here is still open on line 2",
		"{} /* open":              "line 1: not valid JSON at column 4",
	} {
		if _, err := Object([]byte(text)); fmt.Sprint(err) != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzValues(f *testing.F) {
	f.Add([]byte(`{"a": ["//", "\\", "/*,]"], "#": 1}`))
	f.Add([]byte("// c\n[1,] /* d */ {}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		standard := json.Valid(data) && utf8.Valid(data) && !bytes.Contains(data, []byte("\r"))
		for value, err := range Values(bytes.Clone(data)) {
			if standard && (err != nil || !bytes.Equal(value.Text, bytes.TrimSpace(data))) {
				t.Errorf("standard JSON became %q: %v", value.Text, err)
			}
			if err == nil && !json.Valid(value.Text) {
				t.Errorf("not standard JSON: %q", value.Text)
			}
		}
	})
}
