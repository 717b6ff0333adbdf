package expression

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// jsonAdapter converts a tree as it is read. A whole number becomes an int, with all its digits.
type jsonAdapter struct{}

func (a jsonAdapter) NativeToValue(value any) ref.Val {
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return types.Int(whole)
		}
		fraction, _ := value.Float64() // Out of range it is infinite, which toJSON refuses.
		return types.Double(fraction)
	case withheld:
		return types.WrapErr(errWithheld)
	case map[string]any:
		return types.NewStringInterfaceMap(a, value)
	case []any:
		return types.NewDynamicList(a, value)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

func toJSON(value ref.Val) (_ any, err error) {
	switch value := value.(type) {
	case *types.Err:
		return nil, errWithheld // No other error can lie within a map or a list.
	case types.Null:
		return nil, nil
	case types.String, types.Bool, types.Int, types.Uint:
		return value.Value(), nil
	case types.Double:
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return nil, errors.New("gives the wrong type: a number that is not finite")
		}
		return value.Value(), nil
	case traits.Mapper:
		members := map[string]any{}
		for _, key := range sortedKeys(value) {
			if key.Type() != types.StringType {
				return nil, fmt.Errorf("gives the wrong type: a map with a key of type %s, where JSON needs a string", key.Type().TypeName())
			}
			if members[textOf(key)], err = toJSON(value.Get(key)); err != nil {
				return nil, err
			}
		}
		return members, nil
	case traits.Lister:
		elements := []any{}
		for all := value.Iterator(); all.HasNext() == types.True; {
			element, err := toJSON(all.Next())
			if err != nil {
				return nil, err
			}
			elements = append(elements, element)
		}
		return elements, nil
	}
	return nil, fmt.Errorf("gives the wrong type: %s, which JSON does not have", value.Type().TypeName())
}
