package arm

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/putless/putless/pkg/arm/armwire"
)

const (
	// defaultHold is how long a 429 that names no wait holds requests back.
	defaultHold = 5 * time.Second
	sweepEvery  = 10 * time.Minute
)

// PacerOptions configure a Pacer. The zero value uses four fifths of ARM's documented quotas.
type PacerOptions struct {
	// ReadRate and WriteRate are requests per second, for each subscription and principal. Deletes get a WriteRate of their own.
	ReadRate, WriteRate float64
	// Now defaults to time.Now.
	Now func() time.Time
}

// Pacer keeps clients within the quotas of ARM and of its providers. It follows what ARM says is left, and Retry-After.
// It never blocks: see [Client.Admit]. Share one between all clients. It is safe for concurrent use.
type Pacer struct {
	opts PacerOptions

	mu      sync.Mutex
	buckets map[bucketKey]*bucket
	holds   map[holdKey]time.Time
	swept   time.Time
}

type bucketKey struct {
	limit *limit
	// scope is a subscription or a top-level resource. principal is set at the front door.
	scope, principal string
	// resourceType and traffic are set for the bucket of one type.
	resourceType string
	traffic      Traffic
}

// holdKey names what a 429 has paused: a type, a provider or, if both are empty, all of a principal's requests in a subscription.
type holdKey struct {
	scope, types, principal string
	traffic                 Traffic
}

// NewPacer returns a Pacer whose buckets are full.
func NewPacer(opts PacerOptions) *Pacer {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	return &Pacer{opts: opts, buckets: map[bucketKey]*bucket{}, holds: map[holdKey]time.Time{}}
}

// Urgency orders the requests that wait for a quota.
type Urgency int

// The urgencies.
const (
	// Routine requests go after all others, and leave some quota for them.
	Routine Urgency = iota
	// Repair requests undo drift. They may come in thousands, so they do not hold up a user.
	Repair
	// Urgent requests are those that somebody waits for.
	Urgent
	// Immediate requests are counted and never held back. They are for finishing what was admitted.
	Immediate
)

// Admit takes the quota for one request and returns zero, or returns how long to wait before asking again.
// The resource keeps its place in the queue meanwhile. An unpaced client with no Bulkhead admits everything.
func (c *Client) Admit(id ID, traffic Traffic, urgency Urgency) time.Duration {
	if c.bulkhead != nil && urgency < Immediate {
		if wait := c.bulkhead.wait(c.laneOf(id, traffic), urgency); wait > 0 {
			return wait
		}
	}
	if c.pacer == nil {
		return 0
	}
	c.pacer.mu.Lock()
	defer c.pacer.mu.Unlock()
	r := c.pacer.route(c.principal, id, traffic)
	if urgency < Immediate {
		if wait := r.wait(max(urgency, Routine)); wait > 0 {
			return wait
		}
	}
	for _, b := range r.buckets {
		b.take(r.caller, r.now)
	}
	return 0
}

// Queued returns the urgency with which a resource waits in a queue, and how long until its turn. It takes no quota.
// Asking first spares a GET that could only lead to a write that must wait. For routine requests, as for none, the wait is zero.
func (c *Client) Queued(id ID, traffic Traffic) (Urgency, time.Duration) {
	if c.pacer == nil {
		return Routine, 0
	}
	c.pacer.mu.Lock()
	defer c.pacer.mu.Unlock()
	r := c.pacer.route(c.principal, id, traffic)
	for _, b := range r.buckets {
		if index, ok := b.queueOf(r.caller); ok && urgencies[index] > Routine {
			return urgencies[index], r.wait(urgencies[index])
		}
	}
	return Routine, 0
}

// Withdraw gives up a resource's place in a queue.
func (c *Client) Withdraw(id ID, traffic Traffic) {
	if c.pacer == nil {
		return
	}
	c.pacer.mu.Lock()
	defer c.pacer.mu.Unlock()
	r := c.pacer.route(c.principal, id, traffic)
	for _, b := range r.buckets {
		b.leave(r.caller)
	}
}

// route is the buckets and holds that apply to one request.
type route struct {
	*Pacer
	now    time.Time
	caller string
	// buckets are the type's, the provider's, and then the front door's.
	buckets []*bucket
	// ofType is empty if the provider documents no quota, and otherwise holds the first of the buckets.
	ofType []*bucket
	// ofProvider are those that a provider's 429 empties. A page's spares the ones that GETs draw on, since lists have smaller quotas.
	ofProvider                       []*bucket
	resourceType, provider, entrance holdKey
}

