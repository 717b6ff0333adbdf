package adapter

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/expression"
	"github.com/putless/putless/pkg/rules"
)

// visited ends a cycle of resourceRefs.
type visited map[v1alpha1.ResourceRef]bool

// isSecret reports whether a reference names a Secret, a place for a secret, or a place that its source fills from either.
// It goes by the specs alone. What only the value can tell is in a sharedValue.
func (a *adapter) isSecret(ctx context.Context, obj *v1alpha1.ARMResource, r armresource.Reference, seen visited) (bool, error) {
	ref := r.ResourceRef
	if ref == nil || ref.Path == armresource.IDPath || seen[*ref] {
		return r.SecretKeyRef != nil, nil
	}
	seen[*ref] = true
	source, err := a.sibling(ctx, obj, ref.Name)
	if source == nil {
		return secret.Test{}.Place(string(ref.Path)), err
	}
	if (secret.Test{Ruled: a.rulesOf(source).Sensitive}).Place(string(ref.Path)) {
		return true, nil
	}
	for i, from := range source.Spec.ValuesFrom {
		if !overlap(from.Path, ref.Path) {
			continue
		}
		if secret, err := a.fillsSecret(ctx, source, i, seen); secret || err != nil {
			return secret, err
		}
	}
	return false, nil
}

// rulesOf returns the rules of an object that may be another than the one being synced.
func (a *adapter) rulesOf(obj *v1alpha1.ARMResource) *rules.Set {
	set := cmp.Or(a.catalog, rules.Builtin()).For(obj.Spec.Type, obj.Spec.APIVersion)
	return goal.WithOwnRules(set, armresource.OwnRules(&obj.Spec), obj.Annotations)
}

// fillsSecret reports whether an entry of valuesFrom derives from a secret.
func (a *adapter) fillsSecret(ctx context.Context, obj *v1alpha1.ARMResource, index int, seen visited) (bool, error) {
	for _, r := range armresource.ReferencesBehind(&obj.Spec, index) {
		if secret, err := a.isSecret(ctx, obj, r, seen); secret || err != nil {
			return secret, err
		}
	}
	return false, nil
}

// overlap reports whether one path may lead into the other. Azure changes the case of names, and the order of elements.
func overlap(a, b v1alpha1.Pointer) bool {
	for a != "" && b != "" {
		var first, second string
		first, a = cutSegment(a)
		second, b = cutSegment(b)
		if !strings.EqualFold(first, second) && !mayBeOneElement(first, second) {
			return false
		}
	}
	return true
}

func cutSegment(path v1alpha1.Pointer) (segment string, rest v1alpha1.Pointer) {
	segment, _, _ = strings.Cut(string(path[1:]), "/")
	return segment, path[1+len(segment):]
}

// mayBeOneElement takes two different segments. Only selectors of the same member are known to choose different elements.
func mayBeOneElement(first, second string) bool {
	member, _, _ := strings.Cut(first, "=")
	otherMember, _, _ := strings.Cut(second, "=")
	return choosesElement(first) && choosesElement(second) && !strings.EqualFold(member, otherMember)
}

func choosesElement(segment string) bool {
	return strings.Trim(segment, "0123456789") == "" || armresource.IsSelector(segment)
}

// textsOf returns a resolved value's text, which is "" unless it is a string, and then the texts within it.
func textsOf(value any) []string {
	raw, isJSON := value.(json.RawMessage)
	if !isJSON {
		return []string{value.(string)}
	}
	texts := []string{""}
	if json.Unmarshal(raw, &texts[0]) == nil {
		return texts
	}
	for _, v := range (secret.Test{}).Scan(raw) {
		if len(v.Text) >= secret.MinScrubbed && !secret.IsID(v.Text) {
			texts = append(texts, v.Text)
		}
	}
	return texts
}

// withhold returns a tree in which no expression can read what lies at a path, matched as overlap does. The original stays as it is.
func withhold(node any, path v1alpha1.Pointer) any {
	if path == "" {
		return expression.Withheld
	}
	segment, rest := cutSegment(path)
	switch node := node.(type) {
	case map[string]any:
		members, wanted := make(map[string]any, len(node)), jsontext.Pointer("/"+segment).LastToken()
		for name, member := range node {
			if members[name] = member; strings.EqualFold(name, wanted) {
				members[name] = withhold(member, rest)
			}
		}
		return members
	case []any:
		elements := make([]any, len(node))
		for i, element := range node {
			elements[i] = withhold(element, rest)
		}
		return elements
	}
	return node
}
