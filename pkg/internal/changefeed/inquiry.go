package changefeed

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift"
)

// leaf is a value and its shape: its path in lower case, with dots, and without the indexes, on which a row and a GET need not agree.
type leaf struct{ shape, text string }

// move is the digest of the leaf's coming or going.
func (l leaf) move(came bool) uint64 {
	return maphash.Comparable(seed, struct {
		leaf
		came bool
	}{l, came})
}

// tally counts the leaves that came, less those that went. So one that only moved within an array counts as none.
type tally map[leaf]int

func (t tally) add(shape string, value any, sign int) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for name, member := range value {
			t.add(extend(shape, name), member, sign)
		}
	case []any:
		for _, element := range value {
			t.add(shape, element, sign)
		}
	default:
		t[leaf{shape, strings.ToLower(fmt.Sprint(value))}] += sign
	}
}

func extend(shape, name string) string {
	return strings.TrimPrefix(shape+"."+strings.ToLower(name), ".")
}

var rowIndex = regexp.MustCompile(`\[[^]]*]`)

func shapeOfRowPath(path string) string { return strings.ToLower(rowIndex.ReplaceAllString(path, "")) }

func shapeOfPointer(pointer string) (shape string) {
	for token := range jsontext.Pointer(pointer).Tokens() {
		if _, err := strconv.Atoi(token); err != nil {
			shape = extend(shape, token)
		}
	}
	return shape
}

// inquiry finds who made one drift. A row counts only if it shows one of the drift's own values being written or
// removed, since the rows at hand need not be all that there are.
type inquiry struct {
	// found names the drift. since and until bound the time in which it was made.
	found, since, until time.Time
	deleted             bool
	parts               []part
	// actors are those of the rows that count, two at most, and first is the time of the earliest such row.
	actors []string
	first  time.Time
}

// part is one path of a drift, as the moves that would explain it in the resource's own row and in its parent's.
type part struct {
	own, inParent []uint64
	explained     bool
}

func (w *watch) newInquiry(found time.Time, evidence *drift.Evidence) *inquiry {
	q := &inquiry{found: found, since: evidence.Since, until: time.Now(), deleted: evidence.Deleted}
	if q.deleted || len(evidence.Changes) > maxRowChanges {
		q.parts = []part{{}}
		return q
	}
	for _, change := range evidence.Changes {
		q.parts = append(q.parts, w.partOf(shapeOfPointer(change.Path), change.Old, change.New))
	}
	return q
}

func (w *watch) partOf(shape string, old, current any) (p part) {
	moved, replaced := tally{}, map[string]bool{}
	moved.add(shape, old, -1)
	moved.add(shape, current, +1)
	for value, count := range moved {
		replaced[value.shape] = replaced[value.shape] || count > 0
	}
	for value, count := range moved {
		// Whoever took a value away need not be who wrote the one that is there now.
		if count == 0 || count < 0 && replaced[value.shape] || len(p.own) == maxRowChanges {
			continue
		}
		p.own = append(p.own, value.move(count > 0))
		p.inParent = append(p.inParent, leaf{shapeInParent(w.id, value.shape), value.text}.move(count > 0))
	}
	return p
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

// Inquire returns what the rows so far say of the drift that was found at a time. Its author so far stands unless a row
// speaks against it. Pass the evidence if this sync has seen the drift: later ones can then go on without it.
func (s *Sync) Inquire(found time.Time, by string, evidence *drift.Evidence) Finding {
	w := s.watch
	var fresh *inquiry
	if evidence != nil {
		fresh = w.newInquiry(found, evidence)
	}
	w.source.feed.mu.Lock()
	defer w.source.feed.mu.Unlock()
	w.inquiry = cmp.Or(fresh, w.inquiry)
	q := w.inquiry
	if q == nil || !q.found.Equal(found) {
		return Finding{By: by}
	}
	undated := q.first.IsZero()
	for _, r := range w.rows {
		q.hear(r, r.target == w.id.Key(), r.target == holderOf(w.id))
	}
	return Finding{By: q.author(by), Changed: q.first, Late: fresh == nil && undated && !q.first.IsZero()}
}

func (q *inquiry) author(soFar string) string {
	whole := !slices.ContainsFunc(q.parts, func(p part) bool { return !p.explained })
	switch {
	case len(q.actors) == 0, len(q.actors) == 1 && q.actors[0] == "":
		return soFar
	case len(q.actors) == 1 && (whole || strings.EqualFold(q.actors[0], soFar)):
		return q.actors[0]
	}
	return ""
}

func (q *inquiry) hear(r *row, isOwn, isParents bool) {
	if r.time.Before(q.since) || r.time.After(q.until) {
		return
	}
	counts := false
	for i := range q.parts {
		p := &q.parts[i]
		shows := func(move uint64) bool {
			return isOwn && slices.Contains(p.own, move) || !isOwn && isParents && slices.Contains(p.inParent, move)
		}
		if q.deleted && r.deleted && (isOwn || isParents) || slices.ContainsFunc(r.moves, shows) {
			p.explained, counts = true, true
		}
	}
	if !counts {
		return
	}
	if q.first.IsZero() || r.time.Before(q.first) {
		q.first = r.time
	}
	if len(q.actors) < 2 && !slices.ContainsFunc(q.actors, func(actor string) bool { return strings.EqualFold(actor, r.actor) }) {
		q.actors = append(q.actors, r.actor)
	}
}
