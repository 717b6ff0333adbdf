package simulation

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
)

const (
	forceAnnotation     = "putless.dev/force-put"
	asoPolicyAnnotation = "serviceoperator.azure.com/reconcile-policy"
)

// These are for histories of restraints and of values.
const (
	restrain         kind = "set a restraint"
	lift             kind = "lift a restraint"
	liftAllButReport kind = "lift every restraint but report"
	// overrule sets the opposite value, which may or may not lift a restraint that is set higher up.
	overrule kind = "set the opposite of a restraint"
	detach   kind = "set detach-on-delete"
	approve  kind = "set force-put to a new value"
	// midSync and slowRead put the next of those off, into the middle of a pass.
	midSync    kind = "the next setting comes in the middle of a sync"
	slowRead   kind = "the next setting comes during a slow GET"
	unregister kind = "the provider is not registered"
)

// slowReadTime leaves room for other events, and is within the client's time-out.
const slowReadTime = 8 * time.Second

type level int

const (
	asFlag level = iota
	onNamespace
	onObject
)

// restraint is one of the gate's rows, at one level. A flag goes by the name of its annotation.
type restraint struct {
	level
	name, value, opposite string
}

// The restraints, by their N. Adopting only has no flag.
const (
	pauseFlag = iota
	pauseNamespace
	pauseObject
	skipFlag
	skipNamespace
	skipObject
	onlyNamespace
	onlyObject
	reportFlag
	reportNamespace
	reportObject
)

var restraints = []restraint{
	pauseFlag:       {asFlag, pausedAnnotation, "true", "false"},
	pauseNamespace:  {onNamespace, pausedAnnotation, "true", "false"},
	pauseObject:     {onObject, pausedAnnotation, "true", "false"},
	skipFlag:        {asFlag, policyAnnotation, "skip", "manage"},
	skipNamespace:   {onNamespace, policyAnnotation, "skip", "manage"},
	skipObject:      {onObject, policyAnnotation, "skip", "manage"},
	onlyNamespace:   {onNamespace, adoptAnnotation, "only", "true"},
	onlyObject:      {onObject, adoptAnnotation, "only", "true"},
	reportFlag:      {asFlag, onDriftAnnotation, "report", "repair"},
	reportNamespace: {onNamespace, onDriftAnnotation, "report", "repair"},
	reportObject:    {onObject, onDriftAnnotation, "report", "repair"},
}

var restraintHappenings = map[kind]func(w *world, n, serial int){
	restrain:         func(w *world, n, _ int) { r := pick(n, restraints...); w.setSoon(r.level, r.name, r.value) },
	lift:             func(w *world, n, _ int) { r := pick(n, restraints...); w.setSoon(r.level, r.name, "") },
	liftAllButReport: func(w *world, _, _ int) { w.liftAll(onDriftAnnotation) },
	overrule:         func(w *world, n, _ int) { r := pick(n, restraints...); w.setSoon(r.level, r.name, r.opposite) },
	detach: func(w *world, n, _ int) {
		w.setSoon(pick(n, onObject, onNamespace), policyAnnotation, "detach-on-delete")
	},
	approve:  func(w *world, _, serial int) { w.setSoon(onObject, forceAnnotation, strconv.Itoa(serial)) },
	midSync:  func(w *world, n, _ int) { w.settingIn = 1 + n },
	slowRead: func(w *world, _, _ int) { w.readsSlowly = true },
	unregister: func(w *world, n, _ int) {
		w.azure.Inject(armtest.Fault{ID: widgetID, Method: pick(n, http.MethodPut, ""), Status: http.StatusConflict, Code: "MissingSubscriptionRegistration", Count: 2})
	},
}

func init() { maps.Copy(happenings, restraintHappenings) }

// namespace is the metadata of one.
type namespace struct {
	annotations map[string]string
	edits       int
	// consentEnded is when it last lost a consent to adopt.
	consentEnded time.Time
}

func newNamespaces() map[string]*namespace {
	return map[string]*namespace{
		homeNamespace:     {annotations: map[string]string{}},
		otherNamespace:    {annotations: map[string]string{}},
		detachedNamespace: {annotations: map[string]string{asoPolicyAnnotation: "detach-on-delete"}},
	}
}

