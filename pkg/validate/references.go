package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/finding"
	"github.com/putless/putless/pkg/rules/biceptypes"
)

func didYouMean(name string, candidates []string) string {
	if nearest := textutil.Nearest(name, slices.Sorted(slices.Values(candidates))); nearest != "" {
		return fmt.Sprintf(" Did you mean %s?", nearest)
	}
	return ""
}

// sibling is nil for an object that is not in the files, or that is broken.
func (s *subject) sibling(name v1alpha1.ObjectName) *subject {
	return s.subjects[armresource.SiblingKey(s.ARMResource, name)]
}

// checkReferences only warns of what is missing, since the cluster may have it.
func (s *subject) checkReferences() {
	if parent := s.Spec.Parent; parent != nil && parent.Name != "" {
		s.checkSibling(parent.Name, "/spec/parent/name")
	}
	for i, on := range s.Spec.DependsOn {
		s.checkSibling(on.Name, pointerTo(fmt.Sprintf("spec.dependsOn[%d].name", i)))
	}
	for r := range armresource.References(&s.Spec) {
		if ref, key, held := r.Held(); held {
			s.checkKey(DataKey{s.Namespace, ref}, key, pointerTo(r.Field()).AppendToken(map[bool]string{true: "secretKeyRef", false: "configMapKeyRef"}[r.SecretKeyRef != nil]))
			continue
		}
		at := pointerTo(r.Field() + ".resourceRef")
		if s.checkSibling(r.ResourceRef.Name, at+"/name"); s.sibling(r.ResourceRef.Name) != nil {
			s.checkRead(s.sibling(r.ResourceRef.Name), r.ResourceRef.Path, at+"/path")
		}
	}
	for i, export := range s.Spec.Exports {
		if export.Action == "" && export.Path != "" {
			s.checkRead(s, export.Path, pointerTo(fmt.Sprintf("spec.exports[%d].path", i)))
		}
	}
	if cycle := s.wayTo(s, true, map[waiter]bool{}); cycle != nil {
		s.reportf(finding.Error, "/spec", "these objects wait for each other, so none of them would be created: %s", strings.Join(append([]string{s.Name}, cycle...), ", "))
	}
}

func (s *subject) checkSibling(name v1alpha1.ObjectName, at jsontext.Pointer) {
	if _, declared := s.places[placeKey(resourceKind, armresource.SiblingKey(s.ARMResource, name))]; declared {
		return
	}
	var siblings []string
	for other := range s.subjects {
		if other.Namespace == s.Namespace && other.Name != s.Name {
			siblings = append(siblings, other.Name)
		}
	}
	s.reportf(finding.Warning, at, "the files have no ARMResource %q in this namespace, so the cluster must have it.%s", name, didYouMean(string(name), siblings))
}

// checkKey passes over a Secret or a ConfigMap that is not in the files, as few are, unless it looks like a misspelling of one that is.
func (s *subject) checkKey(holder DataKey, key string, at jsontext.Pointer) {
	keys := s.keysOfData()
	if known, declared := keys[holder]; declared && !slices.Contains(known, key) {
		s.reportf(finding.Warning, at+"/key", "the files give %s no key %q.%s", holder.DataRef, key, didYouMean(key, known))
	} else if !declared {
		var names []string
		for other := range keys {
			if other.Namespace == holder.Namespace && other.Kind == holder.Kind {
				names = append(names, other.Name)
			}
		}
		if hint := didYouMean(holder.Name, names); hint != "" {
			s.reportf(finding.Warning, at+"/name", "the files have no %s.%s", holder.DataRef, hint)
		}
	}
}

// keysOfData returns the keys that the files declare or export, for each Secret and ConfigMap.
func (c *checker) keysOfData() map[DataKey][]string {
	if c.dataKeys != nil {
		return c.dataKeys
	}
	c.dataKeys = map[DataKey][]string{}
	for name, data := range c.Data {
		c.dataKeys[name] = slices.AppendSeq(slices.Clone(data.Encrypted), maps.Keys(data.Values))
	}
	for _, resource := range c.Resources {
		for _, export := range resource.Spec.Exports {
			target := DataKey{resource.Namespace, armresource.TargetOf(export)}
			c.dataKeys[target] = append(c.dataKeys[target], string(export.Key))
		}
	}
	return c.dataKeys
}

