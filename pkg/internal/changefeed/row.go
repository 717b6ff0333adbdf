package changefeed

import (
	"hash/maphash"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// maxRowChanges bounds what is kept of a row. One with more still has its resource read.
const maxRowChanges = 256

var seed = maphash.MakeSeed()

// wireRow is a row as the SDK decodes it. What it lacks reads as "".
type wireRow struct{ json any }

func (r wireRow) at(names ...string) wireRow {
	for _, name := range names {
		members, _ := r.json.(map[string]any)
		r.json = members[name]
	}
	return r
}

func (r wireRow) text(names ...string) string {
	text, _ := r.at(names...).json.(string)
	return text
}

func (r wireRow) attribute(name string) string { return r.text("properties", "changeAttributes", name) }

// id is a digest. It takes in the time, so that rows with no ID do not pass for repeats of each other.
func (r wireRow) id() uint64 {
	return maphash.Comparable(seed, [...]string{strings.ToLower(r.text("id")), r.attribute("timestamp")})
}

func (r wireRow) subject() (target arm.ID, at time.Time, ok bool) {
	target, badID := arm.ParseID(r.text("properties", "targetResourceId"))
	at, badTime := time.Parse(time.RFC3339, r.attribute("timestamp"))
	return target, at, badID == nil && badTime == nil
}

// row is what is kept of an outside change until a sync has looked into it. It holds no value of the resource.
type row struct {
	target  string // the key
	time    time.Time
	actor   string
	deleted bool
	moves   []uint64
}

func (r wireRow) keep(target arm.ID, at time.Time) *row {
	kept := &row{
		target: target.Key(), time: at, actor: drift.Actor(r.attribute("changedBy")),
		deleted: strings.EqualFold(r.text("properties", "changeType"), "Delete"),
	}
	changes, _ := r.at("properties", "changes").json.(map[string]any)
	if len(changes) > maxRowChanges {
		return kept
	}
	moved := tally{}
	for path, change := range changes {
		shape := shapeOfRowPath(path)
		moved.add(shape, wireRow{change}.at("previousValue").json, -1)
		moved.add(shape, wireRow{change}.at("newValue").json, +1)
	}
	for value, count := range moved {
		if count != 0 {
			kept.moves = append(kept.moves, value.move(count > 0))
		}
	}
	return kept
}
