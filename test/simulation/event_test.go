package simulation

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
)

// kind is a kind of event.
type kind string

const (
	editSpec      kind = "edit the spec"
	editSecret    kind = "edit the Secret"
	duplicate     kind = "apply another object"
	prune         kind = "prune an object"
	recreate      kind = "delete an object, which is applied again"
	rename        kind = "rename an object"
	consent       kind = "give or withdraw the consent to adopt"
	strip         kind = "strip the annotations"
	replace       kind = "kubectl replace"
	editOutside   kind = "edit outside"
	editAfterPut  kind = "edit outside, right after a PUT"
	deleteOutside kind = "delete outside"
	createOutside kind = "create outside"
	armFault      kind = "fault of ARM"
	refusal       kind = "plain refusal"
	foreignReply  kind = "reply that is not ARM's"
	deleteFault   kind = "fault of a DELETE"
	latePut       kind = "late PUT"
	staleInformer kind = "stale informer"
	failingWrites kind = "failing Kubernetes writes"
	crashSoon     kind = "crash"
	freezeSoon    kind = "freeze the leader"
	loseKey       kind = "lose the key"

	startTicking  kind = "fields start to move by themselves"
	startMerging  kind = "the provider starts to merge"
	resetPassword kind = "reset the password outside"
	insist        kind = "edit outside, as last time"

	// These are for lessons alone.
	stopMerging     kind = "the provider stops merging"
	beTerse         kind = "replies to PUTs become terse"
	staleAfterPut   kind = "stale reads, right after a PUT"
	resetByAction   kind = "reset the password, with a stamp that no PUT moves"
	createBeforePut kind = "create outside, between a GET and its PUT"
	respell         kind = "edit the letter case outside"
	nothing         kind = "nothing"
)

// variants is how many values an event's N takes.
const variants = 12

// happenings carry out the events. N picks among a kind's variants, and every outside edit has a value of its own, serial.
var happenings = map[kind]func(w *world, n, serial int){
	editSpec: func(w *world, n, _ int) {
		w.git.size = 1 + n%3
		w.editObjects(func(o *Widget) { o.Spec.Size = w.git.size })
	},
	editSecret: func(w *world, n, _ int) {
		if !w.setting.NoPassword {
			w.cluster.setPassword(fmt.Sprint("password-", n%2))
		}
	},
	duplicate: func(w *world, n, _ int) {
		w.addManifest(pick(n, w.home(), otherNamespace, w.home(), detachedNamespace))
	},
	prune:    func(w *world, n, _ int) { w.withManifest(n, w.pruneManifest) },
	recreate: func(w *world, n, _ int) { w.withManifest(n, w.deleteObject) },
	rename: func(w *world, n, _ int) {
		w.withManifest(n, func(old client.ObjectKey) {
			w.addManifest(old.Namespace)
			w.pruneManifest(old)
		})
	},
	consent: func(w *world, n, _ int) { w.setConsent(n%3 != 2) },
	strip:   func(w *world, _, _ int) { w.stripAnnotations() },
	replace: func(w *world, _, _ int) { w.replaceObjects() },

	editOutside:  (*world).editOutside,
	editAfterPut: func(w *world, n, serial int) { w.afterPut = func() { w.editOutside(n, serial) } },
	deleteOutside: func(w *world, _, _ int) {
		if w.azure.Exists(widgetID) {
			w.check(w.azure.Delete(widgetID))
		}
	},
	createOutside: func(w *world, _, _ int) { w.createOutside() },

	armFault:     inject(armFaults),
	refusal:      inject(refusals),
	foreignReply: inject(foreignReplies),
	deleteFault:  inject(deleteFaults),
	latePut:      func(w *world, n, _ int) { w.lateBy = pick(n, 4*time.Second, 40*time.Second, maxLateness-time.Second) },

	staleInformer: func(w *world, n, _ int) { w.staleUntil = time.Now().Add(time.Duration(1+n) * 20 * time.Second) },
	failingWrites: func(w *world, n, _ int) { w.failWrites, w.failLate = 1+n%3, n%2 == 0 },
	crashSoon: func(w *world, n, _ int) {
		if w.crashIn = n; n == 0 {
			w.leader.stop()
		}
	},
	freezeSoon: func(w *world, n, _ int) {
		if w.freezeIn, w.freezeFor = n/2, pick(n, 4*time.Minute, 45*time.Second); w.freezeIn == 0 {
			w.leader.freeze()
		}
	},
	loseKey: func(w *world, n, _ int) {
		if w.newKey(); n%2 == 0 {
			w.leader.stop()
		}
	},

	startTicking: func(w *world, _, _ int) { w.provider.ticks = true },
	startMerging: func(w *world, _, _ int) { w.setMerging(true) },
	resetPassword: func(w *world, _, serial int) {
		w.provider.stamps = true
		w.resetPassword("changedAt", serial)
	},
	insist: func(w *world, n, _ int) { w.editOutside(n, 0) },

	stopMerging: func(w *world, _, _ int) { w.setMerging(false) },
	beTerse:     func(w *world, _, _ int) { w.provider.terse = true },
	staleAfterPut: func(w *world, _, _ int) {
		w.afterPut = func() { w.azure.Inject(armtest.Fault{ID: widgetID, Method: http.MethodGet, Stale: true, Count: 2}) }
	},
	resetByAction: func(w *world, _, serial int) { w.resetPassword("resetAt", serial) },
	createBeforePut: func(w *world, n, _ int) {
		w.azure.Inject(armtest.Fault{ID: widgetID, Method: http.MethodPut, Disconnect: n%2 == 1, Before: func() {
			stores := w.stores
			w.putTheirs()
			w.stores = stores // Only the PUT on its way counts as applied.
		}})
	},
	respell: (*world).respell,
	nothing: func(*world, int, int) {},
}

