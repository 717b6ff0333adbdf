package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// pattern is a rule's path.
type pattern struct {
	text     string
	segments []string // unescaped, in lower case
	line     int
}

func parsePattern(text string) (pattern, error) {
	pointer := jsontext.Pointer(text)
	if !strings.HasPrefix(text, "/") {
		return pattern{}, fmt.Errorf("path %q must be a JSON Pointer, such as /properties/state", text)
	}
	if !pointer.IsValid() {
		return pattern{}, fmt.Errorf("path %q: write ~ as ~0, and a / within a name as ~1", text)
	}
	parsed := pattern{text: text}
	for segment := range pointer.Tokens() {
		switch {
		case segment == "":
			return pattern{}, fmt.Errorf("path %q has an empty segment", text)
		case strings.Contains(segment, "**"):
			return pattern{}, fmt.Errorf("path %q: there is no **, and * matches within one segment", text)
		}
		parsed.segments = append(parsed.segments, strings.ToLower(segment))
	}
	return parsed, nil
}

func (p *pattern) UnmarshalYAML(node *yaml.Node) error {
	var text string
	if err := node.Decode(&text); err != nil {
		return err
	}
	parsed, err := parsePattern(text)
	parsed.line = node.Line
	*p = parsed
	return atLine(node, err)
}

// from gives the way to p from origin: so many levels up, then down through the segments.
func (p *pattern) from(origin pattern) (up int, down []string) {
	shared := 0
	for shared < min(len(p.segments), len(origin.segments)) && p.segments[shared] == origin.segments[shared] {
		shared++
	}
	return len(origin.segments) - shared, p.segments[shared:]
}

func isGlob(segment string) bool { return strings.Contains(segment, "*") }

// matchGlob knows * alone: tag names may hold the other characters that path.Match treats as special.
func matchGlob(glob, text string) bool {
	prefix, glob, more := strings.Cut(glob, "*")
	if !more {
		return text == prefix
	}
	text, ok := strings.CutPrefix(text, prefix)
	for ok {
		var part string
		if part, glob, more = strings.Cut(glob, "*"); !more {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}

func matchAnyGlob(globs []string, text string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return matchGlob(strings.ToLower(glob), strings.ToLower(text))
	})
}
