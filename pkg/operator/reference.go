package operator

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/internal/expression"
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

// referencesBehind returns those that an entry of valuesFrom is made of.
func referencesBehind(spec *v1alpha1.ARMResourceSpec, index int) []reference {
	from := &spec.ValuesFrom[index]
	if from.Expression == "" {
		return []reference{valueReference(index, from)}
	}
	return inputsOf(spec, from.Expression)
}

// inputsOf returns the inputs that an expression reads. For a broken one that is all: Azure may still hold what it gave before its edit.
func inputsOf(spec *v1alpha1.ARMResourceSpec, text v1alpha1.Expression) (read []reference) {
	program, err := expression.Compile(string(text))
	for i, in := range spec.Inputs {
		if err != nil || slices.Contains(program.Inputs(), in.Name) {
			read = append(read, reference{in, i})
		}
	}
	return read
}

// referencesInUse returns those that the name and the body are made of, and if asked, the exports.
func referencesInUse(spec *v1alpha1.ARMResourceSpec, withExports bool) (used []reference) {
	if spec.NameFrom != nil {
		used = inputsOf(spec, spec.NameFrom.Expression)
	}
	for i := range spec.ValuesFrom {
		used = append(used, referencesBehind(spec, i)...)
	}
	for _, export := range spec.Exports {
		if withExports && export.Expression != "" {
			used = append(used, inputsOf(spec, export.Expression)...)
		}
	}
	return used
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

// resolve returns a string or a json.RawMessage. If that is a secret, secrets has its text, and then those of its parts.
func (a *adapter) resolve(ctx context.Context, obj *v1alpha1.ARMResource, r reference, reads sourceReads) (value any, secrets []string, err error) {
	if ref, key, ok := r.held(); ok {
		value, err = a.heldValue(ctx, obj, r.field(), ref, key)
	} else {
		value, err = a.resourceValue(ctx, obj, r.field()+".resourceRef", r.ResourceRef, reads)
	}
	if err != nil {
		return nil, nil, err
	}
	if secret, err := a.isSecret(ctx, obj, r, visited{}); !secret {
		return value, nil, err
	}
	return value, textsOf(value), nil
}
