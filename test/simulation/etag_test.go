package simulation

import "time"

// restlessStreak is at how many syncs in a row an etag must move to be taken for one that moves by itself.
const restlessStreak = 10

// etagWatch follows the etags that GETs show.
type etagWatch struct {
	last  string
	since time.Time
	// puts counts those that Azure has applied since the etag was last seen to stand still for half a period.
	puts int
	// seemsToMove says that it has differed between two GETs in a row, or at too many syncs in a row.
	seemsToMove bool
}

// note takes a reply that shows the resource. again says that its GET has followed another, with no PUT between.
func (e *etagWatch) note(r reply, again bool) {
	if etag := r.head.Header.Get("ETag"); etag != e.last {
		e.last, e.since = etag, time.Now()
		e.seemsToMove = e.seemsToMove || again || e.puts+1 >= restlessStreak
	} else if time.Since(e.since) >= period/2 {
		e.puts = 0
	}
}

// etagShowsResets reports whether the etag is a sign that someone has set the password.
func (w *world) etagShowsResets() bool { return w.etags.last != "" && !w.etags.seemsToMove }
