package metrics

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const other = "other"

const maxLabelBytes = 200

// An ARM ID starts with a slash, so it cannot match.
var labelPattern = regexp.MustCompile(`^\w[\w./-]*$`)

// labelValues bounds a label whose values come from users: the first to come
// keep their own series.
type labelValues struct {
	limit int

	mu   sync.Mutex
	seen map[string]string
}

func newLabelValues(limit int, reserved ...string) *labelValues {
	l := &labelValues{limit: limit, seen: map[string]string{}}
	for _, value := range reserved {
		l.admit(value)
	}
	return l
}

func (l *labelValues) admit(value string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if kept, ok := l.seen[value]; ok {
		return kept
	}
	if len(l.seen) >= l.limit || len(value) > maxLabelBytes || !labelPattern.MatchString(value) {
		return other
	}
	// A copy, since value may be a slice of something large.
	kept := strings.Clone(value)
	l.seen[kept] = kept
	return kept
}

// oneOf bounds a label whose values are known.
func oneOf(known []string, value string) string {
	if slices.Contains(known, value) {
		return value
	}
	return other
}

// noResponse is the code of a request that got none.
const noResponse = "error"

func codeLabel(resp *http.Response) string {
	switch {
	case resp == nil:
		return noResponse
	case http.StatusText(resp.StatusCode) == "":
		return other
	}
	return strconv.Itoa(resp.StatusCode)
}

// kindOf returns one of the kinds of request for which ARM keeps separate quotas.
func kindOf(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead:
		return "reads"
	case http.MethodDelete:
		return "deletes"
	}
	return "writes"
}
