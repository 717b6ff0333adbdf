package changefeed

import (
	"hash/maphash"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
)

// maxMoves bounds what is kept of a row or a drift. One with more names nobody, and a row still has its resource read.
const maxMoves = 256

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
	// moves counts those of the whole resource, and again those within each element of an outermost array.
	moves map[move]int
}

func (r wireRow) keep(target arm.ID, at time.Time) *row {
	kept := &row{
		target: target.Key(), time: at, actor: drift.Actor(r.attribute("changedBy")),
		deleted: strings.EqualFold(r.text("properties", "changeType"), "Delete"),
	}
	changes, _ := r.at("properties", "changes").json.(map[string]any)
	moved, movedIn := tally{}, map[string]tally{}
	for path, change := range changes {
		shape, old, current := shapeOfRowPath(path), wireRow{change}.at("previousValue").json, wireRow{change}.at("newValue").json
		moved.addChange(shape, old, current)
		if element := rowIndex.FindString(path); element != "" {
			if movedIn[element] == nil {
				movedIn[element] = tally{}
			}
			movedIn[element].addChange(shape, old, current)
		}
	}
	kept.moves = map[move]int{}
	for value, count := range moved {
		kept.moves[value.move(count)] = abs(count)
	}
	for element, within := range movedIn {
		for value, count := range within {
			// An element that only takes another's place in the array has not changed.
			if m := value.move(count); kept.moves[m] > 0 {
				kept.moves[m.in(element)] = abs(count)
			}
		}
	}
	if len(kept.moves) > 2*maxMoves {
		kept.moves = nil
	}
	return kept
}
