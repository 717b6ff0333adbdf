package armresource

import (
	"fmt"
	"iter"
	"slices"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/internal/expression"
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
	return inputsOf(spec, from.Expression)
}

// inputsOf returns the inputs that an expression reads. For a broken one that is all: Azure may still hold what it gave before its edit.
func inputsOf(spec *v1alpha1.ARMResourceSpec, text v1alpha1.Expression) (read []Reference) {
	program, err := expression.Compile(string(text))
	for i, in := range spec.Inputs {
		if err != nil || slices.Contains(program.Inputs(), in.Name) {
			read = append(read, Reference{in, i})
		}
	}
	return read
}

// ReferencesInUse returns those that the name and the body are made of, and if asked, the exports.
func ReferencesInUse(spec *v1alpha1.ARMResourceSpec, withExports bool) (used []Reference) {
	if spec.NameFrom != nil {
		used = inputsOf(spec, spec.NameFrom.Expression)
	}
	for i := range spec.ValuesFrom {
		used = append(used, ReferencesBehind(spec, i)...)
	}
	for _, export := range spec.Exports {
		if withExports && export.Expression != "" {
			used = append(used, inputsOf(spec, export.Expression)...)
		}
	}
	return used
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
