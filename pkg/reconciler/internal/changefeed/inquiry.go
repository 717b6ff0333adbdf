package changefeed

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// inquiry finds who made one drift. The rows at hand need not be all that there are, so they name an author only if
// they show every one of the drift's values being written or removed. Only the object's own syncs touch it.
type inquiry struct {
	id arm.ID
	// found names the drift. since and until bound the time in which it was made.
	found, since, until time.Time
	deleted             bool
	// parts are empty if the drift's values are unknown, or too many.
	parts []part
	// rows are those from that time.
	rows []*row
	// element is the child's place in its parent's body, as a row spells it, or "" if that has not been read since the last row.
	element string
	// dated says that a Finding has told when the drift began.
	dated bool
}

// part is one move of a drift, as the resource's own row and its parent's would show it, and how often it took place.
type part struct {
	own, inParent move
	times         int
}

func newInquiry(id arm.ID, found time.Time, evidence *drift.Evidence) *inquiry {
	q := &inquiry{id: id, found: found, since: evidence.Since, until: time.Now(), deleted: evidence.Deleted}
	if q.deleted {
		q.parts = []part{{inParent: leaf{shapeInParent(id, "name"), strings.ToLower(id.Name())}.move(-1), times: 1}}
		return q
	}
	moved := tally{}
	for _, change := range evidence.Changes {
		moved.addChange(shapeOfPointer(change.Path), change.Old, change.New)
	}
	if len(moved) > maxMoves {
		return q
	}
	for value, count := range moved {
		q.parts = append(q.parts, part{value.move(count), leaf{shapeInParent(id, value.shape), value.text}.move(count), abs(count)})
	}
	return q
}

// Question asks who made a drift.
type Question struct {
	// Found is when the drift was found, which tells it from the next.
	Found time.Time
	// By is its author so far, who stands unless a row speaks against that.
	By string
	// Evidence is set if this sync has seen the drift. Later ones can then go on without it.
	Evidence *drift.Evidence
	// APIVersion is the resource's.
	APIVersion string
}

// Finding is what the rows say of a drift.
type Finding struct {
	// By is "" if the rows name several actors, or are not enough to name one.
	By string
	// Changed is when the drift began, or the zero time.
	Changed time.Time
	// Late says that this sync is the first to know when, and has not seen the drift itself.
	Late bool
}

// Inquire returns what the rows so far say of a drift. For a child that shows inside its parent, it may read the parent.
func (s *Sync) Inquire(ctx context.Context, asked Question) Finding {
	w := s.watch
	q := w.inquiry
	if asked.Evidence != nil {
		q = newInquiry(w.id, asked.Found, asked.Evidence)
	} else if q == nil || !q.found.Equal(asked.Found) {
		return Finding{By: asked.By}
	}
	var known inquiry
	if w.inquiry != nil {
		known = *w.inquiry
	}
	w.inquiry = q
	w.source.feed.mu.Lock()
	q.collect(w.rows)
	w.source.feed.mu.Unlock()

	if q.element = ""; slices.Equal(q.rows, known.rows) {
		q.element = known.element
	}
	if q.element == "" && slices.ContainsFunc(q.rows, q.mayBeOfASibling) {
		q.element = elementOf(ctx, w.source.client, w.id, asked.APIVersion)
	}
	finding := q.conclude(asked.By)
	finding.Late = asked.Evidence == nil && !q.dated && !finding.Changed.IsZero()
	q.dated = q.dated || !finding.Changed.IsZero()
	return finding
}

func (q *inquiry) collect(rows []*row) {
	for _, r := range rows {
		relevant := q.isOwn(r) || r.target == holderOf(q.id)
		if relevant && !r.time.Before(q.since) && !r.time.After(q.until) && len(q.rows) < 2*maxRows && !slices.Contains(q.rows, r) {
			q.rows = append(q.rows, r)
		}
	}
}

func (q *inquiry) isOwn(r *row) bool { return r.target == q.id.Key() }

// mayBeOfASibling reports whether a row of the parent shows one of the drift's values, in whichever child.
func (q *inquiry) mayBeOfASibling(r *row) bool {
	return !q.deleted && !q.isOwn(r) && slices.ContainsFunc(q.parts, func(p part) bool { return r.moves[p.inParent] > 0 })
}

// shown returns how often a row shows a part.
func (q *inquiry) shown(r *row, p part) int {
	switch {
	case q.deleted && r.deleted:
		return 1
	case q.isOwn(r):
		return r.moves[p.own]
	case q.deleted:
		return r.moves[p.inParent]
	}
	return r.moves[p.inParent.in(q.element)]
}

func (q *inquiry) conclude(soFar string) (finding Finding) {
	var actors []string
	// bystander says that the author so far has a row which shows only other values.
	bystander := false
	for _, r := range q.rows {
		if !slices.ContainsFunc(q.parts, func(p part) bool { return q.shown(r, p) > 0 }) {
			bystander = bystander || q.isOwn(r) && len(r.moves) > 0 && len(q.parts) > 0 && strings.EqualFold(r.actor, soFar)
			continue
		}
		if actors = append(actors, r.actor); finding.Changed.IsZero() || r.time.Before(finding.Changed) {
			finding.Changed = r.time
		}
	}
	switch actors = slices.CompactFunc(actors, strings.EqualFold); {
	case len(actors) > 1:
	case len(actors) == 0 || actors[0] == "":
		if !bystander {
			finding.By = soFar
		}
	case q.isExplained() || strings.EqualFold(actors[0], soFar):
		finding.By = actors[0]
	}
	return finding
}

func (q *inquiry) isExplained() bool {
	return !slices.ContainsFunc(q.parts, func(p part) bool {
		left := p.times
		for _, r := range q.rows {
			left -= q.shown(r, p)
		}
		return left > 0
	})
}
