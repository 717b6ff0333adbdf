package demo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/manifestfile"
)

type manifest = manifestfile.Manifest

var errNoResource = errors.New("no ARMResource found; run the demo without -f to see it on the samples")

// resource is one ARMResource of the demo.
type resource struct {
	manifest
	object v1alpha1.ARMResource // as last read
	id     arm.ID
	label  string
	// computedName is what nameFrom gives, if the files alone say.
	computedName string
	// alwaysPut is set once the operator has said that the type is PUT on every sync.
	alwaysPut bool
}

// watched reports whether the policy is skip.
func (r *resource) watched() bool {
	annotations := r.GetAnnotations()
	return cmp.Or(annotations["putless.dev/reconcile-policy"], annotations["serviceoperator.azure.com/reconcile-policy"]) == "skip"
}

// prepare returns what to apply, made fit for a fresh cluster and a short run.
func prepare(all []manifest, notef func(string, ...any)) ([]manifest, error) {
	var kept []manifest
	sources := map[string]string{}
	timed, resources := 0, 0
	for _, m := range all {
		switch kind := m.GroupVersionKind(); {
		case kind.Kind == "ARMResource" || kind.Group == v1alpha1.GroupVersion.Group:
			resources++
			if dropTimers(m) {
				timed++
			}
		case kind.Group == "" && kind.Kind == "Namespace":
			continue // each one in use is created
		case kind.Group != "" || kind.Kind != "Secret" && kind.Kind != "ConfigMap":
			notef("%s: left out %s %s: the demo applies ARMResources, Secrets and ConfigMaps", m.Source, kind.Kind, m.GetName())
			continue
		}

		// What kubectl get prints belongs to another cluster.
		delete(m.Object, "status")
		for _, field := range strings.Fields("uid resourceVersion generation creationTimestamp deletionTimestamp managedFields ownerReferences finalizers") {
			unstructured.RemoveNestedField(m.Object, "metadata", field)
		}
		m.SetNamespace(cmp.Or(m.GetNamespace(), "default"))

		key := m.GetKind() + "/" + client.ObjectKeyFromObject(m).String()
		if first, seen := sources[key]; seen && m.GetName() != "" {
			return nil, m.Errorf("it is already declared in %s", first)
		}
		sources[key] = m.Source
		kept = append(kept, m)
	}
	if resources == 0 {
		return nil, errNoResource
	}
	if timed > 0 {
		notef("syncPeriod and maxAge are set aside on %s, so that everything syncs every %s", plural(timed, "object"), syncPeriod)
	}
	return kept, nil
}

func dropTimers(m manifest) bool {
	spec, _ := m.Object["spec"].(map[string]any)
	before := len(spec)
	delete(spec, "syncPeriod")
	delete(spec, "maxAge")
	return len(spec) < before
}

// plan is where the resources will be, and what the emulator must hold for them.
type plan struct {
	resources    []*resource
	subscription string
	// seeds are bodies, by ID, of what the files take to exist: parents given by ID, and watched resources.
	seeds map[string]string
	// seeded lists those that have been created and not yet reported. Both are guarded by seeding.
	seeded  []string
	seeding sync.Mutex
}

func newPlan(resources []*resource, applied []manifest) (*plan, error) {
	p := &plan{resources: resources, subscription: subscriptionOf(resources), seeds: map[string]string{}}
	byName := map[types.NamespacedName]*resource{}
	for _, r := range resources {
		byName[client.ObjectKeyFromObject(&r.object)] = r
	}
	declared := map[string]bool{}
	for _, r := range resources {
		if err := cmp.Or(checkReferences(r, resources, applied), p.locate(r, byName, 0)); err != nil {
			return nil, err
		}
		declared[r.id.Key()] = declared[r.id.Key()] || !r.watched()
		r.label = r.object.Name
		if r.object.Namespace != "default" {
			r.label = r.object.Namespace + "/" + r.label
		}
	}
	for _, r := range resources {
		if !declared[r.id.Key()] {
			p.seeds[r.id.String()] = seedBody(r.object.Spec.Body.Raw)
		}
		for id := parentOf(r.id.String()); id != ""; id = parentOf(id) {
			if _, ok := declared[strings.ToLower(id)]; !ok {
				p.seeds[id] = seedBody(nil)
			}
		}
	}
	slices.SortStableFunc(resources, func(a, b *resource) int { return strings.Compare(a.id.Key(), b.id.Key()) })
	return p, nil
}

