package simulation

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// TestNoWritePassesARestraint plays histories of one resource with restraints among their events. The yardstick ignores
// those, so it shows where Azure must end up once they are lifted.
func TestNoWritePassesARestraint(t *testing.T) {
	startCompressors(t)
	rapid.Check(t, func(t *rapid.T) {
		h := drawRestrainedHistory(t)
		yardstick := live(t, h, theYardstick, nil)
		live(t, h, theReconciler, &yardstick)
		live(t, h, theInterception, &yardstick)
	})
}

// atRest lets an episode begin with a resource that is settled.
func atRest(events ...event) []event {
	events[0].Pause = settled
	return then(event{consent, 0, 0}, events...)
}

var restraintEpisodes = map[string][]event{
	"edit under a pause":                  atRest(event{restrain, pauseFlag, 0}, event{overrule, pauseObject, settled}, event{editSpec, 1, 0}),
	"deletion under skip":                 atRest(event{restrain, skipNamespace, 0}, event{prune, 0, 0}),
	"detach beneath a skip":               atRest(event{restrain, skipFlag, 0}, event{detach, drawn, settled}, event{editSpec, 1, 0}),
	"only, and nothing to adopt":          atRest(event{restrain, onlyObject, 0}, event{deleteOutside, 0, 0}, event{nothing, 0, period}),
	"only, for an heir with another body": atRest(event{restrain, onlyObject, 0}, event{crashSoon, 0, 0}, event{editSpec, 1, 0}, event{rename, 0, 0}),
	"drift under report":                  atRest(event{restrain, reportNamespace, 0}, event{editOutside, drawn, 0}, event{nothing, 0, period}),
	"Namespace paused during a slow GET":  atRest(event{slowRead, 0, 0}, event{restrain, pauseNamespace, 0}, event{editSpec, 1, 0}),
	"pause and an edit before the baseline": atRest(
		event{editAfterPut, editSize, 0}, event{editOutside, editSize, 0}, event{overrule, reportObject, 0}, event{restrain, pauseObject, time.Second},
		event{nothing, 0, period},
	),
	"old approval and a lost key": atRest(
		event{restrain, reportObject, 0}, event{approve, 0, 0}, event{editOutside, editSize, settled}, event{loseKey, 0, 0}, event{nothing, 0, period},
	),
	"edit under report and a lost key": atRest(event{restrain, reportFlag, 0}, event{loseKey, 0, 0}, event{editSpec, drawn, 0}, event{editSecret, drawn, 0}),
	"report amid a repair that fails": atRest(
		event{editOutside, drawn, 0}, event{armFault, drawn, 0}, event{midSync, drawn, 0}, event{restrain, reportObject, 0}, event{nothing, 0, period},
	),
	"refused edit, taken back under report": atRest(
		event{restrain, reportObject, 0}, event{editOutside, drawn, 0}, event{refusal, drawn, 0}, event{editSpec, 1, 0}, event{editSpec, 0, time.Second},
	),
}

var (
	restraintEpisodeNames = slices.Sorted(maps.Keys(restraintEpisodes))

	// provocations call for a write.
	provocations = []kind{editSpec, editSecret, editOutside, editOutside, deleteOutside, approve, prune, rename, recreate, loseKey, strip, unregister}
)

// drawRestraint sets, lifts or overrules one. Half the time that comes in the middle of a pass, which the event after it may provoke.
func drawRestraint(t *rapid.T) []event {
	e := event{Kind: pick(evenly(t, 8), restrain, restrain, restrain, lift, lift, lift, overrule, detach), N: evenly(t, len(restraints))}
	switch {
	case e.Kind == restrain && evenly(t, 2) == 1:
		e.N = pick(e.N, reportFlag, reportNamespace, reportObject) // It has the most to tell apart, and any other restraint hides that.
	case e.Kind == lift && evenly(t, 2) == 1:
		e.Kind = liftAllButReport
	}
	passage := []event{e, {provocations[evenly(t, len(provocations))], drawn, pick(evenly(t, 4), 0, 0, time.Second, settled)}}
	if timing := pick(evenly(t, 4), nothing, nothing, midSync, slowRead); timing != nothing {
		passage = then(event{timing, drawn, 0}, passage...)
	}
	return fillIn(t, passage)
}

func drawRestrainedHistory(t *rapid.T) history {
	h := history{setting: settings.Draw(t, "setting"), restrained: true, approvesFirst: evenly(t, 4) == 3}
	if *onlyEpisode != "" {
		h.events = fillIn(t, restraintEpisodes[*onlyEpisode])
		return h
	}
	mixed := rapid.Custom(func(t *rapid.T) []event {
		switch n := evenly(t, 16); {
		case n < 10:
			return passages.Draw(t, "passage")
		case n < 15:
			return drawRestraint(t)
		}
		return fillIn(t, restraintEpisodes[restraintEpisodeNames[evenly(t, len(restraintEpisodes))]])
	})
	h.events = slices.Concat(rapid.SliceOfN(mixed, 4, 20).Draw(t, "events")...)
	return h
}

// release lifts every restraint in a world that has gone quiet. Before that, an approval may have to get past report.
func (w *world) release(approvesFirst bool) {
	if approvesFirst {
		w.logf("== only report stays")
		w.liftAll(onDriftAnnotation)
		w.setConsent(true)
		w.run(2 * period)
		w.setAt(onObject, forceAnnotation, "last")
		w.run(2 * period)
		if got := w.azure.Value(widgetID, "/properties/size"); len(w.git.manifests) > 0 && got != strconv.Itoa(w.git.size) && !w.blind.declared {
			w.fail("ignores an approval: the size is %q", got)
		}
	}
	w.logf("== all restraints are lifted")
	w.liftAll()
	w.run(3 * period)
}
