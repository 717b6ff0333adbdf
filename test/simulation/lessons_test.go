package simulation

import (
	"flag"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const week = 7 * 24 * time.Hour

// atEachSync repeats events a period apart.
func atEachSync(times int, events ...event) (all []event) {
	for range times {
		all = append(all, events...)
		all[len(all)-len(events)].Pause = period
	}
	return all
}

// lessons are episodes that the default histories do not draw. Amid other events they would take too long, or run into
// the limits of learning, or into those of a race that only Azure can settle.
var lessons = map[string][]event{
	"heir that loses its record": {
		{nothing, 0, 0}, {crashSoon, drawn, 3 * time.Minute}, {rename, 0, 0}, {loseKey, 1, 0},
	},
	"stale replica while the resource is missing": {
		{nothing, 0, 0}, {deleteOutside, 0, 3 * time.Minute}, {refusal, 0, 0}, {loseKey, 0, 0}, {armFault, 10, 2 * period},
	},
	"lost key while the resource is being created": {{prune, 0, 0}, {duplicate, 0, 3 * time.Minute}, {loseKey, 1, time.Second}, {freezeSoon, 0, 0}},
	"stale replica and an editor": slices.Concat(
		[]event{{editOutside, editUndeclared, 0}, {armFault, 11, 3 * time.Minute}, {editSpec, 1, 0}}, atEachSync(5, event{editOutside, editUndeclared, 0}),
	),
	"adoption during a deletion, behind a stale cache": {
		{consent, 0, 0}, {prune, 0, 0}, {createOutside, 0, 3 * time.Minute}, {refusal, 1, 0}, {duplicate, 0, 0},
		{crashSoon, 0, time.Second}, {prune, 0, 0}, {staleInformer, 11, 0}, {duplicate, 1, 0},
	},
	"late PUT, and a restart with another key": {
		{nothing, 0, 0}, {latePut, 2, 3 * time.Minute}, {editSecret, 1, 0}, {loseKey, 0, time.Second}, {editSecret, 0, 0},
	},
	"race for the creation":      {{prune, 0, 0}, {createBeforePut, 0, 3 * time.Minute}, {duplicate, 0, 0}},
	"deletion after a lost race": {{prune, 0, 0}, {createBeforePut, 1, 3 * time.Minute}, {duplicate, 0, 0}, {prune, 0, 0}},
	"freeze before a baseline is stored": {
		{nothing, 0, 0}, {freezeSoon, 16, 3 * time.Minute}, {editSecret, 1, 0}, {editSecret, 0, 30 * time.Second}, {crashSoon, 0, 3 * time.Minute}, {editSecret, 1, 0},
	},
	"lost key during a takeover": {
		{prune, 0, 0}, {createOutside, 0, 3 * time.Minute}, {crashSoon, drawn, 0}, {duplicate, 0, 0}, {refusal, 0, time.Second}, {loseKey, 0, 0}, {prune, 0, 3 * time.Minute},
	},
	"replaced twice while Azure is out of reach": {
		{nothing, 0, 0}, {crashSoon, 0, 3 * time.Minute}, {replace, 0, 0}, {foreignReply, 10, 0}, {armFault, 2, 0},
		{replace, 0, downtime + 10*time.Second}, {prune, 0, 6 * time.Second},
	},
	"editor behind terse replies": then(event{beTerse, 0, 0}, atEachSync(4, event{editOutside, editUndeclared, 0})...),
	"one unlucky repair": {
		{beTerse, 0, 0}, {editAfterPut, editUndeclared, period}, {editOutside, editUndeclared, 0}, {editOutside, editUndeclared, 2 * period},
	},
	"stale read after a repair": {
		{beTerse, 0, 0}, {staleAfterPut, 0, period}, {editOutside, editUndeclared, 0}, {editOutside, editUndeclared, 3 * period},
	},
	"declared value that was stuck": append(atEachSync(3, event{respell, 1, 0}), event{respell, 0, period + period/2}),
	"resets now and then": {
		{startMerging, 0, 0}, {resetByAction, 0, period}, {resetByAction, 0, 3 * period}, {resetByAction, 0, 3 * period}, {resetByAction, 0, 3 * period},
	},
	"provider that stops merging": append(
		then(event{startMerging, 0, 0}, atEachSync(4, event{editOutside, editUndeclared, 0})...),
		event{stopMerging, 0, period}, event{editOutside, editUndeclared, 0}, event{nothing, 0, week},
	),
}

func then(first event, rest ...event) []event { return append([]event{first}, rest...) }

func TestLessonsEndAsUnderAlwaysPut(t *testing.T) {
	startCompressors(t)
	checks := flag.Lookup("rapid.checks").Value
	defer checks.Set(checks.String()) //nolint:errcheck // It is its own value.
	for _, name := range slices.Sorted(maps.Keys(lessons)) {
		histories := "20"
		if slices.ContainsFunc(lessons[name], func(e event) bool { return e.Pause == week }) {
			histories = "2"
		}
		if err := checks.Set(histories); err != nil {
			t.Fatal(err)
		}
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			h := history{setting: settings.Draw(t, "setting"), events: fillIn(t, lessons[name])}
			yardstick := live(t, h, theYardstick, nil)
			live(t, h, theReconciler, &yardstick)
			live(t, h, theInterception, &yardstick)
		}))
	}
}