// subscriptionOf prefers one that the files name, so that a parent given by ID finds a group declared without one.
func subscriptionOf(resources []*resource) string {
	for _, r := range resources {
		if parent := r.object.Spec.Parent; parent != nil {
			if id, err := arm.ParseID(parent.ID); err == nil && id.Subscription() != "" {
				return id.Subscription()
			}
		}
	}
	return armtest.Subscription
}

func (p *plan) locate(r *resource, byName map[types.NamespacedName]*resource, depth int) (err error) {
	var scope arm.ID
	switch parent := r.object.Spec.Parent; {
	case depth > len(byName):
		return r.Errorf("spec.parent.name: its parents form a cycle")
	case parent == nil:
		scope, err = arm.ParseID("/subscriptions/" + p.subscription)
	case parent.Name != "":
		named := byName[types.NamespacedName{Namespace: r.object.Namespace, Name: string(parent.Name)}]
		if named == nil {
			return r.Errorf("spec.parent.name: the files have no ARMResource %q in namespace %q", parent.Name, r.object.Namespace)
		}
		if err := p.locate(named, byName, depth+1); err != nil {
			return err
		}
		scope = named.id
	case parent.ID != "/":
		scope, err = arm.ParseID(parent.ID)
	}
	if err != nil {
		return r.Errorf("spec.parent.id: %w", err)
	}
	if r.object.Spec.NameFrom != nil && r.computedName == "" {
		return r.Errorf("spec.nameFrom: the demo needs each name before it starts, so the files must hold every input of this one")
	}
	if r.id, err = arm.NewID(scope, r.object.Spec.Type, cmp.Or(r.computedName, r.object.Spec.Name, r.object.Name)); err != nil {
		return r.Errorf("spec.type, spec.name and spec.parent make no ARM ID: %w", err)
	}
	return nil
}

// parentOf returns "" for a child of the tenant or of a subscription, which always exist.
func parentOf(id string) string {
	segments := strings.Split(id, "/")[1:]
	segments = segments[:len(segments)-2]
	if n := len(segments); n >= 2 && strings.EqualFold(segments[n-2], "providers") {
		segments = segments[:n-2]
	}
	if len(segments) <= 2 {
		return ""
	}
	return "/" + strings.Join(segments, "/")
}

// seedBody gives a location to a body that declares none, since many types cannot exist without.
func seedBody(declared []byte) string {
	body := map[string]json.RawMessage{"location": []byte(`"westus2"`)}
	_ = json.Unmarshal(declared, &body) // The API server has checked that it is an object, or absent.
	return jsonText(body)
}

// seed creates the seeds whose parents exist by now. One that fails is left for the next call.
func (p *plan) seed(azure *armtest.Server) error {
	p.seeding.Lock()
	defer p.seeding.Unlock()
	for _, id := range slices.Sorted(maps.Keys(p.seeds)) {
		if parent := parentOf(id); parent != "" && !azure.Exists(parent) {
			continue
		}
		if !azure.Exists(id) {
			if err := azure.Put(id, p.seeds[id]); err != nil {
				return fmt.Errorf("creating %s in the emulator: %w", id, err)
			}
			p.seeded = append(p.seeded, id)
		}
		delete(p.seeds, id)
	}
	return nil
}

func (p *plan) takeSeeded() []string {
	p.seeding.Lock()
	defer p.seeding.Unlock()
	seeded := p.seeded
	p.seeded = nil
	return seeded
}
