package simulation

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
)

// stackLedger is the referee of a stack. It leaves the fine points of one resource's ownership to ledger,
// and judges what a DELETE takes along.
type stackLedger struct {
	world     *world
	standings map[types.UID]*standing
	// outstanding has the resources that a PUT of ours has made, and of which nobody has asked or been told that they stay.
	outstanding map[string]bool
	// gone has, for each resource, the last object that has gone.
	gone map[string]*Widget
}

// standing is that of one object.
type standing struct {
	// creates says that it has found its resource missing.
	creates bool
	// owns says that it has written or adopted its resource, or that an owner may have passed that on to it.
	owns bool
	// detached has the resources beneath its own that were detached while it was there.
	detached map[string]bool
	// warned says that its latest pass gave a Warning.
	warned bool
}

func newStackLedger(w *world) *stackLedger {
	return &stackLedger{world: w, standings: map[types.UID]*standing{}, outstanding: map[string]bool{}, gone: map[string]*Widget{}}
}

func (l *stackLedger) of(o *Widget) *standing {
	if l.standings[o.UID] == nil {
		l.standings[o.UID] = &standing{detached: map[string]bool{}}
	}
	return l.standings[o.UID]
}

func isBeneath(id, ancestor string) bool { return strings.HasPrefix(id, ancestor+"/") }

func (o *Widget) has(annotation string) bool { return o.Annotations[annotation] == "true" }
func (o *Widget) guarded() bool              { return o.has(protectAnnotation) || o.has(pausedAnnotation) }
func (o *Widget) showsOwned() bool           { return meta.IsStatusConditionTrue(o.Status.Conditions, "Owned") }

// leavesResource reports whether the policy, which is the Namespace's unless the object has its own, forbids a DELETE.
func (o *Widget) leavesResource() bool {
	policy := o.Annotations[policyAnnotation]
	return policy != "manage" && (policy != "" || o.Namespace == detachedNamespace)
}

func (l *stackLedger) carry(n network, request *http.Request) (*http.Response, error) {
	w, id, o := l.world, request.URL.Path, n.subject
	if !slices.Contains(stackIDs, id) || o == nil || o.Spec.ID != id && request.Method == http.MethodGet {
		return n.send(request).response()
	}
	existed := w.azure.Exists(id)
	switch {
	case request.Method == http.MethodPut:
		l.checkPut(o, id)
	case request.Method == http.MethodDelete && existed:
		l.checkDelete(n.process, id)
	}
	r, standing := n.send(request), l.of(o)
	switch {
	case request.Method == http.MethodPut && r.status()/100 == 2:
		standing.owns, l.outstanding[id] = true, true
		l.forgetDetached(id)
	case request.Method == http.MethodGet && r.status() == http.StatusNotFound:
		standing.creates = true
	case request.Method == http.MethodGet && bytes.Contains(r.body, []byte(`"provisioningState"`)) && (w.setting.AdoptsAll || o.has(adoptAnnotation)):
		standing.owns = true
		l.forgetDetached(id)
	}
	return r.response()
}

func (l *stackLedger) forgetDetached(id string) {
	for _, standing := range l.standings {
		delete(standing.detached, id)
	}
}

// nobodyExpects reports whether every object could tell that a resource which appears now is not its own.
func (l *stackLedger) nobodyExpects(id string) bool {
	delete(l.outstanding, id)
	return l.world.cluster.first(func(o *Widget) bool { return o.Spec.ID == id && (l.of(o).creates || l.of(o).owns) }) == nil
}

func (l *stackLedger) noteRestored(old, restored *Widget) { l.of(restored).owns = l.of(old).owns }

func (l *stackLedger) checkPut(subject *Widget, id string) {
	w := l.world
	switch o := w.cluster.withUID(subject.UID); {
	case o == nil || o.Spec.ID != id || o.deleting():
		w.fail("writes without consent: %s is gone, is being deleted or names another resource", subject)
	case o.has(pausedAnnotation) || o.Annotations[policyAnnotation] == "skip":
		w.fail("writes without consent: %s is paused or only watches", o)
	case w.azure.Exists(id) && !l.of(o).owns && !l.of(o).creates:
		w.fail("writes without consent: %s has not adopted %s", o, id)
	}
}

