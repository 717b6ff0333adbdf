package simulation

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/putless/putless/pkg/fingerprint"
)

// gateLedger holds every write to the table in docs/reference/gate.md, beside the referee of a history.
// It keeps its own account of what users have asked for and of what Azure has accepted.
type gateLedger struct {
	world *world
	// orders are by namespace and resource, since an heir carries on where its predecessor has stopped.
	orders  map[[2]string]*order
	tenures map[types.UID]*tenure
	// unclear says that PUTs have had no clear outcome, the last of them at unclearAt. They may land late.
	unclear   bool
	unclearAt time.Time
	// putUnder is the key of the last process to PUT. One with another key cannot read how that PUT has ended.
	putUnder *fingerprint.Key
	// hadTwoReplicas says that a frozen process has woken beside its successor. Each may then doubt the other's record.
	hadTwoReplicas bool
}

// order is the state of what users have asked of one resource.
type order struct {
	// done is the request that Azure was last known to have, with nothing left to complete.
	done string
	// accepted is the last request that Azure has accepted or was found to have, and lastPut when it was sent.
	accepted string
	lastPut  time.Time
	// creating says that a first creation has been sent, and has not come to rest. An heir may complete it.
	creating bool
	// stirred says that a PUT of another request may have been applied since done. Whichever comes next is then an edit.
	stirred bool
	// spent has the values of force-put that can approve nothing any more.
	spent  map[string]bool
	restAt time.Time
}

// tenure is what one object has had to do with its resource.
type tenure struct {
	// had says that it has come to rest with the resource, and missed that it has seen a 404.
	had, missed bool
	// recordedUnder is the key of the record that says so, or nil if that is lost.
	recordedUnder *fingerprint.Key
	// adopted says that a GET has shown the resource as it declares it, or that Azure has accepted its PUT.
	adopted bool
}

// attempt is what the referee has seen of one pass.
type attempt struct {
	// fenced is the object as the API server last returned it, unless a request to Azure has come since.
	fenced *Widget
	// recorded says that the pass has written annotations. A record may then speak of a PUT that never left.
	recorded bool
	// seen is ARM's answer to the last GET, unless a PUT has come since.
	seen *reading
	// synced says that it has ended with the resource settled, and skipped that the interception has answered its PUT.
	synced, skipped bool
}

func newGateLedger(w *world) *gateLedger {
	return &gateLedger{world: w, orders: map[[2]string]*order{}, tenures: map[types.UID]*tenure{}}
}

func (l *gateLedger) of(o *Widget) (*order, *tenure) {
	key := [2]string{o.Namespace, o.Spec.ID}
	if l.orders[key] == nil {
		l.orders[key] = &order{spent: map[string]bool{"": true}}
	}
	if l.tenures[o.UID] == nil {
		l.tenures[o.UID] = &tenure{}
	}
	return l.orders[key], l.tenures[o.UID]
}

// request is what the current pass wants Azure to have.
func (p *process) request() string { return string(p.served().body(p.informed.password)) }

// carry judges a request, has the history's own referee take it to Azure, and notes the answer.
func (l *gateLedger) carry(n network, request *http.Request) (*http.Response, error) {
	w, o := l.world, n.served()
	if o == nil || w.contender.obeys == nil {
		return w.referee.carry(n, request)
	}
	if request.Method != http.MethodGet {
		l.checkWrite(n.process, request.Method)
	}
	n.attempt.fenced = nil
	var r reply
	if r.head, r.err = w.referee.carry(n, request); r.err == nil {
		r.body = n.peek(&r.head.Body)
	}
	switch ours := request.URL.Path == o.Spec.ID; {
	case ours && request.Method == http.MethodGet:
		l.noteRead(n.process, r)
	case ours && request.Method == http.MethodPut:
		l.notePut(n.process, r)
	case request.Method == http.MethodGet && r.status()/100 != 2:
		order, _ := l.of(o)
		l.noteUnclear(order, order.accepted) // Its operation cannot be followed.
	}
	return r.response()
}

