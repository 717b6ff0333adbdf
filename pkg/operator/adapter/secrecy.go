package adapter

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/expression"
)

// byLooks tells a secret by its name and its text, since the rules of another object's resource are not at hand.
var byLooks secret.Test

// visited ends a cycle of resourceRefs.
type visited map[v1alpha1.ResourceRef]bool

// isSecret reports whether a reference names a Secret, a value whose name suggests one, or a place that its source fills from either.
func (a *adapter) isSecret(ctx context.Context, obj *v1alpha1.ARMResource, r armresource.Reference, seen visited) (bool, error) {
	ref := r.ResourceRef
	switch {
	case ref == nil || ref.Path == armresource.IDPath || seen[*ref]:
		return r.SecretKeyRef != nil, nil
	case byLooks.Place(string(ref.Path)):
		return true, nil
	}
	seen[*ref] = true
	source, err := a.sibling(ctx, obj, ref.Name)
	if source == nil {
		return false, err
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

// minSecretPart keeps a short part of a secret, such as "1", from being redacted all over a message.
const minSecretPart = 4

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
	for _, v := range byLooks.Scan(raw) {
		if len(v.Text) >= minSecretPart && !secret.IsID(v.Text) {
			texts = append(texts, v.Text)
		}
	}
	return texts
}

// withholdSecretsIn returns the tree of a JSON value, less the members that look like secrets by their names or their shape.
// If an expression could read them, its result would be a secret, and nothing in the spec would show that.
func withholdSecretsIn(raw []byte) (any, error) {
	tree, err := armresource.DecodeReply(raw)
	for _, v := range byLooks.Scan(raw) {
		if err == nil && v.Path != "" && v.Secret() {
			tree, err = armresource.Set(tree, v1alpha1.Pointer(v.Path), expression.Withheld)
		}
	}
	return tree, err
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
