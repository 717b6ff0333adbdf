package armresource

import (
	"fmt"
	"iter"
	"slices"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// Reference is an entry of valuesFrom or of inputs that takes a value from another object. Only one of inputs has a name.
type Reference struct {
	v1alpha1.Input
	Index int
}

// ValueReference returns the reference of an entry of valuesFrom that has no expression.
func ValueReference(index int, from *v1alpha1.ValueFrom) Reference {
	return Reference{v1alpha1.Input{SecretKeyRef: from.SecretKeyRef, ConfigMapKeyRef: from.ConfigMapKeyRef, ResourceRef: from.ResourceRef}, index}
}

// InputNamed is not ok if the spec has no such input.
func InputNamed(spec *v1alpha1.ARMResourceSpec, name string) (ref Reference, ok bool) {
	i := slices.IndexFunc(spec.Inputs, func(in v1alpha1.Input) bool { return in.Name == name })
	if i < 0 {
		return Reference{}, false
	}
	return Reference{spec.Inputs[i], i}, true
}

// References yields all that a spec has.
func References(spec *v1alpha1.ARMResourceSpec) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for i := range spec.ValuesFrom {
			if from := &spec.ValuesFrom[i]; from.Expression == "" && !yield(ValueReference(i, from)) {
				return
			}
		}
		for i, in := range spec.Inputs {
			if !yield(Reference{in, i}) {
				return
			}
		}
	}
}

// ReferencesBehind returns those that an entry of valuesFrom is made of.
func ReferencesBehind(spec *v1alpha1.ARMResourceSpec, index int) []Reference {
	from := &spec.ValuesFrom[index]
	if from.Expression == "" {
		return []Reference{ValueReference(index, from)}
	}
	return inputsOf(spec, 1+index)
}

// ReferencesInUse returns those that the name and the body are made of, and if asked, the exports. It has each once.
func ReferencesInUse(spec *v1alpha1.ARMResourceSpec, withExports bool) (used []Reference) {
	for r := range References(spec) {
		if r.Name == "" {
			used = append(used, r)
		}
	}
	var positions []int
	for position, text := range expressionsOf(spec) {
		if text != "" && (withExports || position <= len(spec.ValuesFrom)) {
			positions = append(positions, position)
		}
	}
	return append(used, inputsOf(spec, positions...)...)
}

// Field returns the place in the spec, for messages.
func (r Reference) Field() string {
	if r.Name == "" {
		return fmt.Sprintf("spec.valuesFrom[%d]", r.Index)
	}
	return fmt.Sprintf("spec.inputs[%d]", r.Index)
}

// Held returns the Secret or ConfigMap and the key that it names. It is not ok for a resourceRef.
func (r Reference) Held() (ref DataRef, key string, ok bool) {
	if source := r.SecretKeyRef; source != nil {
		return DataRef{Secret, string(source.Name)}, string(source.Key), true
	}
	if source := r.ConfigMapKeyRef; source != nil {
		return DataRef{ConfigMap, string(source.Name)}, string(source.Key), true
	}
	return DataRef{}, "", false
}
