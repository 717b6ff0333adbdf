package operator

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// reference is an entry of valuesFrom or of inputs that takes a value from another object. Only one of inputs has a name.
type reference struct {
	v1alpha1.Input
	index int
}

func valueReference(index int, from *v1alpha1.ValueFrom) reference {
	return reference{v1alpha1.Input{SecretKeyRef: from.SecretKeyRef, ConfigMapKeyRef: from.ConfigMapKeyRef, ResourceRef: from.ResourceRef}, index}
}

// inputNamed is not ok if the spec has no such input.
func inputNamed(spec *v1alpha1.ARMResourceSpec, name string) (ref reference, ok bool) {
	i := slices.IndexFunc(spec.Inputs, func(in v1alpha1.Input) bool { return in.Name == name })
	if i < 0 {
		return reference{}, false
	}
	return reference{spec.Inputs[i], i}, true
}

// referencesOf yields all that a spec has.
func referencesOf(spec *v1alpha1.ARMResourceSpec) iter.Seq[reference] {
	return func(yield func(reference) bool) {
		for i := range spec.ValuesFrom {
			if from := &spec.ValuesFrom[i]; from.Expression == "" && !yield(valueReference(i, from)) {
				return
			}
		}
		for i, in := range spec.Inputs {
			if !yield(reference{in, i}) {
				return
			}
		}
	}
}

func (r reference) field() string {
	if r.Name == "" {
		return fmt.Sprintf("spec.valuesFrom[%d]", r.index)
	}
	return fmt.Sprintf("spec.inputs[%d]", r.index)
}

// held returns the Secret or ConfigMap and the key that it names. It is not ok for a resourceRef.
func (r reference) held() (ref dataRef, key string, ok bool) {
	if source := r.SecretKeyRef; source != nil {
		return dataRef{secretKind, string(source.Name)}, string(source.Key), true
	}
	if source := r.ConfigMapKeyRef; source != nil {
		return dataRef{configMapKind, string(source.Name)}, string(source.Key), true
	}
	return dataRef{}, "", false
}

// resolve returns a string or a json.RawMessage, and whether it is a secret.
func (a *adapter) resolve(ctx context.Context, obj *v1alpha1.ARMResource, r reference, reads sourceReads) (value any, secret bool, err error) {
	if ref, key, ok := r.held(); ok {
		text, err := a.heldValue(ctx, obj, r.field(), ref, key)
		return text, ref.kind == secretKind, err
	}
	if value, err = a.resourceValue(ctx, obj, r.field()+".resourceRef", r.ResourceRef, reads); err != nil {
		return nil, false, err
	}
	secret, err = a.isSecret(ctx, obj, r, visited{})
	return value, secret, err
}

// textOf returns "" for a resolved value that is no string.
func textOf(value any) string {
	if raw, ok := value.(json.RawMessage); ok {
		var text string
		_ = json.Unmarshal(raw, &text)
		return text
	}
	text, _ := value.(string)
	return text
}
