package jsonutil

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// Decode returns standard JSON as a tree, or nil and an error. Numbers are json.Number, so that large ones keep their digits.
func Decode(data []byte) (tree any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("not valid JSON at byte %d", syntax.Offset) // Its own text quotes the input.
	} else if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	return tree, nil
}

// Encode is json.Marshal without the escapes for HTML.
func Encode(tree any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(tree)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// NewDecoder reads the tokens of a text. It lets duplicate names and broken UTF-8 pass.
func NewDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
