package arm

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// Traffic is the kind of request that a quota counts.
type Traffic uint8

// The kinds of traffic. A poll is a read, and an action such as listKeys is a write.
const (
	Reads Traffic = 1 << iota
	Writes
	Deletes

	// lists marks the quotas that count only lists. A page of a list draws on those, and is a read as well.
	lists
	pages = Reads | lists
)

func trafficOf(method string) Traffic {
	switch method {
	case http.MethodGet, http.MethodHead:
		return Reads
	case http.MethodDelete:
		return Deletes
	}
	return Writes
}

// limit is one of Azure's documented quotas, as a token bucket.
type limit struct {
	// types is a prefix of resource types, in lower case.
	types   string
	traffic Traffic
	size    float64
	rate    float64 // per second
	// perResource gives each top-level resource, with its children, a bucket of its own. Otherwise a subscription has one.
	perResource bool
}

// window is a quota of so many requests in a span of time. A full bucket and one span's refill stay within it.
func window(types string, traffic Traffic, requests float64, span time.Duration) limit {
	return limit{types: types, traffic: traffic, size: requests / 4, rate: requests * 7 / 8 / span.Seconds()}
}

func refilled(types string, traffic Traffic, size, perMinute float64) limit {
	return limit{types: types, traffic: traffic, size: size, rate: perMinute / 60}
}

func (l limit) each() limit {
	l.perResource = true
	return l
}

// frontDoor is ARM's own quota, for each subscription and principal.
var frontDoor = []limit{
	{traffic: Reads, size: 250, rate: 25},
	{traffic: Writes, size: 200, rate: 10},
	{traffic: Deletes, size: 200, rate: 10},
}

func entranceFor(traffic Traffic) *limit {
	return &frontDoor[slices.IndexFunc(frontDoor, func(l limit) bool { return l.traffic&traffic != 0 })]
}

// providerLimits apply in addition to ARM's own, to all principals together. Most are per region, and we count all regions as one.
var providerLimits = []limit{
	window("microsoft.storage/", Reads, 800, 5*time.Minute),
	window("microsoft.storage/", lists, 100, 5*time.Minute),
	window("microsoft.storage/", Writes|Deletes, 1200, time.Hour),
	{types: "microsoft.storage/", traffic: Writes | Deletes, size: 10, rate: 10},

	window("microsoft.network/", Reads, 10000, 5*time.Minute),
	window("microsoft.network/", Writes|Deletes, 1000, 5*time.Minute),
	window("microsoft.network/dnszones/", Reads, 1000, time.Minute).each(),
	window("microsoft.network/dnszones/", lists, 60, time.Minute).each(),
	window("microsoft.network/dnszones/", Writes|Deletes, 200, time.Minute).each(),
	window("microsoft.network/privatednszones/", Reads, 200, time.Minute).each(),
	window("microsoft.network/privatednszones/", lists, 100, time.Minute).each(),
	window("microsoft.network/privatednszones/", Writes|Deletes, 60, time.Minute).each(),

	refilled("microsoft.compute/virtualmachines/", Reads, 24000, 8000),
	refilled("microsoft.compute/virtualmachines/", lists, 900, 300),
	refilled("microsoft.compute/virtualmachines/", Writes, 1500, 500),
	refilled("microsoft.compute/virtualmachines/", Reads, 36, 12).each(),
	refilled("microsoft.compute/virtualmachines/", Writes, 12, 4).each(),
	refilled("microsoft.compute/virtualmachinescalesets/", Reads, 2400, 800),
	refilled("microsoft.compute/virtualmachinescalesets/", lists, 1080, 360),
	refilled("microsoft.compute/virtualmachinescalesets/", Writes, 375, 125),

	refilled("microsoft.containerservice/managedclusters/", lists, 500, 60),
	refilled("microsoft.containerservice/managedclusters/", Writes, 20, 1).each(),
}

// limitsOf returns the provider limits that count this traffic of a type, given in lower case and with a final slash.
func limitsOf(resourceType string, traffic Traffic) (limits []*limit) {
	// A list of top-level resources is no request to any one of them.
	ofNone := traffic == pages && strings.Count(resourceType, "/") == 2
	for i := range providerLimits {
		if l := &providerLimits[i]; l.traffic&traffic != 0 && strings.HasPrefix(resourceType, l.types) && (!l.perResource || !ofNone) {
			limits = append(limits, l)
		}
	}
	return limits
}

// topLevel cuts a lower-case ID after the name of its top-level resource.
func topLevel(key string) string {
	start := max(strings.LastIndex(key, "/providers/"), 0)
	segments := strings.SplitN(key[start:], "/", 6)
	return key[:start] + strings.Join(segments[:min(len(segments), 5)], "/")
}
