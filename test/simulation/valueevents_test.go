package simulation

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/armtest"
)

const (
	undeclaredAnnotation = "putless.dev/undeclared"
	onDriftAnnotation    = "putless.dev/on-drift"
)

// These are for histories of values alone.
const (
	declare        kind = "declare values"
	undeclare      kind = "take values out of the manifest"
	setMode        kind = "set or remove putless.dev/undeclared"
	setPause       kind = "pause, or resume"
	setReportOnly  kind = "report drift, or repair it"
	reapply        kind = "apply an object, if there is none"
	backUp         kind = "take a backup"
	strangerSets   kind = "a stranger sets a value"
	strangerClears kind = "a stranger removes a value"
	setAfterPut    kind = "a stranger sets a value, right after a PUT"
	setBeforePuts  kind = "a stranger sets a value, between GETs and their PUTs"
	resetUnseen    kind = "a stranger sets the password, and leaves no stamp"
	refuseGets     kind = "GETs are refused"
)

var valueKinds = []kind{
	declare, declare, declare, undeclare, undeclare, undeclare, undeclare, setMode, setMode, setMode, editSpec, editSecret, editSecret,
	strangerSets, strangerSets, strangerSets, strangerSets, strangerClears, setAfterPut, setBeforePuts, resetUnseen,
	deleteOutside, createOutside, startMerging, startTicking, armFault, armFault, armFault, refusal, refuseGets, foreignReply, foreignReply, latePut,
	staleInformer, failingWrites, strip, replace, crashSoon, crashSoon, freezeSoon, loseKey,
	prune, reapply, recreate, rename, consent, setPause, setReportOnly, backUp, restore,
}

// The modes, by the N of setMode.
const (
	keepMode = iota
	resetMode
	defaultMode
)

// valueSets are what declare and undeclare change, by their N. The first is all of them.
var valueSets = []optional{everything, costTag, networkMode, ruleA, ruleB, noteOfA, ruleA | ruleB, ruleA | noteOfA}

// strangersPlaces has those that only strangers set, then those that a manifest may declare too, and one that it always does.
var strangersPlaces = [variants]string{
	undeclaredPath, "/tags/owner", preservedPath, networkPath + "/gateway", rulesPath + "/x/port", rulesPath + "/y/port", rulesPath + "/a/label",
	"/tags/cost", networkPath + "/mode", rulesPath + "/a/port", rulesPath + "/a/note", "/tags/team",
}

var clearedPlaces = []string{"/tags/owner", networkPath + "/gateway", rulesPath + "/x/name", "/tags/cost", rulesPath + "/a/name", rulesPath + "/a/note"}

// underKeep lets an episode begin with an object that keeps, and is at rest.
func underKeep(events ...event) []event {
	events[0].Pause = settled
	return append([]event{{consent, 0, 0}, {setMode, keepMode, 0}, {strangerSets, drawn, settled}}, events...)
}

// onceDeclared lets an episode begin with values that a PUT has declared.
func onceDeclared(events ...event) []event {
	events[0].Pause = settled
	return append([]event{{consent, 0, 0}, {declare, 0, 0}}, events...)
}

var valueEpisodes = map[string][]event{
	"edit under keep":                underKeep(event{editSpec, 1, 0}),
	"edit without a read":            underKeep(event{refuseGets, drawn, 0}, event{editSpec, 1, 0}),
	"foreign reply, no record":       {{consent, 0, 0}, {setMode, defaultMode, 0}, {crashSoon, 0, settled}, {strip, 0, 0}, {foreignReply, drawn, 0}},
	"stranger who is quicker":        underKeep(event{setBeforePuts, drawn, 0}, event{editSpec, 1, 0}),
	"hidden change":                  {{consent, 0, 0}, {resetUnseen, 0, settled}},
	"partial adoption":               {{prune, 0, 0}, {createOutside, drawn, settled}, {consent, 0, 0}, {reapply, 0, 0}, {undeclare, drawn, time.Minute}},
	"switch behind a cache":          {{setMode, resetMode, 0}, {staleInformer, drawn, settled}, {setMode, keepMode, 0}, {strangerSets, drawn, 0}, {editSpec, drawn, 0}},
	"values that leave":              onceDeclared(event{strangerSets, drawn, 0}, event{undeclare, drawn, 0}),
	"values that linger":             onceDeclared(event{startMerging, 0, 0}, event{undeclare, drawn, 0}),
	"leaving without a read":         onceDeclared(event{startMerging, 0, 0}, event{refuseGets, drawn, 0}, event{undeclare, drawn, 0}),
	"leaving around a crash":         onceDeclared(event{crashSoon, drawn, 0}, event{undeclare, drawn, 0}, event{editSpec, drawn, time.Second}),
	"leaving amid faults":            onceDeclared(event{armFault, drawn, 0}, event{undeclare, drawn, 0}, event{declare, drawn, time.Second}),
	"leaving behind a late PUT":      onceDeclared(event{latePut, drawn, 0}, event{editSpec, drawn, 0}, event{undeclare, drawn, time.Second}),
	"leaving with a rename":          onceDeclared(event{rename, 0, 0}, event{undeclare, drawn, 0}),
	"rule that comes back with less": onceDeclared(event{startMerging, 0, 0}, event{undeclare, 0, 0}, event{declare, 3, time.Minute}),
	"refused, and taken back":        {{strangerSets, drawn, 0}, {refusal, drawn, 0}, {declare, 0, 0}, {undeclare, 0, time.Second}},
	"place that changes hands":       onceDeclared(event{undeclare, 0, 0}, event{strangerSets, drawn, 3 * period}, event{editSpec, drawn, 0}),
	"restore of an older body":       onceDeclared(event{backUp, 0, 0}, event{undeclare, drawn, 0}, event{strangerSets, drawn, settled}, event{restore, 0, 0}),
}

