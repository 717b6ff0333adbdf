// Package secret is the one test for a secret, so that import, plan, diff, errors and suggested rules agree on what to hide.
package secret

import (
	"bytes"
	"strings"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Sign is what shows a value to be a secret.
type Sign uint8

// The signs, in the order in which they are looked for.
const (
	// None marks a value that may be shown.
	None Sign = iota
	// Stored marks a value that came from a secret store.
	Stored
	// Ruled marks a value under a sensitive rule.
	Ruled
	// Credential marks a text that holds one.
	Credential
	// Paired marks a value that its neighbour calls a secret, as in {"name": "DB_PASSWORD", "value": "..."}.
	Paired
	// Named marks a value whose name suggests a secret.
	Named
)

// Test tells secrets from other values. Its zero value goes by names and texts alone.
type Test struct {
	// Stored and Ruled report whether a JSON Pointer lies at or below a value from a secret store, and under a sensitive rule.
	Stored, Ruled func(pointer string) bool
}

// Value is a string or a number in a body.
type Value struct {
	Path, Text string
	Number     bool
	Sign       Sign
}

// Secret reports whether the value must not be shown.
func (v Value) Secret() bool { return v.Sign != None }

// Scan judges each string and number of a body, as far as the body is JSON.
func (t Test) Scan(body []byte) []Value {
	var values []Value
	near := newSurroundings()
	decoder := jsonutil.NewDecoder(bytes.TrimPrefix(body, []byte("\ufeff")))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		container, position := decoder.StackIndex(decoder.StackDepth())
		if container == '{' && position%2 == 1 {
			near.addMember(decoder.StackPointer())
			continue
		}
		if kind := token.Kind(); kind == '"' || kind == '0' || kind == 't' {
			text, path := token.String(), decoder.StackPointer()
			if near.addValue(path, text); kind != 't' {
				values = append(values, Value{Path: string(path), Text: text, Number: kind == '0'})
			}
		}
	}
	for i := range values {
		values[i].Sign = t.sign(values[i], near)
	}
	return values
}

// Is judges a value whose body is not at hand, so it cannot see what the value's neighbours say.
func (t Test) Is(v Value) bool { return t.sign(v, newSurroundings()) != None }

// anyText stands for a value that is not at hand. A name that leaves the verdict to the text does not make it a secret.
const anyText = "/"

// Place reports whether a JSON Pointer is a place for a secret, whatever lies there.
func (t Test) Place(pointer string) bool { return t.Is(Value{Path: pointer, Text: anyText}) }

// In returns a function that judges the value at a JSON Pointer of a body, in any letter case.
// Where the body has no string or number, or only a mask, it judges the place.
func (t Test) In(body []byte) func(pointer string) bool {
	verdicts := map[string]bool{}
	for _, v := range t.Scan(body) {
		if v.Secret() || !IsMask(v.Text) {
			verdicts[strings.ToLower(v.Path)] = v.Secret()
		}
	}
	return func(pointer string) bool {
		if verdict, found := verdicts[strings.ToLower(pointer)]; found {
			return verdict
		}
		return t.Place(pointer)
	}
}

func (t Test) sign(v Value, near *surroundings) Sign {
	switch {
	case t.Stored != nil && t.Stored(v.Path):
		return Stored
	case v.Text == "":
		return None
	case t.Ruled != nil && t.Ruled(v.Path):
		return Ruled
	case HasCredential(v.Text):
		return Credential
	}
	if sign := near.byName(v); sign != None && !isPublic(v.Text) {
		return sign
	}
	return None
}