func (s *subject) checkRead(source *subject, path v1alpha1.Pointer, at jsontext.Pointer) {
	if schema := source.schema.Resource; schema != nil {
		if problem := schema.CheckRead(jsontext.Pointer(path)); problem != nil {
			s.reportf(finding.Warning, at, "%s of %s: %s", problem.Path, source.Spec.Type, problem.Message)
		}
	}
}

// waiter is an object that waits to be Ready, or only for its resource to settle.
type waiter struct {
	*subject
	ready bool
}

// wayTo returns the names along which the object waits for another, or nil.
func (s *subject) wayTo(target *subject, ready bool, seen map[waiter]bool) []string {
	if seen[waiter{s, ready}] {
		return nil
	}
	seen[waiter{s, ready}] = true
	for _, on := range armresource.Prerequisites(s.ARMResource, ready) {
		// An export may read an object that in turn reads this one's resource, since exports come last.
		if next := s.sibling(on.Name); next == target && (on.Ready || seen[waiter{target, false}]) {
			return []string{}
		} else if next != nil {
			if rest := next.wayTo(target, on.Ready, seen); rest != nil {
				return append([]string{next.Name}, rest...)
			}
		}
	}
	return nil
}

// anySubscription stands for the operator's, which the files do not tell.
const anySubscription = "/subscriptions/00000000-0000-0000-0000-000000000000"

// maxParents is more than any ID has. It ends a cycle.
const maxParents = 16

// parentID is not known if some ancestor is not in the files, or is broken.
func (s *subject) parentID(depth int) (id arm.ID, known bool, err error) {
	switch parent := cmp.Or(s.Spec.Parent, &v1alpha1.Parent{ID: anySubscription}); {
	case parent.ID == "/":
		return arm.ID{}, true, nil
	case parent.ID != "":
		id, err = arm.ParseID(parent.ID)
		return id, err == nil, err
	case s.sibling(parent.Name) != nil && depth < maxParents:
		above := s.sibling(parent.Name)
		if id, known, _ = above.parentID(depth + 1); known {
			id, err = arm.NewID(id, above.Spec.Type, above.nameInAzure())
		}
		return id, known && err == nil, nil
	}
	return arm.ID{}, false, nil
}

// nameInAzure makes one up where an expression gives the name.
func (s *subject) nameInAzure() string {
	if s.Spec.NameFrom != nil {
		return "computed-for-" + s.Namespace + "-" + s.Name
	}
	return cmp.Or(s.Spec.Name, s.Name)
}

// checkAddress finds a parent that cannot hold the type, and two objects for one resource.
func (s *subject) checkAddress() {
	parent, known, err := s.parentID(0)
	if err != nil {
		s.reportf(finding.Error, "/spec/parent/id", "%v", err)
	}
	if !known {
		return
	}
	id, err := arm.NewID(parent, s.Spec.Type, s.nameInAzure())
	if _, withAnyName := arm.NewID(parent, s.Spec.Type, "name"); err != nil && withAnyName == nil {
		s.reportf(finding.Error, "/spec/name", "%v", err)
	} else if err != nil {
		s.reportf(finding.Error, "/spec/parent", "spec.type, spec.name and spec.parent make no ARM ID: %v", err)
	}
	may, _ := s.permissions() // checkSpec has reported any error.
	if err != nil || may.Policy == goal.Skip {
		return
	}
	s.checkScope(parent)
	// Each namespace may have a subscription of its own.
	key := strings.Replace(id.Key(), anySubscription, s.Namespace, 1)
	if first := s.owners[key]; first != nil {
		s.reportf(finding.Error, "/metadata/name", "%s at %s stands for the same resource, and only one object can manage it", first.Name, first.Manifest.Place())
	} else {
		s.owners[key] = s
	}
}

// checkScope finds the commonest mistake in an address: a resource with no group.
func (s *subject) checkScope(parent arm.ID) {
	schema := s.schema.Resource
	if schema == nil || strings.Count(s.Spec.Type, "/") > 1 {
		return
	}
	if inGroup := strings.EqualFold(parent.Type(), "Microsoft.Resources/resourceGroups"); schema.Scopes == biceptypes.ResourceGroup && !inGroup {
		s.reportf(finding.Error, "/spec/parent", "a %s lives in a resource group, so spec.parent must name one", s.Spec.Type)
	}
}