func (p *Pacer) route(principal string, id ID, traffic Traffic) route {
	subscription, resourceType := strings.ToLower(id.Subscription()), strings.ToLower(id.Type())+"/"
	provider, _, _ := strings.Cut(resourceType, "/")
	entrance := entranceFor(traffic)
	r := route{
		Pacer: p, now: p.opts.Now(), caller: id.Key(),
		resourceType: holdKey{scope: subscription, types: resourceType, traffic: traffic},
		provider:     holdKey{scope: subscription, types: provider, traffic: traffic},
		entrance:     holdKey{scope: subscription, principal: principal, traffic: entrance.traffic},
	}
	p.sweep(r.now)
	scopeOf := func(l *limit) string {
		if l.perResource {
			return topLevel(r.caller)
		}
		return subscription
	}
	if limits := limitsOf(resourceType, traffic); len(limits) > 0 {
		// ARM reports what is left for each type, but not how fast it refills. The closest documented quota stands in.
		closest := slices.MaxFunc(limits, func(a, b *limit) int {
			return cmp.Or(cmp.Compare(a.traffic&lists, b.traffic&lists), cmp.Compare(len(a.types), len(b.types)))
		})
		r.resourceType.scope = scopeOf(closest)
		r.add(bucketKey{limit: closest, scope: scopeOf(closest), resourceType: resourceType, traffic: traffic}, 0)
		r.ofType = r.buckets[:1:1]
		r.ofProvider = r.ofType
		for _, l := range limits {
			if b := r.add(bucketKey{limit: l, scope: scopeOf(l)}, 0); traffic != pages || l.traffic == lists {
				r.ofProvider = append(r.ofProvider, b)
			}
		}
	}
	rate := p.opts.WriteRate
	if entrance.traffic == Reads {
		rate = p.opts.ReadRate
	}
	r.add(bucketKey{limit: entrance, scope: subscription, principal: principal}, rate)
	return r
}

// add puts a bucket on the route. A rate that is given replaces our share of the documented one.
func (r *route) add(key bucketKey, rate float64) *bucket {
	b := r.Pacer.buckets[key]
	if b == nil {
		standard := key.limit.rate * ourShare
		rate = cmp.Or(rate, standard)
		b = newBucket(key.limit.size*rate/standard, rate, r.now)
		r.Pacer.buckets[key] = b
	}
	r.buckets = append(r.buckets, b)
	return b
}

// held returns what is left of a hold. One on reads holds pages too, but one on pages holds no GET.
func (r *route) held(key holdKey) time.Duration {
	left := r.holds[key].Sub(r.now)
	if key.traffic == pages {
		key.traffic = Reads
		return max(left, r.held(key))
	}
	return left
}

// wait queues at one bucket at a time, so that requests waiting for a slow provider do not fill ARM's subscription-wide queue.
func (r *route) wait(urgency Urgency) time.Duration {
	if held := max(r.held(r.resourceType), r.held(r.provider), r.held(r.entrance)); held > 0 {
		return held
	}
	for _, b := range r.buckets {
		if wait := b.wait(r.caller, urgency, r.now); wait > 0 {
			return wait
		}
	}
	return 0
}

var headerNames = map[Traffic]string{Reads: "Reads", pages: "Reads", Writes: "Writes", Deletes: "Deletes"}

// observe learns from a response what is left.
func (p *Pacer) observe(principal string, id ID, traffic Traffic, resp armwire.Response) {
	remaining := func(name string) (float64, bool) {
		count, err := strconv.ParseUint(resp.Header.Get("X-Ms-Ratelimit-Remaining-"+name), 10, 32)
		return float64(count), err == nil
	}
	scope := "Subscription-"
	if id.Subscription() == "" {
		scope = "Tenant-"
	}
	atEntrance, entranceTold := remaining(scope + headerNames[traffic])
	if global, told := remaining(scope + "Global-" + headerNames[traffic]); told && entranceTold {
		atEntrance = min(atEntrance, global)
	}
	// This count is one type's: Traffic Manager shows 1999 where DNS shows 499, and both are Microsoft.Network.
	atType, typeTold := remaining(scope + "Resource-Requests")
	if traffic == pages {
		atType, typeTold = remaining(scope + "Resource-Entities-Read")
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.route(principal, id, traffic)
	entrance := r.buckets[len(r.buckets)-1:]
	if entranceTold {
		entrance[0].follow(atEntrance, r.now)
	}
	if typeTold && len(r.ofType) > 0 {
		r.ofType[0].follow(atType, r.now)
	}
	if resp.Status == http.StatusUnauthorized || resp.Status == http.StatusForbidden && resp.Failure().Code == "AuthorizationFailed" {
		// The request never reached the provider. Were it counted, a principal with no role could use up the quota of those that have one.
		for _, b := range r.buckets[:len(r.buckets)-1] {
			b.giveBack(r.now)
		}
	}
	if resp.Status != http.StatusTooManyRequests {
		return
	}
	failure := resp.Failure()
	if failure.Class != armwire.Throttled {
		return // It is a lock on one resource.
	}
	hold, drained := r.provider, r.ofProvider
	switch {
	case entranceTold && atEntrance == 0:
		hold, drained = r.entrance, entrance
	case typeTold && atType == 0:
		hold, drained = r.resourceType, r.ofType
	case strings.HasSuffix(failure.Code, "RequestsThrottled") && !strings.HasPrefix(failure.Code, "Resource"):
		// ResourceCollectionRequestsThrottled and its like are about one type.
		hold, drained = r.entrance, entrance
	}
	until := r.now.Add(cmp.Or(failure.RetryAfter, defaultHold))
	if until.After(p.holds[hold]) {
		p.holds[hold] = until
	}
	for _, b := range drained {
		b.drain(until)
	}
}

// sweep frees the state that no longer affects any request.
func (p *Pacer) sweep(now time.Time) {
	if now.Sub(p.swept) < sweepEvery {
		return
	}
	p.swept = now
	maps.DeleteFunc(p.buckets, func(_ bucketKey, b *bucket) bool { return b.idle(now) })
	maps.DeleteFunc(p.holds, func(_ holdKey, until time.Time) bool { return until.Before(now) })
}
