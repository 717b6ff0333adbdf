package remedy

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// maxPathBytes bounds the depth of a walk, and keeps one long key from being copied into the path of everything below it.
const maxPathBytes = 512

// position is one place in two bodies, in each of the ways to spell it.
type position struct {
	// before and after have the indexes of each body.
	before, after jsontext.Pointer
	// every has * for each index, and named the name of each element that has one.
	every, named jsontext.Pointer
	// list is the nearest array that holds the place, or is the place, as after spells it.
	list jsontext.Pointer
	// ambiguous means that a key holds a *, which a rule would take for a wildcard.
	ambiguous bool
}

func (p position) member(before, after string) position {
	p.before, p.after = p.before.AppendToken(before), p.after.AppendToken(after)
	p.every, p.named = p.every.AppendToken(after), p.named.AppendToken(after)
	p.ambiguous = p.ambiguous || rulefile.IsGlob(after)
	return p
}

// element never spells a rule with an index, which would pass to another element when the array changes.
func (p position) element(before, after int, name string) position {
	if name == "" || isIndex(name) || rulefile.IsGlob(name) {
		name = "*"
	}
	p.before, p.after = p.before.AppendToken(strconv.Itoa(before)), p.after.AppendToken(strconv.Itoa(after))
	p.every, p.named = p.every.AppendToken("*"), p.named.AppendToken(name)
	return p
}

func isIndex(segment string) bool {
	return segment != "" && strings.Trim(segment, "0123456789") == ""
}

func isTag(path jsontext.Pointer) bool { return strings.EqualFold(path.Parent().LastToken(), "tags") }

// ShapeOf puts * for each segment that looks like an index, or like a key that stands for one.
func ShapeOf(path jsontext.Pointer) jsontext.Pointer {
	segments := strings.Split(string(path), "/")
	for i, segment := range segments {
		if i > 0 && (isIndex(segment) || strings.Index(segment, "=") > 0) && !strings.EqualFold(segments[i-1], "tags") {
			segments[i] = "*"
		}
	}
	return jsontext.Pointer(strings.Join(segments, "/"))
}

// IdentifiesElement reports whether a path, with * for each index, is that of an array element's name or ID.
func IdentifiesElement(shape jsontext.Pointer) bool {
	return shape.Parent().LastToken() == "*" && fingerprint.IsIdentity(shape.LastToken())
}

type pathSet map[jsontext.Pointer]bool

// covers reports whether the set has the path, or one above it.
func (s pathSet) covers(path jsontext.Pointer) bool {
	for path != "" && !s[path] {
		path = path.Parent()
	}
	return path != ""
}

func (s pathSet) addWithParents(path jsontext.Pointer) {
	for ; path != ""; path = path.Parent() {
		s[path] = true
	}
}
