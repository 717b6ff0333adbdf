package arm

import (
	"maps"
	"time"
)

const (
	// ourShare of a quota is what we use at most. The rest is left to other clients.
	ourShare = 0.8
	// urgentShare of our tokens is out of the reach of routine syncs.
	urgentShare = 0.25
	// minWait keeps a queue from being polled faster than is of any use.
	minWait = 20 * time.Millisecond
)

// bucket is a token bucket with two queues. Nobody waits in them: a caller holds a number, and comes back.
type bucket struct {
	// nominal is the documented size of Azure's bucket, and size the most that Azure has shown, if that is less.
	nominal, size float64
	peak          float64
	rate          float64

	tokens  float64
	updated time.Time

	urgent, routine queue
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
	// Tokens that nobody came for are the turns of those who are late.
	if spare := b.tokens - b.capacity(); spare > 0 {
		b.tokens = b.capacity()
		b.routine.advance(b.urgent.advance(spare))
	}
}

// advance moves the queue on by so many turns, and returns those that it has no use for.
func (q *queue) advance(turns float64) float64 {
	used := min(turns, q.length())
	q.served += used
	if len(q.numbers) > 2*int(q.length())+1024 {
		maps.DeleteFunc(q.numbers, func(_ string, number float64) bool { return number <= q.served })
	}
	return turns - used
}

func (q *queue) length() float64 { return q.issued - q.served }

// wait gives the caller a number if it has none, and estimates how long until its turn. It is zero if that has come.
func (b *bucket) wait(caller string, urgent bool, now time.Time) time.Duration {
	b.refill(now)
	q, kept := &b.urgent, 0.0
	if _, wasUrgent := q.numbers[caller]; !urgent && !wasUrgent {
		q, kept = &b.routine, b.capacity()*urgentShare+b.urgent.length()
	}
	number, holds := q.numbers[caller]
	if !holds {
		if q.numbers == nil {
			q.numbers = map[string]float64{}
		}
		q.issued++
		number, q.numbers[caller] = q.issued, q.issued
	}
	missing := max(number-q.served, 1) + kept - b.tokens
	if missing <= 1e-6 {
		return 0
	}
	return max(time.Duration(missing/b.rate*float64(time.Second)), minWait)
}

// holds reports whether the caller has a number, and in which queue.
func (b *bucket) holds(caller string) (urgent, ok bool) {
	_, urgent = b.urgent.numbers[caller]
	_, routine := b.routine.numbers[caller]
	return urgent, urgent || routine
}

func (b *bucket) take(caller string, now time.Time) {
	b.refill(now)
	b.tokens--
	b.leave(caller)
}

func (b *bucket) leave(caller string) {
	for _, q := range []*queue{&b.urgent, &b.routine} {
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
	return b.tokens >= b.capacity() && b.urgent.length()+b.routine.length() == 0
}
