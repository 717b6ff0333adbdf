package simulation

import (
	"strings"
	"time"
)

// restingSyncs end each history. PUTs are compared over the whole of it: amid stale reads, a PUT that
// is refused for its etag or sent to confirm a baseline can put putless behind for a while.
const restingSyncs = 18

// shortRest stands for them in histories of values, and behind the interception, where a sync costs several times as much to simulate.
const shortRest = 4

// learningSyncs are given to learn the fields that move by themselves, before the rest. It takes three, and their operations.
const learningSyncs = 4

const (
	undeclaredPath = "/properties/tier"
	writeOnlyPath  = "/properties/password"
)

// comparedPaths leave out the preserved tag: only the yardstick erases it.
var comparedPaths = []string{
	"/location", "/tags/team", "/tags/policy", "/properties/size", "/properties/sku", writeOnlyPath, undeclaredPath,
}

// outcome is what a contender made of a history.
type outcome struct {
	// values are Azure's, at comparedPaths.
	values []string
	// puts are those before the rest.
	puts int
}

// conclude checks a world that has gone quiet. Without a yardstick, it only measures.
func (w *world) conclude(yardstick *outcome) (result outcome) {
	if o := w.cluster.first((*Widget).deleting); o != nil {
		w.fail("never lets %s go", o)
	}
	if len(w.git.manifests) == 0 {
		// The ledger has seen to it that the reconciler left no resource without cause.
		if !w.contender.manages && w.azure.Exists(widgetID) {
			w.fail("lost a DELETE")
		}
		w.addManifest(homeNamespace)
		w.run(period)
	}
	if w.cluster.first(func(o *Widget) bool { return o.reason("Owned") == "AlreadyExists" }) != nil {
		w.setConsent(true)
		w.run(period)
	}
	if w.provider.ticks {
		w.run(learningSyncs * period)
	}
	for _, path := range comparedPaths {
		result.values = append(result.values, w.azure.Value(widgetID, path))
	}
	if result.puts = w.azure.Counts().Puts; yardstick == nil {
		return result
	}

	w.compare(result, *yardstick)
	w.pruneDuplicates()
	if w.contender.manages {
		w.rest(restingSyncs)
	} else {
		w.rest(shortRest)
	}
	// The yardstick's rest is not played out. It PUTs at each sync, and its operations put it back by less than one.
	if ours, theirs := w.azure.Counts().Puts, yardstick.puts+restingSyncs-1; ours > theirs {
		w.fail("sent %d PUTs, and always-PUT %d", ours, theirs)
	}
	w.tearDown()
	return result
}

func (w *world) compare(ours, yardstick outcome) {
	for i, path := range comparedPaths {
		if got, want := ours.values[i], yardstick.values[i]; got != want && w.putSets(path) && !w.cannotKnow(path) {
			w.fail("differs from always-PUT at %s: it left %q, and not %q", path, got, want)
		}
	}
	if got := w.azure.Value(widgetID, statePath); got != "Succeeded" {
		w.fail("left the resource %q", got)
	}
}

// putSets reports whether a PUT sets the path. Any other keeps the last outside edit, which may have found no resource in another world.
func (w *world) putSets(path string) bool {
	switch path {
	case undeclaredPath:
		return !w.keeps() && (!w.provider.merges || w.git.size == resettingSize)
	case writeOnlyPath:
		return !w.setting.NoPassword
	}
	return true
}

// keeps reports whether an object has adopted the resource, and so leaves the undeclared values as they are.
func (w *world) keeps() bool { return w.cluster.first((*Widget).keeps) != nil }

// cannotKnow reports whether the history has led the path into one of the documented blind spots.
func (w *world) cannotKnow(path string) bool {
	wasReset := strings.HasPrefix(w.azure.Value(widgetID, writeOnlyPath), "reset-")
	return (path == "/tags/team" || path == "/properties/size") && w.blind.declared ||
		path == undeclaredPath && (w.blind.tier || len(w.maskedPuts[w.request()]) >= 2) ||
		path == writeOnlyPath && (w.blind.password || w.stampSeemsToMove || w.keeps() && !w.etagShowsResets() && wasReset || w.lastApplied.forgotten())
}

// pruneDuplicates leaves the one object that has the resource.
func (w *world) pruneDuplicates() {
	keeper := w.cluster.objects[0]
	if w.contender.manages {
		if keeper = w.cluster.first((*Widget).isReady); keeper == nil {
			w.fail("has no object that is Ready")
		}
	}
	for _, o := range w.cluster.objects {
		if o == keeper {
			continue
		}
		// Objects of two namespaces may both adopt the resource, until one of them has written it, and could note that.
		sharing := o.Namespace != keeper.Namespace && !w.ledger.of(o).hasClaim() && !w.ledger.of(keeper).hasClaim()
		if o.isReady() && !sharing {
			w.fail("calls both %s and %s Ready", keeper, o)
		}
		w.pruneManifest(keyOf(o))
	}
	w.run(time.Minute)
}

// rest expects one GET for each sync and nothing else. Behind the interception, the caller sends one more of its own.
func (w *world) rest(periods int) {
	sent, changes, syncs := w.azure.Counts(), len(w.cluster.changes), w.syncs
	getsEach := 1
	if !w.contender.manages {
		getsEach = 2
	}
	w.run(time.Duration(periods) * period)
	cost, writes, syncs := w.azure.Counts().Since(sent), len(w.cluster.changes)-changes, w.syncs-syncs
	gets := syncs * getsEach
	// The reconciler moves its syncs towards their slot, by up to half a period in all.
	if syncs < periods-1 || syncs > periods+1 || cost.Gets != gets || cost.Total() != gets || writes != 0 {
		w.fail("does not rest: %d periods had %d syncs, which cost %+v and %d Kubernetes writes", periods, syncs, cost, writes)
	}
}

// tearDown deletes the last object. With nothing going wrong, no Warning excuses a resource that stays.
func (w *world) tearDown() {
	last := w.cluster.objects[0]
	w.pruneManifest(keyOf(last))
	w.run(period / 2)
	if stays := w.contender.manages && w.detaches(last); len(w.cluster.objects) > 0 || w.azure.Exists(widgetID) != stays {
		w.fail("did not finish the last deletion as its policy asks")
	}
}
