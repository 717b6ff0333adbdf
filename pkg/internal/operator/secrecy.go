package operator

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/core/secret"
	"github.com/putless/putless/pkg/internal/format/expression"
	"github.com/putless/putless/pkg/rules"
)

// byName tells a secret by its name alone, such as password.
var byName = new(rules.Set).Sensitive

// visited ends a cycle of resourceRefs.
type visited map[v1alpha1.ResourceRef]bool

// isSecret reports whether a reference names a Secret, a value whose name suggests one, or a place that its source fills from either.
func (a *adapter) isSecret(ctx context.Context, obj *v1alpha1.ARMResource, r reference, seen visited) (bool, error) {
	ref := r.ResourceRef
	switch {
	case ref == nil || ref.Path == idPath || seen[*ref]:
		return r.SecretKeyRef != nil, nil
	case byName(string(ref.Path)):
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
	for _, r := range referencesBehind(&obj.Spec, index) {
		if secret, err := a.isSecret(ctx, obj, r, seen); secret || err != nil {
			return secret, err
		}
	}
	return false, nil
}

// referencesBehind returns those that an entry of valuesFrom is made of.
func referencesBehind(spec *v1alpha1.ARMResourceSpec, index int) []reference {
	from := &spec.ValuesFrom[index]
	if from.Expression == "" {
		return []reference{valueReference(index, from)}
	}
	program, err := expression.Compile(string(from.Expression))
	var behind []reference
	for i, in := range spec.Inputs {
		// Azure may still hold what a broken expression gave before its edit, from any input.
		if err != nil || slices.Contains(program.Inputs(), in.Name) {
			behind = append(behind, reference{in, i})
		}
	}
	return behind
}

// overlap reports whether one path may lead into the other. Azure changes the case of names, and the order of elements.
func overlap(a, b v1alpha1.Pointer) bool {
	for a != "" && b != "" {
		var first, second string
		first, a = cutSegment(a)
		second, b = cutSegment(b)
		if !strings.EqualFold(first, second) && (!isIndex(first) || !isIndex(second)) {
			return false
		}
	}
	return true
}

func cutSegment(path v1alpha1.Pointer) (segment string, rest v1alpha1.Pointer) {
	segment, _, _ = strings.Cut(string(path[1:]), "/")
	return segment, path[1+len(segment):]
}

func isIndex(segment string) bool { return strings.Trim(segment, "0123456789") == "" }

// secretsIn returns the strings in a JSON value that look like secrets, by their names or their shape.
func secretsIn(value []byte) (secrets []string) {
	found := secret.Scan(value, byName)
	for _, v := range found.Values {
		if v.Sensitive || found.Named(v.Path) || secret.HasCredential(v.Text) {
			secrets = append(secrets, v.Text)
		}
	}
	return secrets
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
