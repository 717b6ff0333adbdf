package adapter

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
	"unicode/utf8"
	"unique"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/operator/internal/export"
	"github.com/putless/putless/pkg/reconciler"
)

func (a *adapter) Desire(ctx context.Context, obj *v1alpha1.ARMResource) (reconciler.Desired, error) {
	desired, err := declared(&obj.Spec)
	if err != nil {
		return reconciler.Desired{}, reconciler.Invalid(reasonInvalidSpec, err)
	}
	if c := a.current(obj).compiled; c != nil && c.err != nil {
		return desired, c.err
	}
	if err := a.checkTargets(obj); err != nil {
		return desired, err
	}
	if err := a.awaitDependencies(ctx, obj); err != nil {
		return desired, err
	}
	own := weight.Of(desired.Body)
	if err := own.Check(weight.Request); err != nil {
		return desired, reconciler.Invalid(reasonInvalidBody, fmt.Errorf("spec.body %w", err))
	}
	if err := makeRoom(ctx, own); err != nil {
		return desired, err
	}
	if len(obj.Spec.ValuesFrom) > 0 {
		if err := a.fill(ctx, obj, &desired); err != nil {
			return desired, err
		}
	}
	return desired, a.checkClash(ctx, obj, desired.Body)
}

// declared returns all that the spec says by itself.
func declared(spec *v1alpha1.ARMResourceSpec) (desired reconciler.Desired, err error) {
	if desired.Body = spec.Body.Raw; desired.Body == nil {
		desired.Body = []byte("{}")
	}
	if desired.SyncPeriod, err = armresource.ParsePeriod(spec.SyncPeriod); err != nil {
		return desired, fmt.Errorf("spec.syncPeriod: %w", err)
	}
	if spec.MaxAge != "" {
		if desired.MaxAge, err = time.ParseDuration(spec.MaxAge); err != nil {
			return desired, fmt.Errorf("spec.maxAge: %w", err)
		}
	}
	desired.Rules = armresource.OwnRules(spec)
	return desired, export.CheckMetadata(spec.Exports)
}

func (*adapter) Rules(obj *v1alpha1.ARMResource) []byte { return armresource.OwnRules(&obj.Spec) }

// fill sets each of valuesFrom in the desired body. It stops at the first value with which they alone are too much for a request.
func (a *adapter) fill(ctx context.Context, obj *v1alpha1.ARMResource, desired *reconciler.Desired) error {
	body, err := jsonutil.Decode(desired.Body)
	if err != nil {
		return reconciler.Invalid(reasonInvalidSpec, fmt.Errorf("spec.body: %w", err))
	}
	places, err := armresource.CheckPlaces(body, obj.Spec.ValuesFrom)
	if err != nil {
		return reconciler.Invalid(reasonInvalidSpec, err)
	}
	var filled weight.Weight
	reads, run := sourceReads{}, &evaluation{}
	for i, place := range places {
		value, secrets, err := a.valueFrom(ctx, obj, i, reads, run)
		if err != nil {
			return err
		}
		text, err := jsonutil.Encode(value) // As text it takes a fraction of the memory of its tree.
		if err != nil {
			return err
		}
		added := weight.Of(text)
		added.Values = max(added.Values, len(secrets)) // Each part of a secret gets a path too.
		filled = filled.Plus(added.At(string(place)))
		if err := filled.Check(weight.Request); err != nil {
			return reconciler.Invalid(reasonInvalidBody, fmt.Errorf("spec.valuesFrom[%d]: with this value the body %w", i, err))
		}
		if err := makeRoom(ctx, filled); err != nil {
			return err
		}
		desired.Secrets = append(desired.Secrets, secretsAt(place, secrets)...)
		if body, err = armresource.Set(body, place, json.RawMessage(text)); err != nil {
			return reconciler.Invalid(reasonInvalidSpec, fmt.Errorf("spec.valuesFrom[%d].path: %w", i, err))
		}
	}
	desired.Body, err = jsonutil.Encode(body)
	return err
}

// valueFrom returns the value of one entry of valuesFrom, and its secrets as resolve does.
func (a *adapter) valueFrom(ctx context.Context, obj *v1alpha1.ARMResource, index int, reads sourceReads, run *evaluation) (any, []string, error) {
	from := &obj.Spec.ValuesFrom[index]
	if from.Expression != "" {
		return a.computeValue(ctx, obj, index, reads, run)
	}
	return a.resolve(ctx, obj, armresource.ValueReference(index, from), reads)
}