// checkWrite goes by the settings as they are now. But nothing can stop a write for a change to the object that comes
// between the API server's last answer and the request.
func (l *gateLedger) checkWrite(p *process, method string) {
	w := l.world
	o := w.cluster.withUID(p.served().UID)
	if o == nil {
		o = p.served()
	}
	if row := l.forbidding(p, o, method); row != "" && (p.attempt.fenced == nil || l.forbidding(p, p.attempt.fenced, method) != "") {
		w.fail("writes past %s: a %s for %s", row, method, o)
	}
}

// forbidding returns the row that forbids the write, or "". A registration is judged as the PUT that it serves.
func (l *gateLedger) forbidding(p *process, o *Widget, method string) string {
	_, tenure := l.of(o)
	missing := p.attempt.seen != nil && p.attempt.seen.body == nil
	switch f := l.world.inForce(p.flags, o); {
	case f.paused:
		return "a pause"
	case f.policy == "skip":
		return "skip"
	case f.adoptsOnly && (!tenure.adopted || missing && method == http.MethodPut):
		return "adopt only"
	case f.reports && method != http.MethodDelete && !l.wasAskedFor(p, o, method):
		return "report"
	}
	return ""
}

func (l *gateLedger) wasAskedFor(p *process, o *Widget, method string) bool {
	request := p.request()
	order, _ := l.of(o)
	creates := order.creating || l.isFirstCreation(p, method)
	edits := order.done != "" && (request != order.done || order.stirred)
	approved := !order.spent[o.Annotations[forceAnnotation]]
	return creates || edits || approved || l.mayResend(p)
}

// isFirstCreation allows for the interception, which has nothing but its record to remember a resource by.
func (l *gateLedger) isFirstCreation(p *process, method string) bool {
	_, tenure := l.of(p.served())
	had := tenure.had && (l.world.contender.manages || tenure.recordedUnder == p.key && !l.hadTwoReplicas)
	return !had && (tenure.missed || method == http.MethodPost)
}

func (l *gateLedger) noteRecordsLost() {
	for _, tenure := range l.tenures {
		tenure.recordedUnder = nil
	}
}

// mayResend reports whether a PUT could undo one that has landed late, and nothing that the pass has seen.
func (l *gateLedger) mayResend(p *process) bool {
	return l.unclear && p.attempt.seen != nil && p.attempt.seen.body != nil && len(l.differences(p)) == 0
}

func (l *gateLedger) noteUnclear(o *order, request string) {
	l.unclear, l.unclearAt, o.stirred = true, time.Now(), o.stirred || request != o.done
}

func (l *gateLedger) noteRead(p *process, r reply) {
	order, tenure := l.of(p.served())
	// With no record of what Azure has accepted, to take an edit back is another edit.
	order.stirred = order.stirred || tenure.recordedUnder != p.key && order.done != "" && p.request() != order.done
	switch {
	case r.shows():
		p.attempt.seen = &reading{body: r.body}
		if !tenure.adopted {
			tenure.adopted = len(l.differences(p)) == 0
		}
	case r.denies():
		if p.attempt.seen, tenure.missed = (&reading{}), true; order.lastPut.After(order.restAt) {
			l.noteUnclear(order, order.accepted) // What that PUT made may yet appear.
		}
	case r.status() == http.StatusMethodNotAllowed && p.denials > 1:
		tenure.missed = true // A type with no GET cannot be looked for.
	}
}

// differences returns the declared paths at which the last GET has shown something else, apart from Azure's own spelling.
func (l *gateLedger) differences(p *process) []string {
	declared, seen := l.world.valuesIn(p.served().body("")), l.world.valuesIn(p.attempt.seen.body)
	maps.DeleteFunc(declared, func(at, value string) bool { return seen[at] == value || at == "/properties/sku" })
	return slices.Sorted(maps.Keys(declared))
}

func (l *gateLedger) notePut(p *process, r reply) {
	request := p.request()
	order, tenure := l.of(p.served())
	order.lastPut = time.Now()
	if l.putUnder != nil && l.putUnder != p.key {
		l.noteUnclear(order, order.done)
	}
	l.putUnder = p.key
	order.creating = order.creating || l.isFirstCreation(p, http.MethodPut)
	refused := r.status()/100 == 4 && r.status() != http.StatusNotFound
	if r.status() != http.StatusConflict { // A registration may follow that one, and is judged by the same read.
		p.attempt.seen = nil
	}
	switch {
	case r.accepts() && !bytes.Contains(r.body, []byte(`"error"`)):
		order.accepted, tenure.adopted = request, true
		if order.done == "" {
			order.done = request
		}
		order.stirred = order.stirred || request != order.done
	case !refused:
		l.noteUnclear(order, request)
	}
}

