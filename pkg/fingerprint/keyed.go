package fingerprint

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// elementKey joins the values, in lower case, of the members that a keyed rule names. It is "" if the element lacks one.
func elementKey(element any, by []string) string {
	var key []byte
	for _, name := range by {
		text, ok := scalarText(memberOf(element, name))
		if !ok {
			return ""
		}
		key = strconv.AppendQuote(key, strings.ToLower(text))
	}
	return string(key)
}

// memberOf ignores letter case, as ARM does. Of several spellings it takes the same one every time.
func memberOf(value any, name string) any {
	object, _ := value.(map[string]any)
	if member, ok := object[name]; ok {
		return member
	}
	found := name
	for other := range object {
		if strings.EqualFold(other, name) && (found == name || other < found) {
			found = other
		}
	}
	return object[found]
}

// sameKeys reports whether each index stands for the same element in two normalized arrays.
func sameKeys(a, b []any, by []string) bool {
	return slices.EqualFunc(a, b, func(x, y any) bool { return elementKey(x, by) == elementKey(y, by) })
}

// onlyAdded returns the indexes of the elements that longer has beyond shorter, or nil if they differ in any other way.
func onlyAdded(shorter, longer []any) (added []int) {
	for index, element := range longer {
		if len(shorter) > 0 && reflect.DeepEqual(shorter[0], element) {
			shorter = shorter[1:]
		} else {
			added = append(added, index)
		}
	}
	if len(shorter) > 0 {
		return nil
	}
	return added
}

// appendKeyed names the elements that came, or that went. If more than that happened, the array is one change.
func appendKeyed(changes []Change, path jsontext.Pointer, old, current []any) []Change {
	added, removed := onlyAdded(old, current), onlyAdded(current, old)
	if added == nil && removed == nil {
		return appendLeaves(changes, path, old, current)
	}
	for _, index := range added {
		changes = appendLeaves(changes, path.AppendToken(strconv.Itoa(index)), nil, current[index])
	}
	for _, index := range removed {
		changes = appendLeaves(changes, path.AppendToken(strconv.Itoa(index)), old[index], nil)
	}
	return changes
}

// readMembers decodes only the named members of an element, which costs a fraction of decoding all of it.
// The element is the normalizer's own output, so reading cannot fail.
func readMembers(decoder *jsontext.Decoder, names []string, into map[string]any) {
	clear(into)
	if start, _ := decoder.ReadToken(); start.Kind() != '{' {
		return
	}
	for len(into) < len(names) && decoder.PeekKind() == '"' {
		quoted, _ := decoder.ReadValue()
		i := slices.IndexFunc(names, func(name string) bool { return bytes.EqualFold(quoted[1:len(quoted)-1], []byte(name)) })
		if value, _ := decoder.ReadValue(); i >= 0 {
			into[names[i]], _ = jsonutil.Decode(value)
		}
	}
}

// sortByKey orders the elements of a keyed array so that an edit moves none of them.
func (n *normalizer) sortByKey(items []span, by []string) {
	if len(items) < 2 {
		return
	}
	keys := make(map[int]string, len(items))
	decoder, members := new(jsontext.Decoder), map[string]any{}
	for _, item := range items {
		decoder.Reset(bytes.NewBuffer(n.out[item.start:item.end]), lenient...)
		readMembers(decoder, by, members)
		keys[item.start] = elementKey(members, by)
	}
	n.sortFunc(items, func(a, b span) int {
		return cmp.Or(strings.Compare(keys[a.start], keys[b.start]), bytes.Compare(n.out[a.start:a.end], n.out[b.start:b.end]))
	})
}
