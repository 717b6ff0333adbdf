package metrics

import (
	"regexp"
	"strings"
	"sync"
)

const other = "other"

// An ARM ID starts with a slash, so it cannot match.
var labelPattern = regexp.MustCompile(`^\w[\w./-]{0,199}$`)

// labelValues bounds a label whose values come from users: the first to come
// keep their own series.
type labelValues struct {
	limit int

	mu   sync.Mutex
	seen map[string]string
}

func newLabelValues(limit int) *labelValues {
	return &labelValues{limit: limit, seen: map[string]string{}}
}

func (l *labelValues) admit(value string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if kept, ok := l.seen[value]; ok {
		return kept
	}
	if len(l.seen) >= l.limit || !labelPattern.MatchString(value) {
		return other
	}
	// A copy, since value may be a slice of something large.
	kept := strings.Clone(value)
	l.seen[kept] = kept
	return kept
}
