package simulation

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine/goal"
)

const (
	protectAnnotation  = "putless.dev/protect"
	pausedAnnotation   = "putless.dev/paused"
	contentsAnnotation = "putless.dev/delete-contents"
	policyAnnotation   = "putless.dev/reconcile-policy"
)

// move is an event in a stack. At is an index of stackIDs.
type move struct {
	event
	At int
}

// These are for stacks alone.
const (
	applyStack  kind = "apply what is missing of the stack"
	deleteStack kind = "delete the stack"
	annotate    kind = "set an annotation"
	deleteCRD   kind = "delete a CRD"
	restore     kind = "restore an object that has gone"
	listFault   kind = "fault of the group's list"
)

var stackKinds = []kind{
	applyStack, applyStack, deleteStack, duplicate, duplicate, prune, prune, prune, rename, annotate, annotate, annotate, annotate,
	createOutside, deleteOutside, deleteCRD, restore, listFault, deleteFault, refusal,
	staleInformer, failingWrites, strip, crashSoon, freezeSoon, loseKey,
}

// The annotations that an event sets, by its N.
const (
	setProtect = iota
	setPaused
	setDetach
	setDeleteContents
	setAdopt
	setSkip
)

var annotationEdits = [variants][2]string{
	setProtect: {protectAnnotation, "true"}, setPaused: {pausedAnnotation, "true"}, setDetach: {policyAnnotation, "detach-on-delete"},
	setDeleteContents: {contentsAnnotation, "true"}, setAdopt: {adoptAnnotation, "true"}, setSkip: {policyAnnotation, "skip"},
	{protectAnnotation, "false"}, {pausedAnnotation, "false"}, {policyAnnotation, "manage"}, {policyAnnotation, "detach-on-delete"},
	{adoptAnnotation, "true"}, {contentsAnnotation, "true"},
}

// settled is long enough for a stack to be made.
const settled = 3 * time.Minute

var stackEpisodes = map[string][]move{
	"deleted CRD":           {{event{deleteCRD, drawn, 0}, 0}, {event{applyStack, 0, settled}, 0}},
	"parent after a CRD":    {{event{deleteCRD, drawn, 0}, 0}, {event{prune, 0, time.Minute}, theParent}},
	"restore after a CRD":   {{event{deleteCRD, drawn, 0}, 0}, {event{restore, 0, time.Minute}, drawn}, {event{prune, 0, 6 * time.Second}, drawn}},
	"protected object":      {{event{annotate, setProtect, 0}, drawn}, {event{deleteStack, drawn, 0}, 0}},
	"child that stays":      {{event{annotate, drawn, 0}, theChild}, {event{prune, 0, 0}, theParent}},
	"stranger in the group": {{event{createOutside, 0, 0}, 0}, {event{listFault, drawn, 0}, 0}, {event{deleteStack, drawn, 0}, 0}},
	"object for a stranger": {{event{createOutside, 0, 0}, 0}, {event{duplicate, drawn, 0}, theTheirs}, {event{deleteStack, drawn, time.Minute}, 0}},
	"child detached before": {
		{event{annotate, setDetach, 0}, theChild}, {event{prune, 0, 0}, theChild}, {event{prune, 0, 0}, theTwin},
		{event{rename, drawn, time.Minute}, drawn}, {event{prune, 0, time.Minute}, theParent},
	},
	"pause behind a stale cache": {
		{event{nothing, 0, 0}, 0}, {event{refusal, 2, settled}, theChild}, {event{deleteOutside, 0, 0}, theChild}, {event{annotate, setAdopt, 0}, theChild},
		{event{staleInformer, drawn, time.Second}, 0}, {event{annotate, setPaused, 0}, theChild},
	},
	"deletion behind a stale cache": {
		{event{nothing, 0, 0}, 0}, {event{refusal, 2, settled}, theChild}, {event{deleteOutside, 0, 0}, theChild}, {event{annotate, setAdopt, 0}, theChild},
		{event{staleInformer, drawn, time.Second}, 0}, {event{prune, 0, 0}, theChild},
	},
	"crash during a teardown": {{event{crashSoon, drawn, 0}, 0}, {event{deleteStack, drawn, 0}, 0}, {event{applyStack, 0, 6 * time.Second}, 0}},
}

// stack is a world with a stack in it.
type stack struct {
	*world
	ledger *stackLedger
	// gadgets has a bit for each of stackIDs whose first object is a Gadget.
	gadgets int
}

func newStack(w *world, gadgets int) *stack {
	s := &stack{world: w, ledger: newStackLedger(w), gadgets: gadgets}
	w.referee = s.ledger
	return s
}

func standingFor(id string) func(*Widget) bool {
	return func(o *Widget) bool { return o.Spec.ID == id }
}

