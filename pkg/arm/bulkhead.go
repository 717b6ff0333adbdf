package arm

import (
	"maps"
	"strings"
	"sync"
	"time"
)

const (
	// slowPerLane is how many requests a lane may have in flight beyond one for each worker.
	slowPerLane = 64
	// slowInAll is the same for all lanes together. Past it, each lane is down to one request for each worker.
	slowInAll = 128

	// A caller that finds its lane full retries after fullLaneWait. Such retries are fullLaneSpacing apart.
	fullLaneWait    = 5 * time.Second
	fullLaneSpacing = 50 * time.Millisecond
)

// Bulkhead bounds the requests in flight to each provider in each subscription, so that one that hangs cannot
// take all of a caller's goroutines. It never blocks: see [Client.Admit]. Share one between all clients.
// It is safe for concurrent use.
type Bulkhead struct {
	workers int

	mu       sync.Mutex
	inFlight map[lane]int
	total    int
	// lastTurn is when the last caller that was turned away is to come back.
	lastTurn map[line]time.Time
}

// lane groups the requests that are likely to hang together. It includes the principal, since fetching a token can hang too.
type lane struct {
	principal, subscription, provider string
	traffic                           Traffic
}

// line is a retry queue within a lane. Edits have their own, so that they do not wait behind routine requests.
type line struct {
	lane
	urgency Urgency
}

// NewBulkhead returns a Bulkhead for a caller that has so many requests in flight at most while ARM answers promptly.
func NewBulkhead(workers int) *Bulkhead {
	return &Bulkhead{workers: max(workers, 1), inFlight: map[lane]int{}, lastTurn: map[line]time.Time{}}
}

func (c *Client) laneOf(id ID, traffic Traffic) lane {
	return lane{c.principal, strings.ToLower(id.Subscription()), strings.ToLower(id.Provider()), traffic}
}

// wait returns zero if the lane has room, and otherwise when to ask again.
func (b *Bulkhead) wait(l lane, urgency Urgency) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	room := b.workers
	if b.total < b.workers+slowInAll {
		room += slowPerLane
	}
	if b.inFlight[l] < room {
		return 0
	}
	now := time.Now()
	maps.DeleteFunc(b.lastTurn, func(_ line, turn time.Time) bool { return turn.Before(now) })
	key, wait := line{l, urgency}, fullLaneWait
	if last, ok := b.lastTurn[key]; ok {
		wait = max(wait, last.Sub(now)+fullLaneSpacing)
	}
	b.lastTurn[key] = now.Add(wait)
	return wait
}

// count adds to the requests in flight.
func (b *Bulkhead) count(l lane, change int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += change
	if b.inFlight[l] += change; b.inFlight[l] == 0 {
		delete(b.inFlight, l)
	}
}
