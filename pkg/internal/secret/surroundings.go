package secret

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// surroundings is what has been read of the body around a value.
type surroundings struct {
	// remarks go by the path of the member that they are about, in lower case.
	remarks  map[string]remark
	readings map[string]reading
}

// remark is what the other members of an object say of one member.
type remark struct {
	// label is the telling name that a pair gives to its value.
	label string
	// secure marks a value that its object declares a secret, and isLabel a member called key that only names something.
	secure, isLabel bool
}

var (
	// besideLabel are the members that show a key to be a name, as in a pair, a selector or a taint.
	besideLabel = []string{"value", "values", "operator", "effect"}
	secureTypes = []string{"securestring", "secureobject", "secret", "password"}
	secureFlags = []string{"secret", "issecret", "secure", "issecure", "sensitive", "issensitive", "isencrypted"}
)

func newSurroundings() *surroundings {
	return &surroundings{remarks: map[string]remark{}, readings: map[string]reading{}}
}

func (s *surroundings) remarkOn(path jsontext.Pointer) remark {
	if len(s.remarks) == 0 {
		return remark{}
	}
	return s.remarks[strings.ToLower(string(path))]
}

func (s *surroundings) note(object jsontext.Pointer, member string, change func(*remark)) {
	path := strings.ToLower(string(object.AppendToken(member)))
	r := s.remarks[path]
	change(&r)
	s.remarks[path] = r
}

func (s *surroundings) addMember(path jsontext.Pointer) {
	if slices.Contains(besideLabel, strings.ToLower(path.LastToken())) {
		s.note(path.Parent(), "key", func(r *remark) { r.isLabel = true })
	}
}

func (s *surroundings) addValue(path jsontext.Pointer, text string) {
	member := strings.ToLower(path.LastToken())
	if member == "type" && slices.Contains(secureTypes, strings.ToLower(text)) || slices.Contains(secureFlags, member) && strings.EqualFold(text, "true") {
		for _, holder := range []string{"value", "defaultValue"} {
			s.note(path.Parent(), holder, func(r *remark) { r.secure = true })
		}
	}
	for _, suffix := range []string{"name", "key"} {
		// With the prefix, headerName labels headerValue.
		if prefix, ok := strings.CutSuffix(member, suffix); ok && (s.read(text).meaning == telling || s.read(text).meaning == address || s.read(text).header) {
			s.note(path.Parent(), prefix+"value", func(r *remark) { r.label = text })
		}
	}
}