func (s *stack) make(m move) {
	id := stackIDs[m.At]
	live := s.cluster.first(func(o *Widget) bool { return o.Spec.ID == id && !o.deleting() })
	switch m.Kind {
	case applyStack:
		s.applyAll()
	case deleteStack:
		s.deleteAll(m.N)
	case duplicate:
		s.apply(id, pick(m.N, homeNamespace, otherNamespace, detachedNamespace), m.N%2 == 1)
	case rename:
		if live != nil {
			s.apply(id, live.Namespace, kindNamed(live.Name) == "Gadget")
			s.remove(live)
		}
	case prune:
		s.remove(live)
	case annotate:
		s.annotate(s.cluster.first(standingFor(id)), annotationEdits[m.N][0], annotationEdits[m.N][1])
	case deleteCRD:
		s.deleteCRD(pick(m.N, "Widget", "Gadget"))
	case restore:
		s.restore(id)
	case strip:
		for _, name := range goal.RecordAnnotations {
			s.editObjects(func(o *Widget) { delete(o.Annotations, name) })
		}
	case createOutside:
		if s.azure.Exists(stackID) && !s.azure.Exists(theirsID) && s.ledger.nobodyExpects(theirsID) {
			_ = s.azure.Put(theirsID, `{"location": "westus2", "properties": {"size": 9}}`) // A group that is being deleted takes none.
		}
	case deleteOutside:
		if s.azure.Exists(id) {
			s.check(s.azure.Delete(id))
		}
	case listFault:
		s.azure.Inject(armtest.Fault{ID: stackID, ListOf: armtest.GroupResources, Count: 3, Shape: pick(m.N, armtest.HTMLError, armtest.EmptyError),
			Status: pick(m.N/2, http.StatusForbidden, http.StatusInternalServerError, http.StatusNotFound, http.StatusOK)})
	case deleteFault, refusal:
		fault := pick(m.N, map[kind][]armtest.Fault{deleteFault: deleteFaults, refusal: refusals}[m.Kind]...)
		fault.ID = id
		s.azure.Inject(fault)
	default:
		happenings[m.Kind](s.world, m.N, 0)
	}
}

func (s *stack) applyAll() {
	for i, id := range stackIDs[:theTheirs] {
		if s.cluster.first(func(o *Widget) bool { return o.Spec.ID == id && !o.deleting() }) == nil {
			s.apply(id, homeNamespace, s.gadgets>>i&1 == 1)
		}
	}
}

func (s *stack) apply(id, namespace string, gadget bool) {
	s.git.named++
	name := fmt.Sprint(map[bool]string{false: widgetPrefix, true: gadgetPrefix}[gadget], s.git.named)
	s.create(&Widget{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Annotations: map[string]string{}}, Spec: widgetSpec{ID: id, Size: 1}})
}

// create does nothing while the kind's CRD is being deleted.
func (s *stack) create(o *Widget) bool {
	created := !s.cluster.kindDeleted(kindNamed(o.Name))
	if created {
		s.cluster.create(o)
		s.logf("%s is created, for %s", o, o.Spec.ID)
	}
	return created
}

// restore brings back the last object for the resource that has gone, as a backup does: with its metadata, and without its status.
func (s *stack) restore(id string) {
	old := s.ledger.gone[id]
	if old == nil || s.cluster.first(func(o *Widget) bool { return o.Name == old.Name }) != nil {
		return
	}
	o := &Widget{ObjectMeta: metav1.ObjectMeta{Namespace: old.Namespace, Name: old.Name, Annotations: maps.Clone(old.Annotations), Finalizers: old.Finalizers}, Spec: old.Spec}
	if s.create(o) {
		s.ledger.noteRestored(old, o)
	}
}

func (s *stack) remove(o *Widget) {
	if o != nil {
		if o = s.cluster.withUID(o.UID); o != nil && !o.deleting() {
			s.logf("%s is deleted", o)
			s.cluster.delete(o)
		}
	}
}

// deleteAll begins anywhere, and goes up or down.
func (s *stack) deleteAll(n int) {
	objects := slices.Clone(s.cluster.objects)
	if n%2 == 1 {
		slices.Reverse(objects)
	}
	for i := range objects {
		s.remove(pick(i+n/2, objects...))
	}
}

func (s *stack) deleteCRD(kind string) {
	for _, o := range s.cluster.objects {
		if kindNamed(o.Name) == kind && (s.cluster.deletedCRD == "" || s.cluster.kindDeleted(kind)) {
			s.cluster.deletedCRD = kind
			s.remove(o)
		}
	}
}

func (s *stack) annotate(o *Widget, name, value string) {
	if o != nil {
		s.cluster.update(o, func(o *Widget) { o.Annotations[name] = value })
	}
}

func (s *stack) annotateAll(name, value string) {
	for _, o := range s.cluster.objects {
		s.annotate(o, name, value)
	}
}
