package simulation

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
)

// valueLedger is the referee of a history of values. It leaves ownership to ledger, and judges whose each value is.
type valueLedger struct {
	world *world
	// theirs is the GUID of the resource that somebody else made.
	theirs string
	// ours has the places that an accepted PUT has declared, until an object at rest has seen them empty.
	// A value at any other place is someone else's.
	ours map[string]bool
	// owed has the values that must not stay in silence once they leave the manifest: an object could note that Azure
	// had accepted them, has its record still, and no stranger has touched them. An heir shares the map.
	owed map[types.UID]values
	// fresh has the places that the last accepted PUT was the first to declare.
	fresh []string
	// key is that of the last process to send a request.
	key *fingerprint.Key

	lastPut time.Time
	// syncs is the world's count when the current pass began.
	syncs int
	// reports counts the events UndeclaredChanged.
	reports int
}

// valuePut is a PUT, and what its sender knew.
type valuePut struct {
	*sentPut
	declared values
}

func newValueLedger(w *world) *valueLedger {
	return &valueLedger{world: w, ours: map[string]bool{}, owed: map[types.UID]values{}}
}

// forget follows the loss of the records.
func (l *valueLedger) forget() {
	for _, owed := range l.owed {
		clear(owed)
	}
}

// noteMeddling follows an edit by a stranger. What that has changed is no longer the value that we left there.
func (l *valueLedger) noteMeddling(before values) {
	after := l.world.valuesInAzure()
	for _, owed := range l.owed {
		maps.DeleteFunc(owed, func(at, _ string) bool { return before[at] != after[at] })
	}
}

func (l *valueLedger) noteStranger() {
	if l.theirs = l.world.azure.Value(widgetID, guidPath); l.world.contender.manages {
		clear(l.ours)
	}
}

// keeps goes by the object as the cluster has it, whatever the operator's informer shows.
func (l *valueLedger) keeps(o *Widget) bool {
	w := l.world
	if o = w.cluster.withUID(o.UID); o == nil || !w.contender.manages {
		return false
	}
	return o.keeps() || o.Annotations[undeclaredAnnotation] == "" && l.theirs != "" && l.theirs == w.azure.Value(widgetID, guidPath)
}

func (l *valueLedger) carry(n network, request *http.Request) (*http.Response, error) {
	if n.key != l.key {
		l.key = n.key
		l.forget()
	}
	switch {
	case !strings.HasSuffix(request.URL.Path, widgetID):
		return l.poll(n, request).response()
	case request.Method == http.MethodGet:
		return l.get(n, request).response()
	case request.Method == http.MethodPut:
		return l.put(n, request)
	}
	return n.send(request).response()
}

// poll lets off the values that only a failed operation has declared. They may have been someone else's all along.
func (l *valueLedger) poll(n network, request *http.Request) reply {
	r := n.send(request)
	if o := n.served(); o != nil && (r.status() >= http.StatusBadRequest || bytes.Contains(r.body, []byte(`"error"`))) {
		for _, at := range l.fresh {
			delete(l.owed[o.UID], at)
		}
	}
	return r
}

func (l *valueLedger) get(n network, request *http.Request) reply {
	w := l.world
	again := !w.followPut() && n.read != nil
	r := n.send(request)
	switch {
	case r.shows():
		n.read = &reading{body: r.body}
		w.etags.note(r, again)
		l.noteRead(n.served(), r.body)
	case r.denies():
		n.read = &reading{}
		l.forget()
	case r.status() == http.StatusMethodNotAllowed && w.contender.manages:
		// An object that has never seen the resource takes it for one that has no GET, and makes it its own.
		if n.noteDenial() && !n.subject.showsOwned() {
			l.theirs = ""
		}
	}
	return r
}

// noteRead lets off the values that have left, if a stale replica shows them otherwise than they are. Nobody can tell that from a stranger's edit.
func (l *valueLedger) noteRead(o *Widget, body []byte) {
	w := l.world
	if o == nil || len(l.owed[o.UID]) == 0 {
		return
	}
	declared, seen, actual := w.valuesIn(o.body("")), w.valuesIn(body), w.valuesInAzure()
	maps.DeleteFunc(l.owed[o.UID], func(at, _ string) bool { return declared[at] == "" && seen[at] != actual[at] })
}

