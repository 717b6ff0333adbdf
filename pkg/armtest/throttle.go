package armtest

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// Traffic is a set of kinds of request.
type Traffic int

// The kinds of request. Polls and queries of Resource Graph are reads, and other POSTs are writes.
const (
	Reads Traffic = 1 << iota
	Lists
	Writes
	Deletes
)

// Limit is a token bucket.
type Limit struct {
	// Scope is a provider or a type, such as "Microsoft.Network", whose bucket
	// all callers in a subscription share. If it is empty, this is ARM's front
	// door, with a bucket for each subscription and principal.
	Scope string
	// Traffic is what draws on the bucket.
	Traffic Traffic
	// Burst is the size of the bucket, and PerSecond the rate at which it refills.
	Burst     int
	PerSecond float64
	// ListsBy, if set, narrows the lists that draw on the bucket.
	ListsBy ListScope
	// PerParent gives the lists of each parent a bucket of their own.
	PerParent bool
	// Policy, if set, names the bucket in x-ms-ratelimit-remaining-resource, as Compute does.
	Policy string
}

// FrontDoorLimits returns ARM's documented limits for one principal in one subscription.
func FrontDoorLimits() []Limit {
	return []Limit{
		{Traffic: Reads | Lists, Burst: 250, PerSecond: 25},
		{Traffic: Writes, Burst: 200, PerSecond: 10},
		{Traffic: Deletes, Burst: 200, PerSecond: 10},
	}
}

// ProviderLimits returns the documented limits of Storage and Network, each as
// a bucket that holds one window's requests. Add them to [FrontDoorLimits].
func ProviderLimits() []Limit {
	const storage, network = "Microsoft.Storage/storageAccounts", "Microsoft.Network"
	per := func(scope string, traffic Traffic, requests int, window time.Duration) Limit {
		return Limit{Scope: scope, Traffic: traffic, Burst: requests, PerSecond: float64(requests) / window.Seconds()}
	}
	return []Limit{
		per(storage, Reads, 800, 5*time.Minute),
		per(storage, Lists, 100, 5*time.Minute),
		per(storage, Writes|Deletes, 10, time.Second),
		per(storage, Writes|Deletes, 1200, time.Hour),
		per(network, Reads|Lists, 10_000, 5*time.Minute),
		per(network, Writes|Deletes, 1000, 5*time.Minute),
	}
}

// ListLimits returns the documented limits on lists that [ProviderLimits] lacks:
// those of Compute, AKS and DNS. Each page draws on them, and on the front door.
func ListLimits() []Limit {
	const wide = BySubscription | ByGroup
	return []Limit{
		{Scope: "Microsoft.Compute/virtualMachines", Traffic: Lists, ListsBy: wide, Burst: 900, PerSecond: 5, Policy: "Microsoft.Compute/HighCostGet"},
		{Scope: "Microsoft.Compute/virtualMachineScaleSets", Traffic: Lists, ListsBy: wide, Burst: 1080, PerSecond: 6, Policy: "Microsoft.Compute/HighCostGetVMScaleSet"},
		{Scope: "Microsoft.ContainerService/managedClusters", Traffic: Lists, ListsBy: BySubscription, Burst: 500, PerSecond: 1},
		{Scope: "Microsoft.Network/dnsZones", Traffic: Lists, ListsBy: ByParent, PerParent: true, Burst: 60, PerSecond: 1},
		{Scope: "Microsoft.Network/privateDnsZones", Traffic: Lists, ListsBy: ByParent, PerParent: true, Burst: 100, PerSecond: 100.0 / 60},
	}
}

type bucketKey struct {
	limit                           int
	subscription, principal, parent string
}

func (req *request) traffic() Traffic {
	switch {
	case req.isQuery():
		return Reads
	case req.Method == http.MethodDelete:
		return Deletes
	case req.Method != http.MethodGet && req.Method != http.MethodHead:
		return Writes
	case req.leaf != "":
		return Lists
	}
	return Reads
}

func (l Limit) covers(req *request) bool {
	traffic, typeKey := req.traffic(), req.typeKey
	if traffic == Lists {
		typeKey = req.listedType()
	}
	if l.Traffic&traffic == 0 || traffic == Lists && l.ListsBy != 0 && l.ListsBy&req.listScope() == 0 {
		return false
	}
	n := len(l.Scope)
	return n == 0 || len(typeKey) >= n && strings.EqualFold(typeKey[:n], l.Scope) && (len(typeKey) == n || typeKey[n] == '/')
}

// spendQuota takes a token from each bucket in turn, stopping at the first that
// is empty. It returns the headers that say what is left.
func (s *Server) spendQuota(req *request) (http.Header, *refusal) {
	var quota http.Header
	for i, limit := range s.options.Limits {
		if !limit.covers(req) {
			continue
		}
		bucket := s.bucket(i, req)
		allowed := bucket.AllowN(s.now, 1)
		left := bucket.TokensAt(s.now)
		if quota == nil {
			quota = http.Header{}
		}
		name := limit.header(req)
		if limit.Policy != "" {
			quota.Add("x-ms-ratelimit-remaining-resource", limit.Policy+";"+strconv.Itoa(int(left)))
		} else if reported, err := strconv.Atoi(quota.Get(name)); err != nil || int(left) < reported {
			quota.Set(name, strconv.Itoa(int(left)))
		}
		if !allowed {
			return quota, limit.refusal(req, left)
		}
	}
	return quota, nil
}

func (s *Server) bucket(index int, req *request) *rate.Limiter {
	limit := s.options.Limits[index]
	key := bucketKey{limit: index, subscription: strings.ToLower(req.subscription)}
	if limit.Scope == "" {
		key.principal = req.principal
	}
	if limit.PerParent {
		key.parent = req.key
	}
	if s.buckets[key] == nil {
		s.buckets[key] = rate.NewLimiter(rate.Limit(limit.PerSecond), limit.Burst)
	}
	return s.buckets[key]
}

func (l Limit) header(req *request) string {
	name := "x-ms-ratelimit-remaining-subscription-"
	if req.subscription == "" {
		name = "x-ms-ratelimit-remaining-tenant-"
	}
	switch traffic := req.traffic(); {
	case l.Scope != "" && traffic == Lists:
		return name + "resource-entities-read"
	case l.Scope != "":
		return name + "resource-requests"
	case traffic == Writes:
		return name + "writes"
	case traffic == Deletes:
		return name + "deletes"
	}
	return name + "reads"
}

func (l Limit) refusal(req *request, tokens float64) *refusal {
	code := "SubscriptionRequestsThrottled"
	switch {
	case l.Scope != "":
		code = "TooManyRequests"
	case req.subscription == "":
		code = "TenantRequestsThrottled"
	}
	problem := refuse(http.StatusTooManyRequests, code, "Too many requests. Try again after the time in Retry-After.")
	problem.retryAfter = time.Hour
	if l.PerSecond > 0 {
		problem.retryAfter = max(time.Duration((1-tokens)/l.PerSecond*float64(time.Second)), time.Second)
	}
	return problem
}
