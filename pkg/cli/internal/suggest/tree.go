package suggest

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/fingerprint"
)

func pointerOf(segments []string) (pointer jsontext.Pointer) {
	for _, segment := range segments {
		pointer = pointer.AppendToken(segment)
	}
	return pointer
}

func segmentsOf(path string) []string { return slices.Collect(jsontext.Pointer(path).Tokens()) }

// trim returns a copy of a tree with only what lies at the paths. An array keeps every element and its identity,
// so that indexes stay, and a path through one element stands for all.
func trim(tree any, paths [][]string, isElement bool) any {
	if slices.ContainsFunc(paths, func(path []string) bool { return len(path) == 0 }) {
		return tree
	}
	switch v := tree.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, member := range v {
			if below := descend(paths, func(segment string) bool { return strings.EqualFold(segment, name) }); len(below) > 0 {
				kept[name] = trim(member, below, false)
			} else if isElement && fingerprint.IsIdentity(name) {
				kept[name] = member
			}
		}
		return kept
	case []any:
		below := descend(paths, func(string) bool { return true })
		kept := make([]any, len(v))
		for i, element := range v {
			kept[i] = trim(element, below, true)
		}
		return kept
	}
	return tree
}

func descend(paths [][]string, matches func(segment string) bool) [][]string {
	var below [][]string
	for _, path := range paths {
		if matches(path[0]) {
			below = append(below, path[1:])
		}
	}
	return below
}

// leaves lists the paths of a tree's scalars.
func leaves(tree any, at []string) (paths [][]string) {
	switch v := tree.(type) {
	case nil:
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			paths = append(paths, leaves(v[name], append(slices.Clip(at), name))...)
		}
	case []any:
		for i, element := range v {
			paths = append(paths, leaves(element, append(slices.Clip(at), strconv.Itoa(i)))...)
		}
	default:
		paths = append(paths, at)
	}
	return paths
}

// altered returns a copy of a tree with another value at the path, which it makes if need be.
func altered(tree any, path []string) any {
	switch v := tree.(type) {
	case []any:
		if len(path) == 0 {
			return append(slices.Clip(v), "changed")
		}
		if index, err := strconv.Atoi(path[0]); err == nil && index >= 0 && index < len(v) {
			changed := slices.Clone(v)
			changed[index] = altered(v[index], path[1:])
			return changed
		}
		return append(slices.Clip(v), altered(nil, path[1:]))
	case bool:
		return !v
	case json.Number:
		number, _ := v.Int64() // Any other number becomes 1.
		return json.Number(strconv.FormatInt(number+1, 10))
	case string:
		if len(path) == 0 {
			return v + "-changed"
		}
	}
	if len(path) == 0 {
		return "changed"
	}
	changed := map[string]any{}
	if object, ok := tree.(map[string]any); ok {
		maps.Copy(changed, object)
	}
	changed[path[0]] = altered(changed[path[0]], path[1:])
	return changed
}

// rotated returns a copy of a tree in which each array that a pattern matches has its first element last.
func rotated(tree any, pattern []string) any {
	switch v := tree.(type) {
	case []any:
		if len(pattern) == 0 {
			first := min(len(v), 1)
			return slices.Concat(v[first:], v[:first])
		}
		changed := make([]any, len(v))
		for i, element := range v {
			changed[i] = rotated(element, pattern[1:])
		}
		return changed
	case map[string]any:
		if len(pattern) > 0 && v[pattern[0]] != nil {
			changed := maps.Clone(v)
			changed[pattern[0]] = rotated(v[pattern[0]], pattern[1:])
			return changed
		}
	}
	return tree
}
