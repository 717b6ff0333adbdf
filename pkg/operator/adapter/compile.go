package adapter

import (
	"errors"
	"fmt"
	"slices"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/expression"
	"github.com/putless/putless/pkg/reconciler"
)

const nameField = "spec.nameFrom"

// compiled holds the expressions of one generation.
type compiled struct {
	programs map[v1alpha1.Expression]*expression.Program
	// err is the first fault in any of them, so that a broken export holds up the PUT too.
	err error
	// self is the resource as it was last located.
	self expression.Address
}

func hasExpressions(spec *v1alpha1.ARMResourceSpec) bool {
	return spec.NameFrom != nil ||
		slices.ContainsFunc(spec.ValuesFrom, func(from v1alpha1.ValueFrom) bool { return from.Expression != "" }) ||
		slices.ContainsFunc(spec.Exports, func(export v1alpha1.Export) bool { return export.Expression != "" })
}

// current returns the object's memory, less what belongs to an earlier generation. Only the object's own sync may call it.
func (a *adapter) current(obj *v1alpha1.ARMResource) *memory {
	m := a.memoryOf(obj)
	if m.generation != obj.Generation {
		m.generation, m.inputs, m.compiled = obj.Generation, nil, nil // the spec may name other keys now
	}
	if m.compiled == nil && hasExpressions(&obj.Spec) {
		m.compiled = compileAll(&obj.Spec)
	}
	return m
}

func compileAll(spec *v1alpha1.ARMResourceSpec) *compiled {
	c := &compiled{programs: map[v1alpha1.Expression]*expression.Program{}}
	var budget expression.Budget
	add := func(field string, text v1alpha1.Expression, at place) {
		if text != "" && c.err == nil {
			c.programs[text], c.err = at.compile(spec, field, text, &budget)
		}
	}
	if spec.NameFrom != nil {
		add(nameField, spec.NameFrom.Expression, namePlace)
	}
	for i, from := range spec.ValuesFrom {
		add(fmt.Sprintf("spec.valuesFrom[%d]", i), from.Expression, place{})
	}
	for i, export := range spec.Exports {
		add(fmt.Sprintf("spec.exports[%d]", i), export.Expression, exportPlace(export))
	}
	return c
}

// place says what an expression may read where it stands.
type place struct {
	resource, reply bool
	// refuses, if set, returns the reason why an input cannot be used.
	refuses func(armresource.Reference) error
}

// namePlace keeps a name free of secrets, and of whatever Azure could come to say differently.
var namePlace = place{refuses: func(r armresource.Reference) error {
	if r.SecretKeyRef != nil || r.ResourceRef != nil && r.ResourceRef.Path != armresource.IDPath {
		return errors.New("a name can only be made of keys of ConfigMaps, and the /id of ARMResources")
	}
	return nil
}}

var errSecretInConfigMap = errors.New("a value that derives from a secret may not go to a ConfigMap: use secretName")

func exportPlace(export v1alpha1.Export) place {
	return place{resource: true, reply: export.Action != "", refuses: func(r armresource.Reference) error {
		if r.SecretKeyRef != nil && export.ConfigMapName != "" {
			return errSecretInConfigMap
		}
		return nil
	}}
}

func (at place) compile(spec *v1alpha1.ARMResourceSpec, field string, text v1alpha1.Expression, budget *expression.Budget) (*expression.Program, error) {
	program, err := budget.Compile(string(text))
	if err == nil {
		err = at.check(spec, program)
	}
	if err != nil {
		return nil, invalidExpression(field, err)
	}
	return program, nil
}

func (at place) check(spec *v1alpha1.ARMResourceSpec, program *expression.Program) error {
	switch {
	case program.Reads(expression.Resource) && !at.resource:
		return errors.New("reads resource, which only an export has")
	case program.Reads(expression.Reply) && !at.reply:
		return errors.New("reads reply, which only an export with an action has")
	}
	for _, name := range program.Inputs() {
		r, ok := armresource.InputNamed(spec, name)
		if !ok {
			return fmt.Errorf("reads inputs.%s, which spec.inputs does not have", name)
		}
		if at.refuses == nil {
			continue
		}
		if err := at.refuses(r); err != nil {
			return fmt.Errorf("reads inputs.%s, and %w", name, err)
		}
	}
	return nil
}

// invalidExpression takes a cause that reads as the rest of a sentence.
func invalidExpression(field string, cause error) error {
	return reconciler.Invalid(reasonInvalidExpression, fmt.Errorf("%s.expression %w", field, cause))
}
