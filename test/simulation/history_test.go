package simulation

import (
	"flag"
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/armtest"
)

// history is what happens to every world alike.
type history struct {
	setting setting
	events  []event
	// restrained says that restraints are among the events. With approvesFirst, report is the last of them to be lifted.
	restrained, approvesFirst bool
}

// setting holds throughout a history.
type setting struct {
	Style         armtest.OperationStyle
	ETag          armtest.ETagStyle
	OperationTime time.Duration
	// Rewrites makes Azure store another value than the declared one.
	Rewrites   bool
	PolicyTags bool
	// Preserves gives the objects a rule that preserves a tag, which others then write.
	Preserves bool
	// Existed puts someone else's resource there before the first object.
	Existed bool
	// AdoptsAll stands for --adopt.
	AdoptsAll bool
	// TwoKinds runs a controller for gadgets as well.
	TwoKinds bool
	// NoPassword leaves the write-only value out of the request, so that fields are learned sooner.
	NoPassword bool
}

// event is something that happens after a pause.
type event struct {
	Kind  kind
	N     int
	Pause time.Duration
}

// kinds lists each as often as it should be drawn by itself.
var kinds = []kind{
	editSpec, editSecret, editSecret, editSecret, editOutside, editOutside, editAfterPut, deleteOutside,
	armFault, armFault, armFault, refusal, foreignReply, foreignReply, deleteFault, latePut,
	staleInformer, failingWrites, strip, replace, crashSoon, crashSoon, freezeSoon, loseKey,
	duplicate, prune, prune, recreate, rename, createOutside, consent,
	startTicking, startMerging, resetPassword, insist,
}

// drawn stands for an N that is left to chance.
const drawn = -1

