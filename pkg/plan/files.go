package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/rules/knowntypes"
)

// planFiles is what the manifests declare, of the kinds that bear on Azure.
type planFiles struct {
	resources  map[client.ObjectKey]*v1alpha1.ARMResource
	data       map[dataKey]map[string][]byte
	namespaces map[string]map[string]string // annotations by name
	// places holds the file and line of each object, by placeKey.
	places   map[string]string
	warnings []string
}

const resourceKind = "ARMResource"

func placeKey(kind string, name client.ObjectKey) string { return kind + " " + name.String() }

// readFiles reports every manifest that is broken. The namespace is that of objects that name none.
func readFiles(manifests []manifestfile.Manifest, namespace string) (*planFiles, error) {
	f := &planFiles{
		resources: map[client.ObjectKey]*v1alpha1.ARMResource{}, data: map[dataKey]map[string][]byte{},
		namespaces: map[string]map[string]string{}, places: map[string]string{},
	}
	var problems []error
	for _, m := range manifests {
		if err := f.add(m, client.ObjectKey{Namespace: cmp.Or(m.GetNamespace(), namespace), Name: m.GetName()}); err != nil {
			problems = append(problems, fmt.Errorf("%s: %s %.253q: %w", m.Place(), m.GetKind(), m.GetName(), err))
		}
	}
	if len(problems) == 0 && len(f.places) == 0 {
		return nil, errors.New("the manifests hold no ARMResource, Secret, ConfigMap or Namespace")
	}
	return f, errors.Join(problems...)
}

func (f *planFiles) add(m manifestfile.Manifest, name client.ObjectKey) (err error) {
	switch kind := m.GroupVersionKind(); {
	case kind == v1alpha1.GroupVersion.WithKind(resourceKind):
		err = f.addResource(m, name)
	case strings.EqualFold(kind.Kind, resourceKind), kind.Group == v1alpha1.GroupVersion.Group && kind.Kind != "Baseline":
		return fmt.Errorf("the kind must be %s, and the apiVersion %s", resourceKind, v1alpha1.GroupVersion)
	case kind.Group == "" && (kind.Kind == string(armresource.Secret) || kind.Kind == string(armresource.ConfigMap)):
		err = f.addData(m, dataKey{name.Namespace, armresource.DataRef{Kind: armresource.DataKind(kind.Kind), Name: name.Name}})
	case kind.Group == "" && kind.Kind == "Namespace":
		var namespace corev1.Namespace
		err = decodeStrictly(m, &namespace)
		f.namespaces[name.Name] = namespace.Annotations
	default:
		return nil
	}
	key := placeKey(m.GetKind(), name)
	if first, seen := f.places[key]; seen {
		return fmt.Errorf("it is already declared at %s", first)
	}
	f.places[key] = m.Place()
	for _, annotation := range goal.UnknownAnnotations(m.GetAnnotations()) {
		f.warnf(m, "the annotation %s is unknown, and has no effect", annotation)
	}
	return err
}

func (f *planFiles) warnf(m manifestfile.Manifest, format string, args ...any) {
	f.warnings = append(f.warnings, fmt.Sprintf("%s: %s %s: %s", m.Place(), m.GetKind(), m.GetName(), fmt.Sprintf(format, args...)))
}

func (f *planFiles) addResource(m manifestfile.Manifest, name client.ObjectKey) error {
	obj := &v1alpha1.ARMResource{}
	if err := decodeStrictly(m, obj); err != nil {
		return err
	}
	if err := checkShape(obj); err != nil {
		return err
	}
	obj.Namespace, f.resources[name] = name.Namespace, obj
	if knowntypes.Has(obj.Spec.Type) {
		return nil
	}
	if nearest := knowntypes.Nearest(obj.Spec.Type); nearest != "" {
		f.warnf(m, "the type %s is unknown: did you mean %s?", obj.Spec.Type, nearest)
	} else {
		f.warnf(m, "the type %s is unknown", obj.Spec.Type)
	}
	return nil
}

