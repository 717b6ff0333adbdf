package drift

import (
	"cmp"
	"time"

	"github.com/putless/putless/pkg/gate"
)

const (
	// missingWindow is how long a resource that we wrote may read as missing, since ARM replicates with a delay.
	missingWindow = time.Minute
	// staleWindow is how long after our write a read may differ from the request in any way.
	staleWindow = 5 * time.Second
	// unmovedWindow is how long a declared value may read exactly as it did before our write.
	unmovedWindow = 30 * time.Second
	// landingWindow is how long after its time-out a PUT may still be applied.
	landingWindow = 2 * time.Minute
	// stuckAfter is how long a resource may be busy before that is taken as its way of resting, or of failing.
	stuckAfter = 30 * time.Minute
	// clockSkew is how far ahead of our clock a record's times may be, and still be waited for.
	clockSkew = 5 * time.Second
)

var zeroTime time.Time

func (in *Input) sinceWrite() time.Duration { return in.Now.Sub(in.Record.Write.Since) }

func (in *Input) staleWindow() time.Duration { return min(staleWindow, pace(in.Period)) }

// recheckAfter looks less often the longer a wait has lasted.
func recheckAfter(waited, period time.Duration) time.Duration {
	return min(max(waited/4, time.Second), time.Minute, pace(period))
}

// pace is the period for the purpose of spacing PUTs, which is needed even if syncs are not periodic.
func pace(period time.Duration) time.Duration { return cmp.Or(period, DefaultPeriod) }

// untilDue shortens a wait, where zero is none, to the time when dueReason will call for a PUT.
func (in *Input) untilDue(after time.Duration) time.Duration {
	shorten := func(left time.Duration) { after = min(left, cmp.Or(after, left)) }
	if in.MaxAge > 0 && !in.bars(gate.Repair) {
		shorten(in.MaxAge - in.Now.Sub(in.Record.Recorded))
	}
	if in.owesResend() {
		shorten(max(in.untilResend(), time.Millisecond))
	}
	return after
}

// untilRepair is zero if the last repair was in an earlier period. A sync may come a tenth of a period early.
func (in *Input) untilRepair() time.Duration {
	if last := in.Record.LastDrift; last != nil && !last.Unrepaired && !last.Deleted {
		if left := in.Period - in.Now.Sub(last.Time); left > in.Period/10 {
			return left
		}
	}
	return 0
}

// owesResend reports whether a PUT of another request may land after the last PUT of this one.
func (in *Input) owesResend() bool {
	//safeguard:resend-after-a-late-put
	return in.Record.mayBeOvertaken() && in.Record.Unanswered.Request != in.Request.digest
}

func (in *Input) untilResend() time.Duration {
	return landingWindow - in.Now.Sub(in.Record.Unanswered.Time)
}

// mayBeOvertaken reports whether the last PUT was sent while one of unknown outcome could still land.
func (r *Record) mayBeOvertaken() bool {
	return r.Unanswered != nil && r.LastPut != nil && r.LastPut.Time.Sub(r.Unanswered.Time) < landingWindow
}

// unansweredAt returns what to remember once the outcome of the last PUT has turned out to be unknown.
func (r *Record) unansweredAt(when time.Time) *Unanswered {
	if r.LastPut == nil || r.mayBeOvertaken() && r.Unanswered.Request != r.LastPut.Request {
		return &Unanswered{Time: when}
	}
	return &Unanswered{Time: when, Request: r.LastPut.Request}
}

// UnsureSince returns when a PUT of unknown outcome was last heard of, or the zero time if there is none.
func (r *Record) UnsureSince() time.Time {
	switch {
	case r.At(StageSent):
		return r.Write.Since
	case r.Unanswered != nil:
		return r.Unanswered.Time
	}
	return r.retry().UnsureSince
}

// notAfter moves the times that lie in the future to the present, and reports whether there were any.
// A replica whose clock ran fast would otherwise hold up every wait that is counted from them.
func (r Record) notAfter(now time.Time, period time.Duration) (Record, bool) {
	moved := false
	move := func(t *time.Time, to time.Time) bool {
		future := t.Sub(now) > clockSkew
		if future {
			*t, moved = to, true
		}
		return future
	}
	move(&r.Recorded, now)
	move(&r.BusySince, now)
	if r.Retry = clone(r.Retry); r.Retry != nil {
		move(&r.Retry.UnsureSince, now)
	}
	if r.LastPut = clone(r.LastPut); r.LastPut != nil && move(&r.LastPut.Time, now) && r.Retry != nil {
		move(&r.Retry.NotBefore, now)
	}
	if r.LastDrift = clone(r.LastDrift); r.LastDrift != nil {
		move(&r.LastDrift.Time, now.Add(-period))
	}
	if r.LastKept = clone(r.LastKept); r.LastKept != nil && move(&r.LastKept.Time, now) {
		r.LastKept.Until = now
	}
	if r.Write = clone(r.Write); r.Write != nil {
		move(&r.Write.Since, now)
		move(&r.Write.Seen, now)
	}
	if r.Unanswered = clone(r.Unanswered); r.Unanswered != nil {
		move(&r.Unanswered.Time, now)
	}
	if r.Deletion = clone(r.Deletion); r.Deletion != nil {
		move(&r.Deletion.Sent, now)
	}
	return r, moved
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

// untilReplicated is how much longer a 404 may come from one of ARM's replicas that lacks a resource which another has just shown.
func (in *Input) untilReplicated() time.Duration {
	if in.recordReason() != "" {
		return 0
	}
	return in.staleWindow() - in.Now.Sub(in.Record.Recorded)
}