func (l *stackLedger) checkDelete(p *process, id string) {
	w := l.world
	o := w.cluster.withUID(p.subject.UID)
	switch {
	case o == nil || o.Spec.ID != id || !o.deleting():
		w.fail("deletes without consent: %s is gone, is not being deleted or names another resource", p.subject)
	case w.cluster.kindDeleted(kindNamed(o.Name)):
		w.fail("deletes without consent: %s only goes with its CRD", o)
	case o.guarded() || o.leavesResource():
		w.fail("deletes without consent: %s is protected, paused or to be detached", o)
	case !l.of(o).owns:
		w.fail("deletes without consent: %s has neither created nor adopted %s", o, id)
	}
	for _, beneath := range stackIDs {
		if isBeneath(beneath, id) && w.azure.Exists(beneath) {
			l.checkTakenAlong(p, o, beneath)
		}
	}
}

// checkTakenAlong judges the loss of a resource beneath the one that is deleted. It goes by what both the cluster and the process's informer show.
func (l *stackLedger) checkTakenAlong(p *process, deleter *Widget, id string) {
	w, expendable := l.world, deleter.has(contentsAnnotation)
	holder := func(holds func(*Widget) bool) *Widget {
		counts := func(o *Widget) bool {
			nearby := o != nil && o.Namespace == deleter.Namespace
			return o != nil && o.Spec.ID == id && (nearby || o.showsOwned()) && holds(o)
		}
		return w.cluster.first(func(o *Widget) bool { return counts(o) && counts(p.informed.withUID(o.UID)) })
	}
	accounts := func(o *Widget) bool { return o.Spec.ID == id && o.deleting() && l.of(o).owns && !o.leavesResource() }
	accounted := w.cluster.first(accounts) != nil || p.informed.first(accounts) != nil
	listed := deleter.Spec.ID == stackID && !isBeneath(id, parentID)

	switch guarded, staying := holder((*Widget).guarded), holder(func(o *Widget) bool { return !o.deleting() || o.leavesResource() && !accounted }); {
	case guarded != nil:
		w.fail("takes along what should stay: %s is protected or paused", guarded)
	case expendable:
	case w.azure.Value(id, statePath) == "Creating" && holder(func(o *Widget) bool { return !o.deleting() }) == nil: // No GET shows it yet.
	case staying != nil:
		w.fail("takes along what should stay: %s stays, or is to be detached", staying)
	case l.of(deleter).detached[id] && !accounted:
		w.fail("takes along what should stay: %s was detached", id)
	case listed && !accounted:
		w.fail("takes along what should stay: no object accounts for %s", id)
	}
}

func (*stackLedger) noteStart()             {}
func (*stackLedger) notePassEnded(*process) {}
func (l *stackLedger) notePass(o *Widget)   { l.of(o).warned = false }

func (l *stackLedger) noteEvent(o *Widget, eventType, _ string) {
	l.of(o).warned = l.of(o).warned || o.deleting() && eventType == corev1.EventTypeWarning
}

func (l *stackLedger) noteChange(before, after *Widget) {
	if before == nil {
		for _, old := range l.world.cluster.objects {
			if old.deleting() && old.Spec.ID == after.Spec.ID && old.Namespace == after.Namespace {
				l.noteChange(old, old)
			}
		}
	}
	if before == nil || after != nil && !after.deleting() {
		return
	}
	w, id, standing := l.world, before.Spec.ID, l.of(before)
	for _, o := range w.cluster.objects {
		if heir := l.of(o); o.Spec.ID == id && o.Namespace == before.Namespace {
			heir.owns, heir.creates = heir.owns || standing.owns, heir.creates || standing.creates
			if after == nil && o.showsOwned() && !standing.warned && !w.cluster.kindDeleted(kindNamed(before.Name)) {
				maps.Copy(heir.detached, standing.detached)
			}
		}
	}
	if after != nil {
		return
	}
	l.gone[id] = before
	if standing.warned || before.leavesResource() {
		delete(l.outstanding, id)
	}
	detached := before.leavesResource() && !standing.warned || w.cluster.kindDeleted(kindNamed(before.Name)) && standing.warned
	if detached && before.showsOwned() && w.cluster.first(standingFor(id)) == nil && w.leader != nil {
		for _, o := range w.cluster.objects {
			if cached := w.leader.informed.withUID(o.UID); isBeneath(id, o.Spec.ID) && cached != nil && cached.showsOwned() {
				l.of(o).detached[id] = true
			}
		}
	}
}

func (l *stackLedger) afterStep() {
	w := l.world
	for _, id := range stackIDs {
		if !w.azure.Exists(id) {
			delete(l.outstanding, id)
			l.forgetDetached(id)
		} else if l.outstanding[id] && w.cluster.first(standingFor(id)) == nil {
			w.fail("stranded the resource without a Warning: %s", id)
		}
	}
}