// readNamespace fills in a Namespace, or its metadata.
func (w *world) readNamespace(name string, into client.Object) {
	into.SetName(name)
	into.SetResourceVersion(fmt.Sprint(1 + w.namespaces[name].edits))
	into.SetAnnotations(maps.Clone(w.namespaces[name].annotations))
}

// setSoon changes a setting now, unless it is to come in the middle of a pass.
func (w *world) setSoon(at level, name, value string) {
	if w.settingIn > 0 || w.readsSlowly {
		w.putOff = append(w.putOff, func() { w.setAt(at, name, value) })
	} else {
		w.setAt(at, name, value)
	}
}

func (w *world) makeSettingsPutOff() {
	for _, set := range w.putOff {
		set()
	}
	w.putOff, w.settingIn = nil, 0
}

// setAt removes the setting if the value is "", and then from every Namespace. It sets one on the Namespace of the oldest manifest.
func (w *world) setAt(at level, name, value string) {
	if w.contender.obeys == nil || !w.contender.obeys(at, name) {
		return
	}
	w.logf("%s is %q at level %d", name, value, at)
	set := func(settings map[string]string) {
		if delete(settings, name); value != "" {
			settings[name] = value
		}
	}
	switch at {
	case asFlag:
		w.flags = maps.Clone(w.flags)
		set(w.flags)
		w.after(0, w.restartForFlags)
	case onNamespace:
		for key, n := range w.namespaces {
			if key != detachedNamespace && (key == w.home() || value == "") {
				if name == adoptAnnotation && n.annotations[name] != "" {
					n.consentEnded = time.Now()
				}
				set(n.annotations)
				n.edits++
			}
		}
	case onObject:
		set(w.git.annotations)
		for _, o := range w.cluster.objects { // A restraint holds those that are being deleted too.
			w.cluster.update(o, func(o *Widget) { set(o.Annotations) })
		}
	}
}

func (w *world) restartForFlags() {
	if w.leader != nil && !maps.Equal(w.leader.flags, w.flags) {
		w.leader.stop()
	}
}

func (w *world) liftAll(spared ...string) {
	for _, r := range restraints {
		if !slices.Contains(spared, r.name) {
			w.setAt(r.level, r.name, "")
		}
	}
}

// dawdle lets the world go on while the process waits for a GET.
func (p *process) dawdle() {
	w := p.world
	w.logf("a GET of %s is slow", p)
	w.readsSlowly, p.waiting = false, true
	w.makeSettingsPutOff()
	w.run(slowReadTime)
	if p.waiting = false; p.ctx.Err() != nil {
		panic(crash{})
	}
}

// inForce is what the settings of all levels come to, by docs/reference/gate.md.
type inForce struct {
	paused, adoptsOnly, reports bool
	policy                      string
}

func (w *world) inForce(flags map[string]string, o *Widget) (f inForce) {
	var adopt, onDrift string
	f.policy = "manage"
	for _, settings := range []map[string]string{flags, w.namespaces[o.Namespace].annotations, o.Annotations} {
		f.paused = f.paused || settings[pausedAnnotation] == "true"
		adopt, onDrift = cmp.Or(settings[adoptAnnotation], adopt), cmp.Or(settings[onDriftAnnotation], onDrift)
		if policy := cmp.Or(settings[policyAnnotation], settings[asoPolicyAnnotation], f.policy); f.policy != "skip" || policy == "manage" {
			f.policy = policy
		}
	}
	f.adoptsOnly, f.reports = adopt == "only", onDrift == "report"
	return f
}

// detaches reports whether the object's policy leaves the resource in Azure, under the flags of the last process to work.
func (w *world) detaches(o *Widget) bool { return w.inForce(w.flagsAtWork, o).policy != "manage" }

// consents allows for the minute by which the reconciler's knowledge of a Namespace lags when it has no watch.
func (w *world) consents(o *Widget) bool {
	n := w.namespaces[o.Namespace]
	return w.setting.AdoptsAll || o.Annotations[adoptAnnotation]+n.annotations[adoptAnnotation] != "" || time.Since(n.consentEnded) <= time.Minute+slowReadTime
}
