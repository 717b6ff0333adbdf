package adapter

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/expression"
	"github.com/putless/putless/pkg/state"
)

// sharedValue is a part of what Azure shows for one object, on its way to another. It is judged where it is read,
// since only the whole body, the rules and the record of its source can tell what is a secret in it.
type sharedValue struct {
	// json is nil where Azure has no value.
	json json.RawMessage
	// secrets are the texts of those in it. If there are any, public is its tree with expression.Withheld in their places.
	secrets []string
	public  any
}

// forReference returns a value that holds secrets as resolve does. An expression may still read the other members of an object.
func (v sharedValue) forReference(r armresource.Reference) (value any, secrets []string, err error) {
	switch {
	case v.public == expression.Withheld:
		return v.json, v.secrets, nil
	case r.Name != "":
		return v.public, nil, nil
	}
	return v.json, append([]string{""}, v.secrets...), nil
}

// shown is the body that Azure shows for an object, as two trees. The public one has expression.Withheld in the place of each secret.
type shown struct{ whole, public any }

func (a *adapter) findSecrets(obj *v1alpha1.ARMResource, body []byte) (s shown, err error) {
	record, _ := state.Recall(a.key, string(obj.UID), client.ObjectKeyFromObject(obj).String(), obj.Annotations) // One that cannot be read tells of no secret.
	secrets := record.SecretsIn(a.key, a.rulesOf(obj), body)
	if a.blind && armresource.MayShowFormerSecrets(obj) {
		secrets = secret.Test{}.Scan(body) // Any value may be one.
	}
	if s.whole, err = armresource.DecodeReply(body); err != nil || len(secrets) == 0 {
		return shown{s.whole, s.whole}, err
	}
	s.public, err = armresource.DecodeReply(body)
	for _, v := range secrets {
		if err == nil {
			s.public, err = armresource.Set(s.public, v1alpha1.Pointer(v.Path), expression.Withheld)
		}
	}
	return s, err
}

func (s shown) at(path v1alpha1.Pointer) (shared sharedValue, err error) {
	value, public := armresource.Lookup(s.whole, path), armresource.Lookup(s.public, path)
	if value == nil {
		return sharedValue{}, nil
	}
	if public == nil {
		public = expression.Withheld // The path chooses an element by a secret.
	}
	if shared.secrets = withheldFrom(value, public); shared.secrets != nil {
		shared.public = public
	}
	shared.json, err = jsonutil.Encode(value)
	return shared, err
}

// pick returns the value at each wanted path of the body that Azure shows for an object.
func (a *adapter) pick(obj *v1alpha1.ARMResource, body []byte, wanted referrersByPath) (map[v1alpha1.Pointer]sharedValue, error) {
	s, err := a.findSecrets(obj, body)
	if err != nil {
		return nil, err
	}
	values := map[v1alpha1.Pointer]sharedValue{}
	for path := range wanted {
		if values[path], err = s.at(path); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// withheldFrom returns the texts of a tree that its public twin lacks.
func withheldFrom(value, public any) (texts []string) {
	switch value := value.(type) {
	case map[string]any:
		members, isTwin := public.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if isTwin {
				public = members[name]
			}
			texts = append(texts, withheldFrom(value[name], public)...)
		}
	case []any:
		elements, isTwin := public.([]any)
		for i, element := range value {
			if isTwin {
				public = elements[i]
			}
			texts = append(texts, withheldFrom(element, public)...)
		}
	default:
		if public == expression.Withheld {
			return []string{fmt.Sprint(value)}
		}
	}
	return texts
}