func (l *valueLedger) put(n network, request *http.Request) (*http.Response, error) {
	w, o, body := l.world, n.served(), n.peek(&request.Body)
	w.logf("%s: %s, if %s%s", o, body, request.Header.Get("If-Match"), request.Header.Get("If-None-Match"))
	if len(w.beforePuts) > 0 {
		w.beforePuts[0]()
		w.beforePuts = w.beforePuts[1:]
	}
	w.wasPut, w.unsettled, l.lastPut = true, true, time.Now()
	put := valuePut{&sentPut{subject: o, read: n.read, keeps: l.keeps(o) && !n.misledAbout(o)}, w.valuesIn(o.body(""))}
	sent, actual, owed := w.valuesIn(body), w.valuesInAzure(), l.owed[o.UID]
	for _, at := range slices.Sorted(maps.Keys(sent)) {
		switch {
		case put.declared[at] == "" && owed[at] == sent[at]:
			w.fail("carries what has left the manifest: %s", at)
		case actual[at] == "":
			delete(owed, at) // It is set anew, and this PUT has yet to be accepted.
		}
	}
	if w.lateBy > 0 {
		return n.holdBack(put.sentPut, request, func(late *http.Request) { l.deliver(n, put, late) }), nil
	}
	r := l.deliver(n, put, request)
	if put.applied && r.accepts() {
		n.accepted = put.declared
		l.fresh = slices.DeleteFunc(slices.Collect(maps.Keys(put.declared)), func(at string) bool { return owed[at] != "" })
	}
	return r.response()
}

func (l *valueLedger) deliver(n network, put valuePut, request *http.Request) reply {
	w := l.world
	existed, before, stores := w.azure.Exists(widgetID), w.valuesInAzure(), w.stores
	r := n.send(request)
	if put.applied = w.stores > stores; !put.applied {
		return r
	}
	if existed {
		l.checkApplied(put, before)
	}
	w.lastApplied = put.sentPut
	for at := range put.declared {
		l.ours[at] = true
	}
	return r
}

// checkApplied fails if the PUT has erased, reverted or brought back a value of someone else's.
func (l *valueLedger) checkApplied(put valuePut, before values) {
	w := l.world
	after, seen := w.valuesInAzure(), before
	// Without etags, nothing can save a value that was written after what the GET showed.
	if put.read != nil && w.setting.ETag == armtest.NoETag {
		seen = w.valuesIn(put.read.body)
	}
	for _, at := range slices.Sorted(maps.Keys(union(before, after))) {
		if before[at] != after[at] && before[at] == seen[at] && !l.isOurs(at, put.declared) && (put.keeps || w.preserves(at, put.declared)) {
			w.fail("erases a value of someone else's: %s was %q, and is %q", at, before[at], after[at])
		}
	}
}

func union(a, b values) values {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return both
}

// isOurs counts all that is in a rule which leaves.
func (l *valueLedger) isOurs(at string, declared values) bool {
	name := ruleNamePath(at)
	return declared[at] != "" || l.ours[at] || l.ours[name] && declared[name] == ""
}

// preserves is the rule in testdata, which holds where the request leaves its path out.
func (w *world) preserves(at string, declared values) bool {
	leftOut := func(ancestor string) bool { return isBeneath(at, ancestor) && !declared.hasBeneath(ancestor) }
	return w.setting.Preserves && (at == preservedPath || leftOut(rulesPath) || leftOut(networkPath))
}

func (l *valueLedger) notePass(*Widget) { l.syncs = l.world.syncs }
func (*valueLedger) noteStart()         {}
func (*valueLedger) afterStep()         {}

// notePassEnded counts only a pass that could store what it has found out.
func (l *valueLedger) notePassEnded(p *process) {
	w, o := l.world, p.served()
	if o == nil || p.patchFailed || p != w.leader || w.deposed != nil {
		return
	}
	maps.Copy(l.owed[o.UID], p.accepted)
	stored := w.cluster.withUID(o.UID)
	if !w.contender.manages || w.syncs == l.syncs || p.read == nil || stored == nil || stored.Generation != o.Generation || !stored.isReady() {
		return
	}
	declared, seen := w.valuesIn(o.body("")), w.valuesIn(p.read.body)
	for _, at := range slices.Sorted(maps.Keys(declared)) {
		if stored.reason("Ready") == "Synced" && !strings.EqualFold(seen[at], declared[at]) {
			w.fail("says as declared, and has just read %q at %s", seen[at], at)
		}
	}
	// Soon after a PUT, an earlier one may still land and bring a value back.
	if time.Since(l.lastPut) > period && slices.Contains([]string{"Synced", "NotShown", "NotApplied"}, stored.reason("Ready")) {
		actual := w.valuesInAzure()
		maps.DeleteFunc(l.ours, func(at string, _ bool) bool { return declared[at]+seen[at]+actual[at] == "" && !stored.names(at) })
	}
}

func (l *valueLedger) noteEvent(_ *Widget, _, reason string) {
	if reason == "UndeclaredChanged" {
		l.reports++
	}
}

func (l *valueLedger) noteChange(before, after *Widget) {
	w := l.world
	switch {
	case before == nil:
		l.owed[after.UID] = values{}
		if other := w.cluster.first(func(o *Widget) bool { return o != after && !o.deleting() }); other != nil && w.contender.manages {
			l.owed[after.UID] = l.owed[other.UID]
		}
	case after != nil && after.reason("Owned") == "AlreadyExists":
		clear(l.owed[after.UID]) // It has given up the resource, and its record with that.
	}
}
