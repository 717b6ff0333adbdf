package metrics

import (
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	quotaHeaderPrefix = "x-ms-ratelimit-remaining-"
	// A reading is shown for one to two quotaWindows, so that no scrape misses a dip.
	quotaWindow = time.Minute
)

var quotaDesc = prometheus.NewDesc("putless_arm_quota_remaining",
	"The fewest requests that ARM has said remain of a quota, in any subscription, in the last one to two minutes.", []string{"scope", "kind"}, nil)

type quota struct{ scope, kind string }

// quotas keeps the lowest readings and not the last, since one series stands for many subscriptions and providers.
type quotas struct {
	mu                sync.Mutex
	since             time.Time
	current, previous map[quota]uint64
}

func (q *quotas) note(kind string, header http.Header, now time.Time) {
	for name, values := range header {
		scope := scopeOf(name)
		if scope == "" {
			continue
		}
		for _, value := range values {
			// Compute sends a list of "policy;count".
			for item := range strings.SplitSeq(value, ",") {
				if left, err := strconv.ParseUint(strings.TrimSpace(item[strings.LastIndexByte(item, ';')+1:]), 10, 32); err == nil {
					q.lower(quota{scope, kind}, left, now)
				}
			}
		}
	}
}

// scopeOf returns whose quota a header reports, or "" for any other header.
func scopeOf(header string) string {
	n := len(quotaHeaderPrefix)
	if len(header) <= n || !strings.EqualFold(header[:n], quotaHeaderPrefix) {
		return ""
	}
	switch name := strings.ToLower(header[n:]); {
	case strings.Contains(name, "resource"):
		return "provider"
	case strings.HasPrefix(name, "subscription-global-"):
		return "global"
	case strings.HasPrefix(name, "subscription-"):
		return "subscription"
	case strings.HasPrefix(name, "tenant-"):
		return "tenant"
	}
	return ""
}

func (q *quotas) lower(key quota, left uint64, now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.expire(now)
	keepLowest(q.current, key, left)
}

func keepLowest(readings map[quota]uint64, key quota, left uint64) {
	if lowest, ok := readings[key]; !ok || left < lowest {
		readings[key] = left
	}
}

func (q *quotas) expire(now time.Time) {
	switch age := now.Sub(q.since); {
	case age >= 2*quotaWindow:
		q.since, q.previous, q.current = now, nil, map[quota]uint64{}
	case age >= quotaWindow:
		q.since, q.previous, q.current = q.since.Add(quotaWindow), q.current, map[quota]uint64{}
	}
}

func (*quotas) Describe(out chan<- *prometheus.Desc) { out <- quotaDesc }

func (q *quotas) Collect(out chan<- prometheus.Metric) {
	q.mu.Lock()
	q.expire(time.Now())
	lowest := maps.Clone(q.current)
	for key, left := range q.previous {
		keepLowest(lowest, key, left)
	}
	q.mu.Unlock()

	for key, left := range lowest {
		out <- prometheus.MustNewConstMetric(quotaDesc, prometheus.GaugeValue, float64(left), key.scope, key.kind)
	}
}
