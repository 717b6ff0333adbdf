package fingerprint

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/putless/putless/pkg/internal/format/jsonutil"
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

// sortByKey orders the elements of a keyed array so that an edit moves none of them.
func (n *normalizer) sortByKey(items []span, by []string) {
	if len(items) < 2 {
		return
	}
	keys := make(map[int]string, len(items))
	for _, item := range items {
		element, _ := jsonutil.Decode(n.out[item.start : item.end-1]) // Less the comma, it is our own output.
		keys[item.start] = elementKey(element, by)
	}
	n.sortFunc(items, func(a, b span) int {
		return cmp.Or(strings.Compare(keys[a.start], keys[b.start]), bytes.Compare(n.out[a.start:a.end], n.out[b.start:b.end]))
	})
}