func pick[T any](n int, choices ...T) T { return choices[n%len(choices)] }

var armFaults = []armtest.Fault{
	{Method: http.MethodPut, Status: http.StatusConflict, Code: "Conflict", Count: 2},
	{Method: http.MethodPut, Status: http.StatusPreconditionFailed, Code: "PreconditionFailed"},
	{Status: http.StatusTooManyRequests, Code: "Throttled", RetryAfter: 20 * time.Second, Count: 2},
	{Status: http.StatusInternalServerError, Shape: armtest.HTMLError, Count: 3},
	{Poll: true, Status: http.StatusServiceUnavailable, Count: 2},
	{Method: http.MethodPut, Status: http.StatusGatewayTimeout, Code: "GatewayTimeout", Applied: true},
	{Method: http.MethodPut, Disconnect: true, Applied: true},
	{Method: http.MethodPut, FailOperation: true, Code: "InternalError"},
	{Method: http.MethodPut, FailOperation: true, Applied: true, Code: "InternalError"},
	{Method: http.MethodPut, DeadPollURL: true},
	{Method: http.MethodGet, Stale: true, Count: 2},
	{Method: http.MethodGet, Stale: true, Count: 8},
}

var refusals = []armtest.Fault{
	{Method: http.MethodPut, Status: http.StatusBadRequest, Code: "InvalidParameter", Count: 5},
	{Method: http.MethodPut, Status: http.StatusBadRequest, Code: "InvalidParameter"},
	{Method: http.MethodPut, Status: http.StatusTooManyRequests, Code: "Throttled", RetryAfter: 2 * time.Second},
	{Status: http.StatusForbidden, Code: "AuthorizationFailed", Count: 3},
}

var foreignReplies = []armtest.Fault{
	{Method: http.MethodGet, Status: http.StatusOK, Body: `{}`},
	{Method: http.MethodGet, Status: http.StatusOK, Code: "InternalError"},
	{Method: http.MethodGet, Status: http.StatusMethodNotAllowed},
	gatewayPage(http.MethodGet, http.StatusOK),
	gatewayPage(http.MethodGet, http.StatusNotFound),
	gatewayPage(http.MethodPut, http.StatusOK),
	gatewayPage(http.MethodPut, http.StatusNotFound),
	{Method: http.MethodPut, Status: http.StatusOK, Code: "InternalError"},
	{Poll: true, Status: http.StatusOK, Shape: armtest.HTMLError},
	{Poll: true, Status: http.StatusNotFound, Shape: armtest.HTMLError},
	{Status: http.StatusOK, Shape: armtest.HTMLError, Count: 3},
	{Status: http.StatusNotFound, Shape: armtest.HTMLError, Count: 3},
}