// checkShape refuses what the adapter relies on the API server to refuse.
func checkShape(obj *v1alpha1.ARMResource) error {
	switch parent := obj.Spec.Parent; {
	case len(validation.IsDNS1123Subdomain(obj.Name)) > 0:
		return errors.New("metadata.name must be lower-case letters, digits, hyphens and dots")
	case obj.Spec.Type == "" || obj.Spec.APIVersion == "":
		return errors.New("spec.type and spec.apiVersion are required")
	case parent != nil && (parent.ID == "") == (parent.Name == ""):
		return errors.New("spec.parent: set exactly one of id and name")
	case obj.Spec.NameFrom != nil && (obj.Spec.Name != "" || obj.Spec.NameFrom.Expression == ""):
		return errors.New("spec.nameFrom needs an expression, and takes the place of spec.name")
	}
	for _, list := range []struct {
		name         string
		length, most int
	}{
		{"valuesFrom", len(obj.Spec.ValuesFrom), 256}, {"inputs", len(obj.Spec.Inputs), 64},
		{"exports", len(obj.Spec.Exports), 64}, {"dependsOn", len(obj.Spec.DependsOn), 64},
	} {
		if list.length > list.most {
			return fmt.Errorf("spec.%s has %d entries, and the limit is %d", list.name, list.length, list.most)
		}
	}
	for i, in := range obj.Spec.Inputs {
		if first, _ := armresource.InputNamed(&obj.Spec, in.Name); in.Name == "" || first.Index != i {
			return fmt.Errorf("spec.inputs[%d] needs a name of its own", i)
		}
		if !exactlyOne(in.SecretKeyRef != nil, in.ConfigMapKeyRef != nil, in.ResourceRef != nil) {
			return fmt.Errorf("spec.inputs[%d]: set exactly one of secretKeyRef, configMapKeyRef and resourceRef", i)
		}
	}
	for i, export := range obj.Spec.Exports {
		if !exactlyOne(export.Path != "", export.Expression != "") {
			return fmt.Errorf("spec.exports[%d]: set exactly one of path and expression", i)
		}
	}
	for i, from := range obj.Spec.ValuesFrom {
		if !exactlyOne(from.SecretKeyRef != nil, from.ConfigMapKeyRef != nil, from.ResourceRef != nil, from.Expression != "") {
			return fmt.Errorf("spec.valuesFrom[%d]: set exactly one of secretKeyRef, configMapKeyRef, resourceRef and expression", i)
		}
		if !strings.HasPrefix(string(from.Path), "/") {
			return fmt.Errorf("spec.valuesFrom[%d].path must be a JSON Pointer, such as /tags/owner", i)
		}
	}
	return nil
}

func exactlyOne(set ...bool) bool {
	first := slices.Index(set, true)
	return first >= 0 && !slices.Contains(set[first+1:], true)
}

func (f *planFiles) addData(m manifestfile.Manifest, name dataKey) error {
	obj := name.Object(name.namespace)
	if err := decodeStrictly(m, obj); err != nil {
		return err
	}
	data := armresource.Merged(armresource.DataOf(obj), nil)
	if secret, ok := obj.(*corev1.Secret); ok {
		for key, value := range secret.StringData {
			data[key] = []byte(value)
		}
	}
	f.data[name] = data
	return nil
}

// strictDecoder has an empty scheme, and so decodes into whatever it is given.
var strictDecoder = kubejson.NewSerializerWithOptions(kubejson.DefaultMetaFactory, runtime.NewScheme(), runtime.NewScheme(), kubejson.SerializerOptions{Strict: true})

// decodeStrictly refuses unknown fields, as kubectl does.
func decodeStrictly(m manifestfile.Manifest, into runtime.Object) error {
	text, err := m.MarshalJSON()
	if err == nil {
		_, _, err = strictDecoder.Decode(text, nil, into)
	}
	return err
}