// valueLessons are for mutants. Amid other events, a change of letter case alone would run into a blind spot.
var valueLessons = map[string][]event{
	"stray 405 for what was adopted": {{setMode, defaultMode, 0}, {crashSoon, 0, settled}, {strip, 0, 0}, {foreignReply, 2, 0}},
	"letter case under keep":         underKeep(event{respell, 0, 0}),
}

// meddling is a world in which strangers and manifests change single values.
type meddling struct {
	*world
	ledger *valueLedger
	backup *backup
}

// backup holds the objects of one moment, and the places that were theirs.
type backup struct {
	objects []*Widget
	ours    map[string]bool
}

func newMeddling(w *world) *meddling {
	m := &meddling{world: w, ledger: newValueLedger(w)}
	w.referee = m.ledger
	return m
}

func (m *meddling) make(e event, serial int) {
	n := e.N
	switch e.Kind {
	case declare:
		m.setOptional(m.git.optional | pick(n, valueSets...))
	case undeclare:
		m.setOptional(m.git.optional &^ pick(n, valueSets...))
	case editSpec:
		happenings[editSpec](m.world, n%(resettingSize-1), serial)
	case setMode:
		m.setAnnotation(undeclaredAnnotation, pick(n, "keep", "reset", ""))
	case setPause:
		m.setPaused(pick(n, "true", "false", "false"))
	case setReportOnly:
		m.setAnnotation(onDriftAnnotation, pick(n, "report", ""))
	case reapply:
		m.reapply()
	case backUp:
		m.backup = &backup{m.cluster.objects, maps.Clone(m.ledger.ours)}
	case restore:
		m.restore()
	case strangerSets:
		m.meddle(strangersPlaces[n], fmt.Sprint("theirs-", serial))
	case strangerClears:
		m.meddle(pick(n, clearedPlaces...), "")
	case setAfterPut:
		m.afterPut = func() { m.make(event{Kind: strangerSets, N: n}, serial) }
	case setBeforePuts:
		for i := range pick(n/2, 1, 2, 8) {
			m.beforePuts = append(m.beforePuts, func() { m.meddle(strangersPlaces[n], fmt.Sprint("theirs-", serial, "-", i)) })
		}
	case resetUnseen:
		if m.edit(fmt.Sprintf(`{"properties": {"password": "reset-%d"}}`, serial)) {
			m.blind.password = m.unsettled
		}
	case refuseGets:
		m.azure.Inject(armtest.Fault{ID: widgetID, Method: http.MethodGet, Status: http.StatusForbidden, Code: "AuthorizationFailed", Count: 1 + n%3})
	case createOutside:
		m.createTheirs(n)
	case strip, replace:
		m.ledger.forget()
		fallthrough
	default:
		happenings[e.Kind](m.world, n, serial)
	}
}

func (m *meddling) setOptional(declared optional) {
	m.git.optional = declared
	m.editObjects(func(o *Widget) { o.Spec.Optional = declared })
}

// setPaused reaches the objects that are being deleted too, since a pause holds them.
func (m *meddling) setPaused(value string) {
	m.setAnnotation(pausedAnnotation, value)
	for _, o := range m.cluster.objects {
		m.cluster.update(o, func(o *Widget) { maps.Copy(o.Annotations, m.git.annotations) })
	}
}

func (m *meddling) reapply() {
	if len(m.git.manifests) == 0 {
		m.addManifest(homeNamespace)
	}
}

func (m *meddling) meddle(at, value string) {
	before := m.valuesInAzure()
	m.set(at, value)
	m.ledger.noteMeddling(before)
	if m.unsettled && value == "" {
		m.noteOverruled(at)
	}
}

// createTheirs makes a resource of somebody else's, if no object could take that for its own.
// Where N is odd, it has all that a manifest may declare, as if the manifest had been imported from it.
func (m *meddling) createTheirs(n int) {
	if m.azure.Exists(widgetID) || len(m.landing()) > 0 || len(m.cluster.objects) > 0 {
		return
	}
	imported := Widget{Spec: widgetSpec{Size: m.git.size, Optional: pick(n, 0, everything)}}
	m.check(m.azure.Put(widgetID, string(imported.body("theirs"))))
	for _, at := range []string{undeclaredPath, "/tags/owner", preservedPath, networkPath + "/gateway", rulesPath + "/x/port"} {
		m.set(at, "theirs")
	}
	m.ledger.noteStranger()
}

// restore loses the cluster. The objects come back with the records of the backup and no status, and Git brings them up to date.
func (m *meddling) restore() {
	if m.backup == nil {
		return
	}
	m.leader.stop()
	m.loseRecords()
	for _, o := range m.cluster.objects {
		m.cluster.update(o, func(o *Widget) { o.Finalizers, o.DeletionTimestamp = nil, new(metav1.Now()) })
	}
	for _, old := range m.backup.objects {
		if slices.Contains(m.git.manifests, keyOf(old)) {
			o := m.manifest(keyOf(old))
			o.Finalizers = old.Finalizers
			maps.Copy(o.Annotations, recordOf(old))
			m.cluster.create(o)
			maps.Copy(m.ledger.ours, m.backup.ours)
		}
	}
}
