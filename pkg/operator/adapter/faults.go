package adapter

import (
	"fmt"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/operator/armresource"
)

// Faults returns what the operator would refuse in a spec, whatever the cluster holds. Each error begins with its field.
func Faults(spec *v1alpha1.ARMResourceSpec) (faults []error) {
	desired, err := declared(spec)
	if err != nil {
		faults = append(faults, err)
	}
	if err := compileAll(spec).err; err != nil {
		faults = append(faults, err)
	}
	if err := weight.Of(desired.Body).Check(weight.Request); err != nil {
		return append(faults, fmt.Errorf("spec.body %w", err))
	}
	body, _ := jsonutil.Decode(desired.Body) // It is part of a manifest that has been parsed.
	places, err := armresource.CheckPlaces(body, spec.ValuesFrom)
	if err != nil {
		faults = append(faults, err)
	}
	for i, place := range places {
		if _, err := armresource.Set(body, place, ""); err != nil {
			return append(faults, fmt.Errorf("spec.valuesFrom[%d].path: %w", i, err))
		}
	}
	return faults
}
