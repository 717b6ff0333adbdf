package fingerprint

import (
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/membername"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/rules"
)

// maxAnonymous bounds the search among array elements that have no identity, and so keeps time linear.
const maxAnonymous = 256

// declared is what the request says at one position. A nil one says nothing.
//
// Azure may reorder an array, so a position inside one can stand for the same place in all its elements.
// The indexes are built on first use, since rules touch little of a request.
type declared struct {
	values []any

	members   map[string]*declared // by lower-case name
	all       *declared            // the elements taken together
	named     map[string]*declared // the elements by identity
	anonymous []*declared          // the elements that have none
	by        []string             // the key with which those two were built
}

func (d *declared) with(value any) *declared {
	if d == nil {
		d = &declared{}
	}
	d.values = append(d.values, value)
	return d
}

func (d *declared) index() {
	if d.members != nil {
		return
	}
	d.members = map[string]*declared{}
	for _, value := range d.values {
		switch v := value.(type) {
		case map[string]any:
			for name, member := range v {
				name = strings.ToLower(name)
				d.members[name] = d.members[name].with(member)
			}
		case []any:
			for _, element := range v {
				d.all = d.all.with(element)
			}
		}
	}
}

func (d *declared) identify(by []string) {
	if d.named != nil && slices.Equal(d.by, by) {
		return
	}
	d.named, d.anonymous, d.by = map[string]*declared{}, nil, by
	if d.index(); d.all == nil {
		return
	}
	for _, element := range d.all.values {
		if ids := identities(element, by); len(ids) > 0 {
			d.named[ids[0]] = d.named[ids[0]].with(element)
		} else {
			d.anonymous = append(d.anonymous, &declared{values: []any{element}})
		}
	}
}

func (d *declared) satisfies(condition *rules.Condition) bool {
	text, ok := scalarText(d.only())
	return ok && condition.Accepts(text)
}

func (d *declared) member(name string) *declared {
	if d == nil {
		return nil
	}
	d.index()
	var buffer [64]byte
	return d.members[string(textutil.AppendLower(buffer[:0], name))]
}

// elements merges what is declared for all elements. An empty array counts as a declaration: there should be no element.
func (d *declared) elements() *declared {
	if !d.hasValue() {
		return nil
	}
	if d.index(); !d.all.hasValue() {
		return &declared{values: []any{true}}
	}
	return d.all
}

// counterpart finds the declared element that a live one came from, or nil.
func (d *declared) counterpart(live any, by []string) *declared {
	if d == nil {
		return nil
	}
	d.identify(by)
	for _, id := range identities(live, by) {
		if found := d.named[id]; found != nil {
			return found
		}
	}
	for _, candidate := range d.anonymous[:min(len(d.anonymous), maxAnonymous)] {
		if shows(live, candidate.values[0]) {
			return candidate
		}
	}
	return nil
}

// hasValue is false where the request says nothing, or null.
func (d *declared) hasValue() bool {
	return d != nil && slices.ContainsFunc(d.values, func(value any) bool { return value != nil })
}

// only returns the one value at this position, or nil.
func (d *declared) only() any {
	if d == nil || len(d.values) != 1 {
		return nil
	}
	return d.values[0]
}

func (d *declared) isArray() bool {
	_, ok := d.values[0].([]any)
	return ok
}

// isContainer reports whether the request has an object or an array here.
func (d *declared) isContainer() bool {
	_, isScalar := scalarText(d.values[0])
	return !isScalar
}

// identityNames are the members by which ARM tells the elements of an array apart.
var identityNames = []string{"name", "id", "objectId"}

// IsIdentity reports whether ARM tells the elements of an array apart by a member of that name.
func IsIdentity(member string) bool { return slices.Contains(identityNames, member) }

// ElementName returns the name, in lower case, by which a preserve rule can pick a decoded array element, or "".
func ElementName(element any) string {
	ids := identities(element, nil)
	if len(ids) == 0 {
		return ""
	}
	_, name, _ := strings.Cut(ids[0], "=")
	return name
}

// identities lists the ways to recognize an array element, best first. One that lacks part of its key still has its name.
func identities(element any, by []string) []string {
	if text, ok := scalarText(element); ok {
		return []string{"=" + strings.ToLower(text)}
	}
	object, _ := element.(map[string]any)
	var ids []string
	if key := elementKey(element, by); key != "" {
		ids = append(ids, key)
	}
	for _, name := range identityNames {
		if text, ok := object[name].(string); ok {
			ids = append(ids, name+"="+strings.ToLower(text))
		}
	}
	return ids
}

// namesBookkeeping reports whether a request uses the name of one of ARM's bookkeeping fields anywhere.
func namesBookkeeping(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for name, member := range v {
			if membername.Of([]byte(name)).IsBookkeeping() || namesBookkeeping(member) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, namesBookkeeping)
	}
	return false
}
