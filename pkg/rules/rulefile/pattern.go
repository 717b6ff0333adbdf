package rulefile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func checkPath(text string) error {
	switch {
	case !strings.HasPrefix(text, "/"):
		return fmt.Errorf("path %.200q must be a JSON Pointer, such as /properties/state", text)
	case !jsontext.Pointer(text).IsValid():
		return fmt.Errorf("path %.200q: write ~ as ~0, and a / within a name as ~1", text)
	case strings.Contains(text+"/", "//"):
		return fmt.Errorf("path %.200q has an empty segment", text)
	case strings.Contains(text, "**"):
		return fmt.Errorf("path %.200q: there is no **, and * matches within one segment", text)
	}
	return nil
}

// Segments returns the segments of a path, unescaped and in lower case.
func Segments(path string) []string {
	return slices.Collect(jsontext.Pointer(strings.ToLower(path)).Tokens())
}

// Route gives the way from one path to another: so many levels up, then down through the segments.
func Route(from, to string) (up int, down []string) {
	origin, goal := Segments(from), Segments(to)
	shared := 0
	for shared < min(len(goal), len(origin)) && goal[shared] == origin[shared] {
		shared++
	}
	return len(origin) - shared, goal[shared:]
}

// IsGlob reports whether a segment holds a wildcard.
func IsGlob(segment string) bool { return strings.Contains(segment, "*") }

// MatchGlob knows * alone: tag names may hold the other characters that path.Match treats as special.
func MatchGlob(glob, text string) bool {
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
		return MatchGlob(strings.ToLower(glob), strings.ToLower(text))
	})
}