// episodes are runs of events that do harm only together, and that chance alone would seldom line up.
var episodes = map[string][]event{
	"edit around a crash":        {{crashSoon, drawn, 0}, {editSecret, 1, 0}, {editSecret, 0, time.Second}},
	"edit before the baseline":   {{editAfterPut, drawn, 0}, {editSpec, drawn, 0}},
	"foreign reply to an edit":   {{foreignReply, drawn, 0}, {editSecret, 1, 0}},
	"foreign reply before a PUT": {{editOutside, editPreserved, 0}, {foreignReply, drawn, 0}, {editSpec, drawn, 0}},
	"edit behind a late PUT":     {{latePut, drawn, 0}, {editSecret, 1, 0}, {editSecret, 0, time.Second}},
	"deletion behind a late PUT": {{latePut, drawn, 0}, {editSecret, 1, 0}, {refusal, drawn, 0}, {prune, 0, 3 * time.Second}},
	"rename behind a late PUT":   {{latePut, drawn, 0}, {editSecret, 1, 0}, {rename, 0, time.Second}, {editSecret, 0, 0}},
	"detaching behind a late PUT": {
		{consent, 0, 0}, {duplicate, 3, 0}, {prune, 0, 0},
		{latePut, drawn, 3 * time.Minute}, {editSecret, 1, 0}, {prune, 0, time.Second}, {duplicate, 1, 0}, {editSecret, 0, 0},
	},
	"troubled deletion":            {{deleteFault, drawn, 0}, {foreignReply, drawn, 0}, {prune, 0, 0}},
	"freeze during a deletion":     {{freezeSoon, drawn, 0}, {recreate, 0, 0}},
	"freeze during an edit":        {{freezeSoon, drawn, 0}, {editSecret, drawn, 0}, {rename, 0, 20 * time.Second}, {editSecret, drawn, 0}},
	"rename behind a stale cache":  {{staleInformer, drawn, 0}, {crashSoon, 0, 0}, {editSecret, 1, 0}, {rename, 0, downtime}},
	"move to another namespace":    {{duplicate, drawn, 0}, {prune, 0, 6 * time.Second}},
	"duplicate and a lost key":     {{duplicate, drawn, 0}, {loseKey, 0, 6 * time.Second}, {prune, 1, 3 * time.Minute}},
	"two replicas with two keys":   {{loseKey, 1, 0}, {freezeSoon, 0, 0}, {editSecret, 1, 20 * time.Second}, {crashSoon, 0, 3 * time.Minute}, {editSecret, 0, 0}},
	"deletion after a replacement": {{replace, 0, 0}, {prune, 0, 6 * time.Second}},
	"lost key and a lost resource": {{duplicate, 1, 0}, {deleteOutside, 0, 3 * time.Minute}, {refusal, 0, 0}, {loseKey, 0, 0}, {prune, 1, 2 * period}},
	"replacement during an edit":   {{editSecret, 1, 3 * time.Minute}, {crashSoon, 0, time.Second}, {duplicate, 1, 0}, {replace, 0, 0}},
	"lost key after a handover": {
		{refusal, 0, 0}, {editSecret, 1, 3 * time.Minute}, {rename, 0, time.Second}, {loseKey, 0, time.Second}, {prune, 0, 3 * time.Minute},
	},
	"freeze before the first read": {
		{prune, 0, 0}, {freezeSoon, drawn, 3 * time.Minute}, {duplicate, 0, 0}, {prune, 0, 40 * time.Second},
	},
	"two keys and no API server": {
		{failingWrites, 11, 3 * time.Minute}, {loseKey, 1, 0}, {freezeSoon, 0, 0}, {editSecret, 1, 20 * time.Second}, {crashSoon, 0, 3 * time.Minute}, {editSecret, 0, 0},
	},
	"former leader after a handover": {
		{freezeSoon, 6, 0}, {rename, 0, 0}, {loseKey, 1, 6 * time.Second}, {armFault, drawn, 0}, {crashSoon, 0, 3 * time.Minute},
		{duplicate, 1, 30 * time.Second}, {replace, 0, 0}, {foreignReply, drawn, 0},
	},
	"replacement and no API server": {
		{crashSoon, 0, 0}, {editSecret, 1, 3 * time.Minute}, {crashSoon, 0, time.Second}, {duplicate, 1, 0}, {replace, 0, 0}, {failingWrites, 3, 0},
	},
	"late PUT and a lost key":  {{latePut, 2, 0}, {editSecret, 1, 0}, {loseKey, 0, time.Second}, {prune, 0, 0}},
	"edit among moving fields": {{startTicking, 0, 0}, {editOutside, drawn, 4 * period}},
	"reset at every sync":      atEachSync(4, event{resetPassword, 0, 0}),
	"editor who comes back": append(
		atEachSync(3, event{editAfterPut, editUndeclared, 0}, event{editOutside, editUndeclared, 0}), event{insist, editUndeclared, 2 * period},
	),
	"editor who is in every baseline": slices.Concat(
		[]event{{editAfterPut, editUndeclared, 0}, {editSpec, 1, 0}},
		atEachSync(3, event{editAfterPut, editUndeclared, 0}, event{editOutside, editUndeclared, 0}), []event{{insist, editUndeclared, 2 * period}},
	),
	"merging and a new request": append(
		then(event{startMerging, 0, 0}, atEachSync(3, event{editOutside, editUndeclared, 0})...),
		event{editSpec, resettingSize - 1, period}, event{editOutside, editUndeclared, 3 * time.Minute},
	),
	"two objects behind a stale cache": {
		{prune, 0, 0}, {crashSoon, 0, 3 * time.Minute}, {duplicate, 0, 0}, {duplicate, 1, 0}, {staleInformer, drawn, 0}, {armFault, 11, 0},
	},
	"lost key during a creation": {
		{prune, 0, 0}, {crashSoon, drawn, 3 * time.Minute}, {duplicate, 0, 0}, {loseKey, 1, time.Second},
	},
	"somebody else is quicker": {
		{refusal, 0, 0}, {deleteOutside, 0, 3 * time.Minute}, {editSpec, 1, 0}, {createOutside, 0, 30 * time.Second}, {armFault, drawn, 0},
	},
	"stray 405 for someone else's resource": {{prune, 0, 0}, {createOutside, 0, 3 * time.Minute}, {foreignReply, 2, 0}, {duplicate, 0, 0}},
	"someone else's resource": {
		{prune, 0, 0}, {createOutside, 0, 3 * time.Minute}, {refusal, drawn, 0}, {crashSoon, drawn, 0}, {duplicate, 0, 0}, {prune, 0, 30 * time.Second},
	},
}

