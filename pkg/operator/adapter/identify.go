package adapter

import (
	"cmp"
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/expression"
)

// maxVisits is more objects than any ID is made from. It ends a cycle of parents, or of names.
const maxVisits = 64

// Identify is Locate that writes nothing and waits for no parent, so that a child renamed with its parent is recognized.
func (a *adapter) Identify(ctx context.Context, obj *v1alpha1.ARMResource) (arm.ID, error) {
	return a.identify(ctx, obj, new(maxVisits))
}

func (*adapter) MayName(obj *v1alpha1.ARMResource, id arm.ID) bool {
	return armresource.MayName(obj, id)
}

func (a *adapter) identify(ctx context.Context, obj *v1alpha1.ARMResource, visits *int) (id arm.ID, err error) {
	var parent arm.ID
	switch {
	case obj.Status.ID != "" && !mayBeCorrected(obj):
		id, _ = arm.ParseID(obj.Status.ID) // One object's broken status must not hold up the others.
		return id, nil
	case obj.Spec.Parent == nil:
		credential, _, err := a.credentialOf(ctx, obj)
		if err != nil {
			return arm.ID{}, err
		}
		if parent, err = a.subscriptionFor(credential); err != nil {
			return arm.ID{}, err
		}
	case obj.Spec.Parent.Name == "":
		if parent, err = a.parentID(ctx, obj); err != nil {
			return arm.ID{}, err
		}
	default:
		if parent, err = a.identifySibling(ctx, obj, obj.Spec.Parent.Name, visits); parent.IsZero() {
			return arm.ID{}, err
		}
	}
	name, err := a.identifyName(ctx, obj, parent, visits)
	if name == "" {
		return arm.ID{}, err
	}
	return idUnder(parent, obj, name)
}

func (a *adapter) identifySibling(ctx context.Context, obj *v1alpha1.ARMResource, name v1alpha1.ObjectName, visits *int) (arm.ID, error) {
	named, err := a.sibling(ctx, obj, name)
	if *visits--; named == nil || *visits < 0 {
		return arm.ID{}, err
	}
	return a.identify(ctx, named, visits)
}

// identifyName is nameOf without the object's memory, which belongs to its own sync. It returns "" while an input is missing.
func (a *adapter) identifyName(ctx context.Context, obj *v1alpha1.ARMResource, parent arm.ID, visits *int) (string, error) {
	if obj.Spec.NameFrom == nil {
		return cmp.Or(obj.Spec.Name, obj.Name), nil
	}
	program, err := namePlace.compile(&obj.Spec, nameField, obj.Spec.NameFrom.Expression, &expression.Budget{})
	if err != nil {
		return "", err
	}
	args, size := arguments{values: map[string]any{}}, 0
	for _, name := range program.Inputs() {
		r, _ := armresource.InputNamed(&obj.Spec, name)
		ref, key, held := r.Held()
		if !held {
			id, err := a.identifySibling(ctx, obj, r.ResourceRef.Name, visits)
			if args.values[name] = id.String(); id.IsZero() {
				return "", err
			}
			continue
		}
		whole := ref.Object(obj.Namespace)
		err := a.api.Get(ctx, client.ObjectKeyFromObject(whole), whole)
		value, ok := armresource.DataOf(whole)[key]
		if args.values[name] = string(value); !ok {
			return "", client.IgnoreNotFound(err)
		}
		if size += len(value); size > maxDataBytes {
			return "", invalidExpression(nameField, fmt.Errorf("reads keys that are %w", errTooMuchData))
		}
	}
	return computeName(program, parent, args)
}
