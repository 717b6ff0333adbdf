package textutil

import "strings"

// Within returns a string that is equal to part, and takes no memory of its own if whole contains it.
func Within(whole, part string) string {
	if at := strings.Index(whole, part); at >= 0 && part != "" {
		return whole[at : at+len(part)]
	}
	return part
}