var deleteFaults = []armtest.Fault{
	{Method: http.MethodDelete, Status: http.StatusAccepted, Shape: armtest.EmptyError},
	{Method: http.MethodDelete, Status: http.StatusAccepted, Shape: armtest.EmptyError, Applied: true},
	{Method: http.MethodDelete, Status: http.StatusOK, Body: `{}`},
	{Method: http.MethodDelete, Status: http.StatusMethodNotAllowed, Count: 3},
	gatewayPage(http.MethodDelete, http.StatusOK),
	gatewayPage(http.MethodDelete, http.StatusNotFound),
	{Method: http.MethodDelete, Status: http.StatusConflict, Code: "Conflict", Count: 3},
	{Method: http.MethodDelete, Status: http.StatusBadRequest, Code: "InUse", Count: 2},
	{Method: http.MethodDelete, Status: http.StatusGatewayTimeout, Applied: true},
	{Method: http.MethodDelete, Disconnect: true},
	{Method: http.MethodDelete, FailOperation: true, Code: "InternalError"},
	{Method: http.MethodDelete, DeadPollURL: true},
}

func inject(faults []armtest.Fault) func(*world, int, int) {
	return func(w *world, n, _ int) {
		fault := pick(n, faults...)
		fault.ID = widgetID
		w.azure.Inject(fault)
	}
}

// The outside edits, by their N.
const (
	editSize = iota
	editTeam
	editUndeclared
	editPreserved
)

func (w *world) editOutside(n, serial int) {
	patches := []string{
		editSize: `{"properties": {"size": 10%d}}`, editTeam: `{"tags": {"team": "%d"}}`,
		editUndeclared: `{"properties": {"tier": "%d"}}`, editPreserved: `{"tags": {"support": "%d"}}`,
	}
	if n %= len(patches); n == editPreserved && !w.setting.Preserves {
		return
	}
	before := w.azure.Value(widgetID, undeclaredPath)
	patch := fmt.Sprintf(patches[n], serial)
	if !w.edit(patch) {
		return
	}
	if w.unsettled && n < editUndeclared {
		w.noteOverruled(patch)
	}
	if n == editUndeclared {
		w.blind.tier = w.unsettled || w.blind.tier && before == w.azure.Value(widgetID, undeclaredPath)
		if masked := w.maskedPuts[w.request()]; w.unsettled && w.silentReply {
			w.maskedPuts[w.request()] = slices.Compact(append(masked, w.stores))
		}
	}
}

// noteOverruled follows an edit of a declared value between a PUT and its baseline.
func (w *world) noteOverruled(edit string) {
	w.blind.declared = w.blind.declared || w.overruled[edit] != 0 && w.overruled[edit] < w.stores
	w.overruled[edit] = w.stores
}

// edit reports whether there was a resource to edit.
func (w *world) edit(patch string) bool {
	exists := w.azure.Exists(widgetID)
	if exists {
		w.check(w.azure.Edit(widgetID, patch))
	}
	return exists
}

// createOutside makes a resource of somebody else's. It does nothing while an object could not tell that from its own.
func (w *world) createOutside() {
	if w.azure.Exists(widgetID) || len(w.landing()) > 0 || !w.contender.manages && len(w.cluster.objects) > 0 || !w.ledger.noteStranger() {
		return
	}
	w.putTheirs()
}

func (w *world) putTheirs() {
	// The second write leaves no read so stale that it would deny the resource.
	for range 2 {
		w.check(w.azure.Put(widgetID, `{"location": "westus2", "properties": {"size": 9, "tier": "theirs", "password": "theirs"}}`))
	}
	w.editOutside(editPreserved, 0)
	w.ledger.theirs = w.azure.Value(widgetID, guidPath)
}
