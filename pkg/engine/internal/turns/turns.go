// Package turns lets the children of one parent write one after another, once Azure has said that it takes one write at a time.
//
// Nothing runs in the background, and nothing is stored. A child that waits asks again, the more often the nearer it is to the front.
package turns

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/putless/putless/pkg/arm"
)

const (
	// The first in line asks again after firstWait, and each further one waitPerPlace later.
	firstWait    = 200 * time.Millisecond
	waitPerPlace = 500 * time.Millisecond
	longestWait  = 30 * time.Second
	// grace is how late a child may come back before it counts as gone.
	grace = 10 * time.Second
	// sending is longer than a request may take.
	sending = 2 * time.Minute
	// longestTurn lets the next child try, since the refusal may not have been about its siblings at all.
	longestTurn = time.Minute
	// memory outlasts the backoff of the children that were refused.
	memory = time.Minute
)

// Parent is a resource, as one credential knows it. So nobody can hold up the children of a parent that they may not write.
type Parent struct {
	Client *arm.Client
	Key    string
}

// Lines has the writes under each parent. The zero value is empty. It is safe for concurrent use.
type Lines struct {
	mu       sync.Mutex
	byParent map[Parent]*line
	swept    time.Time
}

type line struct {
	// writers are the children whose write is under way, and when each counts as gone.
	writers map[string]time.Time
	waiting []waiter
	// serialUntil is for how long writes take turns. turnBegan is when the last turn began.
	serialUntil, turnBegan time.Time
	// inTurn is the last child that was let through while writes took turns.
	inTurn string
	// While someone else's operation runs, the line is closed for longer after each of the refusals.
	closedUntil time.Time
	refusals    int
	// refused are the children that got those refusals. They wait behind the others, since the fault may be their own.
	refused map[string]bool
}

type waiter struct {
	child string
	until time.Time
}

// lineOf returns the line without those who are gone.
func (l *Lines) lineOf(parent Parent, now time.Time) *line {
	if l.byParent == nil {
		l.byParent = map[Parent]*line{}
	}
	if now.Sub(l.swept).Abs() > memory {
		l.swept = now
		maps.DeleteFunc(l.byParent, func(_ Parent, other *line) bool { return other.prune(now).isIdle(now) })
	}
	if l.byParent[parent] == nil {
		l.byParent[parent] = &line{writers: map[string]time.Time{}, refused: map[string]bool{}}
	}
	return l.byParent[parent].prune(now)
}

func (n *line) prune(now time.Time) *line {
	maps.DeleteFunc(n.writers, func(_ string, until time.Time) bool { return now.After(until) })
	n.waiting = slices.DeleteFunc(n.waiting, func(w waiter) bool { return now.After(w.until) })
	return n
}

func (n *line) isIdle(now time.Time) bool {
	return len(n.writers)+len(n.waiting) == 0 && now.After(n.serialUntil)
}

func (n *line) placeOf(child string) int {
	return slices.IndexFunc(n.waiting, func(w waiter) bool { return w.child == child })
}

// placeFor returns the child's place, or the one that it would get.
func (n *line) placeFor(child string) (place int, inLine bool) {
	if place = n.placeOf(child); place >= 0 {
		return place, true
	}
	if place = slices.IndexFunc(n.waiting, func(w waiter) bool { return n.refused[w.child] && !n.refused[child] }); place >= 0 {
		return place, false
	}
	return len(n.waiting), false
}

func (n *line) leave(child string) {
	delete(n.writers, child)
	n.waiting = slices.DeleteFunc(n.waiting, func(w waiter) bool { return w.child == child })
}

// wait returns 0 if the child may write, and otherwise puts it in line.
func (n *line) wait(child string, now time.Time) time.Duration {
	_, writes := n.writers[child]
	others := len(n.writers)
	if writes {
		others--
	}
	taken := others > 0 && now.Sub(n.turnBegan) < longestTurn && (now.Before(n.serialUntil) || len(n.waiting) > 0)
	place, inLine := n.placeFor(child)
	// After a refusal, only the first in line may try. Otherwise a child that is always refused could keep closing the line.
	if !taken && !now.Before(n.closedUntil) && (place == 0 || len(n.refused) == 0) {
		return 0
	}
	if delete(n.writers, child); !inLine {
		n.waiting = slices.Insert(n.waiting, place, waiter{child: child})
	}
	wait := max(min(firstWait+waitPerPlace*time.Duration(place), longestWait), n.closedUntil.Sub(now))
	n.waiting[place].until, n.serialUntil = now.Add(wait+grace), now.Add(memory)
	return wait
}

// Take returns 0 if the child may send a write now, and otherwise when to ask again. It may be called again before that write leaves.
func (l *Lines) Take(parent Parent, child string, now time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := l.lineOf(parent, now)
	if _, writes := n.writers[child]; writes && n.inTurn == child {
		return 0
	}
	wait := n.wait(child, now)
	if wait == 0 {
		n.leave(child)
		if n.writers[child], n.turnBegan = now.Add(sending), now; now.Before(n.serialUntil) {
			n.inTurn = child
		}
	}
	return wait
}

// Waits returns when a child that is in line should ask again, or 0 if it is not, or if it could write now.
func (l *Lines) Waits(parent Parent, child string, now time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := l.byParent[parent]; n != nil && n.prune(now).placeOf(child) >= 0 {
		return n.wait(child, now)
	}
	return 0
}

// Refused notes that Azure has turned a child's write away because another operation is in progress.
func (l *Lines) Refused(parent Parent, child string, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := l.lineOf(parent, now)
	n.leave(child)
	if n.serialUntil = now.Add(memory); len(n.writers) == 0 {
		n.closedUntil = now.Add(min(time.Second<<min(n.refusals, 8), longestWait))
		n.refused[child] = true
		n.refusals++
	}
}

// Running notes that a child's write is under way, and that it will look at that again after a wait.
func (l *Lines) Running(parent Parent, child string, now time.Time, wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	n := l.lineOf(parent, now)
	if _, known := n.writers[child]; !known {
		n.turnBegan = now // The write is from before a restart.
	}
	n.leave(child)
	n.writers[child], n.refusals = now.Add(wait+grace), 0
	clear(n.refused)
}

// Leave notes that a child neither writes nor waits.
func (l *Lines) Leave(parent Parent, child string, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n := l.byParent[parent]; n != nil {
		if n.leave(child); n.prune(now).isIdle(now) {
			delete(l.byParent, parent)
		}
	}
}
