package controlplane

import (
	"os"
	"strings"
)

// LastLines returns the end of a log file, indented to go under an error message.
func LastLines(path string, n int) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return "    " + err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	return "    " + strings.Join(lines[max(0, len(lines)-n):], "\n    ")
}