// secretsAt gives each part of a secret a path of its own, below that of the whole. Azure may quote a part alone.
func secretsAt(path v1alpha1.Pointer, texts []string) (secrets []reconciler.Secret) {
	for i, text := range texts {
		secrets = append(secrets, reconciler.Secret{Path: string(path), Value: text})
		if i > 0 {
			secrets[i].Path += fmt.Sprint("/", i)
		}
	}
	return secrets
}

func (a *adapter) heldValue(ctx context.Context, obj *v1alpha1.ARMResource, field string, ref armresource.DataRef, key string) (string, error) {
	if ref.Kind == armresource.Secret && a.isReserved(obj, ref.Name) {
		return "", reconciler.Invalid(reasonSecretRefused,
			fmt.Errorf("%s: %s is the operator's own, and is never sent to Azure: put the value in another Secret", field, ref))
	}
	in, err := a.input(ctx, obj, ref)
	if err != nil {
		return "", fmt.Errorf("%s: reading %s: %w", field, ref, err)
	}
	if m := a.memoryOf(obj); m.heldBytes() > maxDataBytes {
		m.inputs = nil
		return "", reconciler.Invalid(reasonInvalidValue, fmt.Errorf("%s: with %s, the keys that this object reads are %w", field, ref, errTooMuchData))
	}
	switch value, ok := in.data[key]; {
	case in.resourceVersion == "":
		return "", reconciler.Waiting(reasonWaitingForValue, fmt.Errorf("%s: %s does not exist in this namespace", field, ref))
	case !ok:
		return "", reconciler.Waiting(reasonWaitingForValue, fmt.Errorf("%s: %s has no key %q", field, ref, key))
	case !utf8.ValidString(value.Value()):
		return "", reconciler.Invalid(reasonInvalidValue,
			fmt.Errorf("%s: key %q of %s is not UTF-8 text, so JSON cannot carry it: store it as base64 text", field, key, ref))
	default:
		return value.Value(), awaitExporter(obj, field, ref, key, in.drifted)
	}
}

// input returns the keys that obj uses from ref, or the zero input if ref does not exist.
// It asks the API server only when the watch has seen another version.
func (a *adapter) input(ctx context.Context, obj *v1alpha1.ARMResource, ref armresource.DataRef) (input, error) {
	m := a.memoryOf(obj)
	version, err := ref.CachedVersion(ctx, a.cache, obj.Namespace)
	if known := m.inputs[ref]; err != nil || known.resourceVersion == version {
		return known, err
	}
	delete(m.inputs, ref)
	whole := ref.Object(obj.Namespace)
	if err := a.api.Get(ctx, client.ObjectKeyFromObject(whole), whole); err != nil {
		return input{}, client.IgnoreNotFound(err)
	}
	in, data := input{resourceVersion: whole.GetResourceVersion(), data: map[string]unique.Handle[string]{}}, armresource.DataOf(whole)
	in.drifted = armresource.DriftedKeysIn(whole.GetAnnotations())
	for r := range armresource.References(&obj.Spec) {
		used, key, _ := r.Held()
		if value, ok := data[key]; ok && used == ref {
			in.data[key] = unique.Make(string(value))
			delete(data, key) // The spec may name it hundreds of times.
		}
	}
	if m.inputs == nil {
		m.inputs = map[armresource.DataRef]input{}
	}
	m.inputs[ref] = in
	return in, nil
}

// resolve returns a string, a json.RawMessage or, for an input that holds secrets, a tree without them.
// If that is a secret, secrets has its text, and then those of its parts.
func (a *adapter) resolve(ctx context.Context, obj *v1alpha1.ARMResource, r armresource.Reference, reads sourceReads) (value any, secrets []string, err error) {
	if ref, key, ok := r.Held(); ok {
		value, err = a.heldValue(ctx, obj, r.Field(), ref, key)
	} else {
		value, err = a.resourceValue(ctx, obj, r.Field()+".resourceRef", r.ResourceRef, reads)
	}
	if err != nil {
		return nil, nil, err
	}
	secret, err := a.isSecret(ctx, obj, r, visited{})
	if shared, ok := value.(sharedValue); ok {
		if value = shared.json; !secret && shared.public != nil {
			return shared.forReference(r)
		}
	}
	if !secret {
		return value, nil, err
	}
	return value, textsOf(value), nil
}
