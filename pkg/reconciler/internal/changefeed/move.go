package changefeed

import (
	"fmt"
	"hash/maphash"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// move is the digest of one value's coming or going. Rows and drifts are compared by their moves.
type move uint64

// in narrows a move to one element of its outermost array, given as a row spells it: "[2]".
func (m move) in(element string) move {
	return move(maphash.Comparable(seed, struct {
		move
		element string
	}{m, element}))
}

// leaf is a value and its shape: its path in lower case, with dots, and without the indexes, on which a row and a GET need not agree.
type leaf struct{ shape, text string }

// move goes by the sign of the leaf's count in a tally.
func (l leaf) move(count int) move {
	return move(maphash.Comparable(seed, struct {
		leaf
		came bool
	}{l, count > 0}))
}

// tally counts the leaves that came, less those that went. So one that only moved within an array counts as none.
type tally map[leaf]int

func (t tally) addChange(shape string, old, current any) {
	t.add(shape, old, -1)
	t.add(shape, current, +1)
}

func (t tally) add(shape string, value any, sign int) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, member := range value {
			t.add(extend(shape, name), member, sign)
		}
	case []any:
		for _, element := range value {
			t.add(shape, element, sign)
		}
	default:
		l := leaf{shape, strings.ToLower(fmt.Sprint(value))}
		if t[l] += sign; t[l] == 0 {
			delete(t, l)
		}
	}
}

func extend(shape, name string) string {
	return strings.TrimPrefix(shape+"."+strings.ToLower(name), ".")
}

var rowIndex = regexp.MustCompile(`\[[^]]*]`)

func shapeOfRowPath(path string) string { return strings.ToLower(rowIndex.ReplaceAllString(path, "")) }

func shapeOfPointer(pointer string) (shape string) {
	for token := range jsontext.Pointer(pointer).Tokens() {
		if _, err := strconv.Atoi(token); err != nil {
			shape = extend(shape, token)
		}
	}
	return shape
}

func abs(n int) int { return max(n, -n) }
