// Package fingerprint normalizes, hashes, snapshots and compares the bodies of ARM resources. It does no I/O.
//
// Only the names that the manual shows are promised. The rest may change in any release.
package fingerprint

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/rules"
)

// Mask is a set of rules applied to one request: it knows which parts of a live body count.
// It is not safe for concurrent use.
type Mask struct {
	request []byte
	set     *rules.Set
	root    *place
}

// NewMask fails if the request is not a JSON object within the limits.
func NewMask(set *rules.Set, request []byte) (*Mask, error) {
	canonical, err := normalize(request, nil, true)
	if err != nil {
		return nil, err
	}
	tree, err := jsonutil.Decode(canonical)
	if err != nil {
		return nil, err
	}
	root := &place{cursor: set.Root(), declared: &declared{values: []any{tree}}, followRequest: namesBookkeeping(tree)}
	return &Mask{request: canonical, set: set, root: root}, nil
}

// Request returns the request with key order, spacing, escapes and number spelling evened out, and nothing else.
func (m *Mask) Request() []byte { return m.request }

// Normalize returns the part of a body that counts, as JSON in one fixed spelling.
func (m *Mask) Normalize(body []byte) ([]byte, error) { return normalize(body, m.root, false) }

// Declares reports whether the request has a value at a JSON Pointer. An index stands for any element.
func (m *Mask) Declares(pointer string) bool {
	d := m.root.declared
	for segment := range jsontext.Pointer(pointer).Tokens() {
		if d.hasValue() && d.isArray() {
			d = d.elements()
		} else {
			d = d.member(segment)
		}
	}
	return d.hasValue()
}

// Tree is Normalize, decoded. Numbers are json.Number.
func (m *Mask) Tree(body []byte) (any, error) {
	normalized, err := m.Normalize(body)
	if err != nil {
		return nil, err
	}
	return jsonutil.Decode(normalized)
}