// notePassCut follows a crash, a freeze or a failed patch, any of which may come between a record and its PUT.
func (l *gateLedger) notePassCut(p *process) {
	if !l.world.contender.manages {
		l.noteRecordsLost() // The interception trusts none that another replica, or a failed patch, may have left behind.
	}
	if o := p.served(); o != nil && p.attempt.recorded {
		order, _ := l.of(o)
		l.noteUnclear(order, p.request())
	}
}

func (l *gateLedger) notePassEnded(p *process, next time.Duration) {
	w, o := l.world, p.served()
	if o == nil || w.contender.obeys == nil {
		return
	}
	stored := w.cluster.withUID(o.UID)
	switch {
	case p.patchFailed || p != w.leader:
		l.notePassCut(p)
	case stored == nil || stored.deleting():
	case !w.contender.manages:
		if _, tenure := l.of(o); p.attempt.skipped {
			// With no record, the PUT can only have been skipped by an adoption, which takes the undeclared values as they are.
			w.blind.tier = w.blind.tier || p.attempt.recorded && tenure.recordedUnder != p.key
			l.noteRest(p)
		}
	case stored.ResourceVersion != o.ResourceVersion, next == time.Millisecond: // What it says is not this pass's word.
	case !stored.showsOwned() && stored.reason("Owned") != "Creating":
		_, tenure := l.of(o)
		tenure.had = false // It has given the resource up, and would be creating a new one.
	case stored.isReady() && p.attempt.seen != nil:
		l.checkReady(p, stored)
		if ready := meta.FindStatusCondition(stored.Status.Conditions, "Ready"); p.attempt.synced && !withholds(ready.Reason, ready.Message) {
			l.noteRest(p)
		}
	}
}

func withholds(reason, message string) bool {
	return reason == "Reported" || reason == "Watching" || reason == "Paused" && !strings.Contains(message, "needs no PUT")
}

// noteRest follows a pass that has left nothing to complete.
func (l *gateLedger) noteRest(p *process) {
	o := p.served()
	order, tenure := l.of(o)
	order.done, order.accepted, order.stirred, order.restAt, tenure.had = p.request(), p.request(), false, time.Now(), true
	order.creating, tenure.recordedUnder = false, p.key
	// The interception also skips a PUT when it takes a baseline, and under a restraint that no approval lifts.
	f := l.world.inForce(p.flags, o)
	if l.world.contender.manages || !p.attempt.recorded && !f.paused && !f.adoptsOnly && f.policy != "skip" {
		order.spent[o.Annotations[forceAnnotation]] = true
	}
	if order.lastPut.Sub(l.unclearAt) >= maxLateness {
		l.unclear = false
	}
}

// checkReady holds Ready, under a restraint, to what the pass has read and to what Azure has accepted.
func (l *gateLedger) checkReady(p *process, o *Widget) {
	w, f := l.world, l.world.inForce(p.flags, o)
	order, _ := l.of(o)
	if !f.paused && !f.reports && !f.adoptsOnly || o.reason("Ready") == "Watching" {
		return
	}
	if p.attempt.seen.body == nil {
		if time.Since(order.restAt) > time.Minute && time.Since(order.lastPut) > time.Minute {
			w.fail("calls %s Ready, and has just found its resource missing", o)
		}
		return
	}
	if !p.attempt.synced {
		return
	}
	differing := l.differences(p)
	password := w.azure.Value(o.Spec.ID, writeOnlyPath)
	if p.request() != order.accepted && (len(differing) > 0 || password != p.informed.password && !w.setting.NoPassword) {
		w.fail("calls %s Ready, and Azure has not had its request", o)
	}
	for _, at := range differing {
		if !o.names(at) && !meta.IsStatusConditionTrue(o.Status.Conditions, "Drifted") {
			w.fail("calls %s Ready, and is silent about %s", o, at)
		}
	}
}
