package adapter

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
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
	// public is its tree with expression.Withheld in the place of each secret, or nil if it holds none.
	public any
}

// forReference returns a value that holds secrets as resolve does. An expression may still read the other members of an object.
func (v sharedValue) forReference(r armresource.Reference) (value any, secrets []string, err error) {
	if v.public != expression.Withheld && r.Name != "" {
		return v.public, nil, nil
	}
	whole, err := armresource.DecodeReply(v.json)
	if v.public != expression.Withheld {
		secrets = []string{""}
	}
	return v.json, append(secrets, withheldFrom(whole, v.public)...), err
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

// publicAt returns the tree at a path without its secrets, or nil if it holds none.
func (s shown) publicAt(path v1alpha1.Pointer) any {
	value, public := armresource.Lookup(s.whole, path), armresource.Lookup(s.public, path)
	if public == nil {
		public = expression.Withheld // The path chooses an element by a secret.
	}
	if value == nil || withheldFrom(value, public) == nil {
		return nil
	}
	return public
}

// pick returns the value at each wanted path of the body that Azure shows for an object.
func (a *adapter) pick(obj *v1alpha1.ARMResource, body []byte, wanted referrersByPath) (map[v1alpha1.Pointer]sharedValue, error) {
	s, err := a.findSecrets(obj, body)
	if err != nil {
		return nil, err
	}
	values := map[v1alpha1.Pointer]sharedValue{}
	for path, text := range armresource.Pick(s.whole, len(body), maps.Keys(wanted)) {
		values[path] = sharedValue{text, s.publicAt(path)}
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
