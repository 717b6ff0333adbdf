package changefeed

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

const (
	// clockSkew is how far Azure's clock may be from ours before our own rows cost a GET.
	clockSkew = 2 * time.Second
	// maxRows is how many of its latest rows a watch keeps.
	maxRows = 16
	// maxWakeDelay bounds the backlog of a storm. Objects that would wait longer are left to their periodic syncs.
	maxWakeDelay = time.Hour
)

// watch is what the feed keeps for one object.
type watch struct {
	source *source
	in     *subscription
	object types.NamespacedName
	id     arm.ID
	began  time.Time

	// owed says that a row has yet to be answered with a GET, and woken that a sync has been asked for.
	owed, woken bool
	notBefore   time.Time
	write       *write
	rows        []*row
	inquiry     *inquiry
}

// write is one of ours, from the sync that sent it to the one that saw it settled. Every sync begins with one,
// since a row can come before the sync is over.
type write struct {
	correlation, holder string
	began, ended        time.Time
	sent                bool
	// actor is the one that its first row names.
	actor string
}

// tell passes a row on. One that comes in the middle of a sync gets a sync of its own, since the GET may be older.
func (w *watch) tell(r *row, now time.Time) {
	w.rows = append(slices.Delete(w.rows, 0, max(len(w.rows)+1-maxRows, 0)), r)
	if w.woken {
		return
	}
	turn := w.in.wakes.ReserveN(now, 1)
	if turn.DelayFrom(now) > maxWakeDelay {
		turn.CancelAt(now) // No GET is owed either, or a storm would turn a whole fleet from lists to single GETs.
		return
	}
	w.owed, w.woken = true, true
	w.source.feed.opts.Wake(w.object, max(turn.DelayFrom(now), w.notBefore.Sub(now)))
}

// Sync is the feed's part in one sync of an object.
type Sync struct {
	// Hinted says that a row asks for a real GET.
	Hinted bool
	// Correlation is the x-ms-correlation-request-id for the sync's requests. It is new unless a write is under way.
	Correlation string

	watch *watch
}

func (w *watch) begin() *Sync {
	if w.write == nil {
		w.write = &write{correlation: string(uuid.NewUUID()), holder: holderOf(w.id), began: time.Now()}
		w.source.writes[w.write.correlation] = w.write
	}
	sync := &Sync{Hinted: w.owed, Correlation: w.write.correlation, watch: w}
	w.owed, w.woken = false, false
	return sync
}

// Outcome is how a sync went.
type Outcome struct {
	// Wrote says that it may have sent a write, and Writing that one is still under way.
	Wrote, Writing bool
	// Settled says that it was complete, and Drifted that it left an outside change unrepaired.
	Settled, Drifted bool
	// Made is the resource's body, if the sync has seen a write through that certainly changed something.
	Made []byte
	// Rest is how long rows are to wait before they wake the object again.
	Rest time.Duration
}

// End notes the outcome. A GET stays owed until a sync is complete, so that no list stands in for it meanwhile.
func (s *Sync) End(outcome Outcome) {
	w, source, now := s.watch, s.watch.source, time.Now()
	mustShow := outcome.Made != nil && isTracked(w.id, outcome.Made)
	source.feed.mu.Lock()
	defer source.feed.mu.Unlock()
	if w.owed = w.owed || s.Hinted && !outcome.Settled; outcome.Settled && !outcome.Drifted && !w.owed {
		w.rows = nil
	}
	if w.inquiry != nil && now.Sub(w.inquiry.until) > maxLookBack {
		w.inquiry = nil
	}
	if outcome.Rest > 0 {
		w.notBefore = now.Add(outcome.Rest)
	}
	if w.write == nil { // The watch has been dropped.
		return
	}
	if w.write.sent = w.write.sent || outcome.Wrote; w.write.sent && mustShow {
		source.health.await(w.write.began)
	}
	if !w.write.sent || !outcome.Writing {
		w.endWrite(now)
	}
}

func (w *watch) endWrite(now time.Time) {
	if w.write == nil {
		return
	}
	if !w.write.sent || len(w.source.writes) > maxRemembered {
		delete(w.source.writes, w.write.correlation)
	}
	w.write.ended, w.write = now, nil
}

// isOwn does not go by the correlation ID alone, which anyone can reuse. The row must also be of the resource that we
// wrote, and from before the GET that followed the write, so that this GET has seen whatever the row tells of.
func (s *source) isOwn(r wireRow, holder string, at time.Time) bool {
	ours := s.writes[strings.ToLower(r.attribute("correlationId"))]
	if ours == nil || ours.holder != holder || at.Before(ours.began.Add(-clockSkew)) || !ours.ended.IsZero() && at.After(ours.ended.Add(clockSkew)) {
		return false
	}
	actor := drift.Actor(r.attribute("changedBy"))
	if actor == "" || actor == "System" { // The provider's own steps in our operation may bear no name of ours.
		return true
	}
	ours.actor = cmp.Or(ours.actor, actor)
	return strings.EqualFold(actor, ours.actor)
}
