package remedy

import (
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules/rulefile"
)

// Guess is Find for a drift of which only the request and the paths are known. It makes up the two bodies.
// It has no rule for an array, where a path does not tell a new order from a new value or a new element.
func Guess(d Drift) (rulefile.Spec, error) {
	mask, err := fingerprint.NewMask(d.Rules, d.Request)
	if err != nil {
		return rulefile.Spec{}, err
	}
	tree, err := mask.Tree(d.Request)
	if err != nil {
		return rulefile.Spec{}, err
	}
	for value, body := range []*[]byte{&d.Baseline, &d.Observed} {
		for _, path := range d.Paths {
			pointer := jsontext.Pointer(path)
			if ShapeOf(pointer) != pointer || !setScalar(tree, slices.Collect(pointer.Tokens()), value) {
				return rulefile.Spec{}, ErrNoRule
			}
		}
		if *body, err = json.Marshal(tree); err != nil {
			return rulefile.Spec{}, err
		}
	}
	return Find(d)
}

// setScalar reports false if the path leads through anything but objects, or to a container.
func setScalar(tree any, path []string, value int) bool {
	object, ok := tree.(map[string]any)
	switch {
	case !ok || len(path) == 0 || len(path) == 1 && isContainer(object[path[0]]):
		return false
	case len(path) == 1:
		object[path[0]] = value
		return true
	case object[path[0]] == nil:
		object[path[0]] = map[string]any{}
	}
	return setScalar(object[path[0]], path[1:], value)
}
