package jsonutil

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Decode returns standard JSON as a tree, or nil and an error. Numbers are json.Number, so that large ones keep their digits.
func Decode(data []byte) (tree any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.UseNumber()
	if err := decoder.Decode(&tree); err != nil {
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