var (
	episodeNames = slices.Sorted(maps.Keys(episodes))
	onlyEpisode  = flag.String("episode", "", "make each history of this episode or lesson alone")

	pause = rapid.SampledFrom([]time.Duration{30 * time.Second, 0, time.Second, 6 * time.Second, 3 * time.Minute, period + time.Minute})

	settings = rapid.Custom(func(t *rapid.T) setting {
		styles := []armtest.OperationStyle{armtest.Synchronous, armtest.AsyncHeader, armtest.LocationHeader, armtest.StateOnly, armtest.SucceededWithHeader}
		return setting{
			Style:         rapid.SampledFrom(styles).Draw(t, "style"),
			ETag:          rapid.SampledFrom([]armtest.ETagStyle{armtest.NoETag, armtest.WeakETag}).Draw(t, "etag"),
			OperationTime: rapid.SampledFrom([]time.Duration{time.Second, 20 * time.Second}).Draw(t, "operation time"),
			Rewrites:      rapid.Bool().Draw(t, "rewrites"),
			PolicyTags:    rapid.Bool().Draw(t, "policy tags"),
			Preserves:     evenly(t, 4) > 0,
			Existed:       evenly(t, 4) == 3,
			AdoptsAll:     evenly(t, 8) == 7,
			TwoKinds:      evenly(t, 4) == 3,
			NoPassword:    evenly(t, 4) == 3,
		}
	})

	// passages are single events and, one time in four, episodes.
	passages = rapid.Custom(func(t *rapid.T) []event {
		if evenly(t, 4) == 3 {
			return fillIn(t, episodes[episodeNames[evenly(t, len(episodes))]])
		}
		return fillIn(t, []event{{Kind: kinds[evenly(t, len(kinds))], N: drawn}})
	})
)

// fillIn draws the first pause of a passage, and the variants that it leaves to chance.
func fillIn(t *rapid.T, passage []event) []event {
	passage = slices.Clone(passage)
	passage[0].Pause = pause.Draw(t, "pause")
	for i := range passage {
		if passage[i].N == drawn {
			passage[i].N = evenly(t, variants)
		}
	}
	return passage
}

// evenly draws a number below n. rapid's own ranges favour their ends, which would starve the middle of a table.
func evenly(t *rapid.T, n int) (number int) {
	for range 8 {
		if number *= 2; rapid.Bool().Draw(t, "bit") {
			number++
		}
	}
	return number * n >> 8
}

func drawHistory(t *rapid.T) history {
	s := settings.Draw(t, "setting")
	if *onlyEpisode != "" {
		return history{setting: s, events: fillIn(t, slices.Concat(episodes[*onlyEpisode], lessons[*onlyEpisode]))}
	}
	return history{setting: s, events: slices.Concat(rapid.SliceOfN(passages, 4, 24).Draw(t, "events")...)}
}

func (w *world) endure(h history) {
	if h.setting.Existed {
		w.createOutside()
		w.after(time.Minute, func() { w.setConsent(true) })
	}
	w.addManifest(homeNamespace)
	w.play(h.events, func(e event, serial int) { happenings[e.Kind](w, e.N, serial) })
	if h.restrained {
		w.release(h.approvesFirst)
	}
}

// play takes a world through the events, and then lets things go quiet.
func (w *world) play(events []event, happen func(e event, serial int)) {
	var elapsed time.Duration
	for i, e := range events {
		elapsed += e.Pause
		w.after(elapsed, func() {
			w.logf("== %s %d", e.Kind, e.N)
			happen(e, i+1)
		})
	}
	elapsed += time.Minute
	w.after(elapsed, func() {
		w.logf("== calm")
		w.azure.ClearFaults()
		w.troubles = troubles{}
	})
	w.run(elapsed + 3*period)
}
