package arm

import (
	"maps"
	"time"
)

const (
	// ourShare of a quota is what we use at most. The rest is left to other clients.
	ourShare = 0.8
	// urgentShare is the part of our tokens that only urgent requests may use.
	urgentShare = 0.25
	// minWait is the shortest wait that a queued caller is given.
	minWait = 20 * time.Millisecond
)

// The queues of a bucket, in the order in which they are served.
const (
	urgentQueue = iota
	repairQueue
	// lateQueue is for routine requests that missed their turn.
	lateQueue
	routineQueue
)

var (
	urgencies = [...]Urgency{urgentQueue: Urgent, repairQueue: Repair, lateQueue: Routine, routineQueue: Routine}
	queueFor  = [...]int{Urgent: urgentQueue, Repair: repairQueue, Routine: routineQueue}
)

// bucket is a token bucket with queues. Callers never block: each gets a queue number and a time to ask again.
type bucket struct {
	// nominal is the documented size of Azure's bucket, and size the most that Azure has shown, if that is less.
	nominal, size float64
	peak          float64
	rate          float64

	tokens  float64
	updated time.Time
	queues  [len(urgencies)]queue
}

// queue hands out numbers. It admits a caller once there are tokens for all who are ahead as well, so one
// that never comes back holds nobody up for long.
type queue struct {
	issued, served float64
	numbers        map[string]float64
}

func newBucket(size, rate float64, now time.Time) *bucket {
	return &bucket{nominal: size, size: size, rate: rate, tokens: size * ourShare, updated: now}
}

func (b *bucket) capacity() float64 { return max(b.size*ourShare, 2) }

func (b *bucket) refill(now time.Time) {
	if now.After(b.updated) {
		b.tokens += now.Sub(b.updated).Seconds() * b.rate
		b.updated = now
	}
	// Tokens that overflow the bucket advance the queues, so that callers who have not asked again do not block the rest.
	if spare := b.tokens - b.capacity(); spare > 0 {
		b.tokens = b.capacity()
		for i := range b.queues {
			spare = b.queues[i].advance(spare)
		}
	}
}

// advance moves the queue forward by up to so many turns, and returns the unused ones.
func (q *queue) advance(turns float64) float64 {
	used := min(turns, q.length())
	q.served += used
	if len(q.numbers) > 2*int(q.length())+maxLatecomers {
		maps.DeleteFunc(q.numbers, func(_ string, number float64) bool { return number <= q.served })
	}
	return turns - used
}

// maxLatecomers bounds the numbers that are kept for callers who may never come back.
const maxLatecomers = 4096

func (q *queue) length() float64 { return q.issued - q.served }

func (q *queue) join(caller string) {
	if q.numbers == nil {
		q.numbers = map[string]float64{}
	}
	q.issued++
	q.numbers[caller] = q.issued
}

// queueOf returns the highest-priority queue that the caller is in.
func (b *bucket) queueOf(caller string) (index int, ok bool) {
	for i := range b.queues {
		if _, ok := b.queues[i].numbers[caller]; ok {
			return i, true
		}
	}
	return 0, false
}

// wait queues the caller, unless it is already queued at this urgency or higher, and estimates the time until its turn. Zero means now.
func (b *bucket) wait(caller string, urgency Urgency, now time.Time) time.Duration {
	b.refill(now)
	index, holds := b.queueOf(caller)
	if !holds || urgencies[index] < urgency {
		index = queueFor[urgency]
		b.queues[index].join(caller)
	}
	if q := &b.queues[index]; b.missing(index, caller) > 0 && q.numbers[caller] <= q.served {
		// A caller that missed its turn is queued again. Otherwise all such callers would be next at once, and keep retrying.
		delete(q.numbers, caller)
		index = min(index, lateQueue)
		b.queues[index].join(caller)
	}
	if missing := b.missing(index, caller); missing > 0 {
		return max(time.Duration(missing/b.rate*float64(time.Second)), minWait)
	}
	return 0
}

// missing is how many more tokens the bucket needs before the caller can have one.
func (b *bucket) missing(index int, caller string) float64 {
	const rounding = 1e-6
	needed := max(b.queues[index].numbers[caller]-b.queues[index].served, 1)
	for better := range index {
		needed += b.queues[better].length()
	}
	if index != urgentQueue {
		needed += b.capacity() * urgentShare
	}
	if needed-b.tokens < rounding {
		return 0
	}
	return needed - b.tokens
}

func (b *bucket) take(caller string, now time.Time) {
	b.refill(now)
	b.tokens--
	b.leave(caller)
}

func (b *bucket) giveBack(now time.Time) {
	b.tokens++
	b.refill(now)
}

func (b *bucket) leave(caller string) {
	for i := range b.queues {
		q := &b.queues[i]
		if _, holds := q.numbers[caller]; holds {
			delete(q.numbers, caller)
			q.advance(1)
		}
	}
}

// follow lowers our tokens to what Azure says is left, less the share of other clients.
func (b *bucket) follow(remaining float64, now time.Time) {
	b.refill(now)
	// Trial subscriptions have smaller buckets than the documented ones.
	b.peak = max(b.peak, remaining+1)
	b.size = min(b.nominal, b.peak)
	b.tokens = min(b.tokens, remaining-b.size*(1-ourShare))
}

// drain empties the bucket, and refills nothing until the time.
func (b *bucket) drain(until time.Time) {
	b.tokens = min(b.tokens, 0)
	if until.After(b.updated) {
		b.updated = until
	}
}

func (b *bucket) idle(now time.Time) bool {
	b.refill(now)
	for i := range b.queues {
		if b.queues[i].length() > 0 {
			return false
		}
	}
	return b.tokens >= b.capacity()
}
