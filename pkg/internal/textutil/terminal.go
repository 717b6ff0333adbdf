package textutil

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Escape writes control and formatting characters as JSON does, so that text cannot move the cursor or reorder a line.
func Escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// JSON returns a value as one line of JSON, escaped likewise. The value must be one that encoding/json can encode.
func JSON(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return Escape(strings.TrimSuffix(out.String(), "\n"))
}

// Exports turns NAME=value pairs into input for a POSIX shell, each on a line after the indent.
func Exports(indent string, variables []string) string {
	var script strings.Builder
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "%sexport %s='%s'\n", indent, name, strings.ReplaceAll(value, "'", `'\''`))
	}
	return script.String()
}
