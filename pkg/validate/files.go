package validate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/runtime/serializer/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/finding"
)

const resourceKind = "ARMResource"

// Files is what some manifests declare, of the kinds that bear on Azure.
type Files struct {
	Resources map[client.ObjectKey]*Resource
	Data      map[DataKey]*Data
	// Namespaces has the annotations of each.
	Namespaces map[string]map[string]string
	// Findings has an error for whatever an API server would refuse. Such an object is left out.
	Findings []finding.Finding

	// places has the file and the line of each object, even of one that is left out.
	places map[string]string
}

// Resource is an ARMResource, with its namespace filled in.
type Resource struct {
	*v1alpha1.ARMResource
	Manifest manifestfile.Manifest
}

// DataKey names a Secret or a ConfigMap.
type DataKey struct {
	Namespace string
	armresource.DataRef
}

// Data is what a Secret or a ConfigMap declares.
type Data struct {
	Values map[string][]byte
	// Encrypted are the keys whose values SOPS has encrypted. They are not among the Values.
	Encrypted []string
}

// Read decodes manifests. The namespace is that of the objects that name none.
func Read(manifests []manifestfile.Manifest, namespace string) *Files {
	f := &Files{
		Resources: map[client.ObjectKey]*Resource{}, Data: map[DataKey]*Data{},
		Namespaces: map[string]map[string]string{}, places: map[string]string{},
	}
	for _, m := range manifests {
		f.add(m, client.ObjectKey{Namespace: cmp.Or(m.GetNamespace(), namespace), Name: m.GetName()})
	}
	return f
}

// IsEmpty reports whether no manifest is of a kind that bears on Azure.
func (f *Files) IsEmpty() bool { return len(f.places)+len(f.Findings) == 0 }

func placeKey(kind string, name client.ObjectKey) string { return kind + " " + name.String() }

func (f *Files) add(m manifestfile.Manifest, name client.ObjectKey) {
	var decode func(manifestfile.Manifest, client.ObjectKey)
	switch kind := m.GroupVersionKind(); {
	case kind == v1alpha1.GroupVersion.WithKind(resourceKind):
		decode = f.addResource
	case isEncrypted(m.GetKind()) || isEncrypted(m.GetName()):
		f.report(m, finding.Warning, "", "SOPS has encrypted the object's kind or name, so it is passed over. Set encrypted_regex to ^(data|stringData)$")
		return
	case strings.EqualFold(kind.Kind, resourceKind), kind.Group == v1alpha1.GroupVersion.Group && kind.Kind != "Baseline":
		f.report(m, finding.Error, "/kind", fmt.Sprintf("the kind must be %s, and the apiVersion %s", resourceKind, v1alpha1.GroupVersion))
		return
	case kind.Group == "" && (kind.Kind == string(armresource.Secret) || kind.Kind == string(armresource.ConfigMap)):
		decode = f.addData
	case kind.Group == "" && kind.Kind == "Namespace":
		decode = f.addNamespace
	default:
		return
	}
	key := placeKey(m.GetKind(), name)
	if first, seen := f.places[key]; seen {
		f.report(m, finding.Error, "/metadata/name", "it is already declared at "+first)
		return
	}
	f.places[key] = m.Place()
	f.checkAnnotations(m)
	decode(m, name)
}

// checkAnnotations finds those that look as if they steered the object, and do not.
func (f *Files) checkAnnotations(m manifestfile.Manifest) {
	known, unknown := goal.KnownAnnotations(), goal.UnknownAnnotations(m.GetAnnotations())
	for _, name := range slices.Sorted(maps.Keys(m.GetAnnotations())) {
		if hint := didYouMean(name, known); !slices.Contains(known, name) && (hint != "" || slices.Contains(unknown, name)) {
			f.report(m, finding.Warning, annotationPath(name), fmt.Sprintf("the annotation %s is unknown, and has no effect.%s", name, hint))
		}
	}
	for _, name := range known {
		if _, isLabel := m.GetLabels()[name]; isLabel {
			f.report(m, finding.Warning, jsontext.Pointer("/metadata/labels").AppendToken(name), "this has no effect as a label. Move it to the annotations")
		}
	}
}

func annotationPath(name string) jsontext.Pointer {
	return jsontext.Pointer("/metadata/annotations").AppendToken(name)
}

func (f *Files) report(m manifestfile.Manifest, severity finding.Severity, path jsontext.Pointer, message string) {
	f.Findings = append(f.Findings, newFinding(m, severity, path, message))
}

func (f *Files) addResource(m manifestfile.Manifest, name client.ObjectKey) {
	if m.Object[sopsField] != nil {
		f.report(m, finding.Error, "/"+sopsField, "SOPS has encrypted this object, and putless reads only Secrets that are encrypted. Decrypt it first, or move its secrets into a Secret")
		return
	}
	refusals := refusedByCRD(m, name)
	for _, r := range refusals {
		f.report(m, finding.Error, r.path, r.message)
	}
	if obj := (&v1alpha1.ARMResource{}); len(refusals) == 0 && f.decode(m, obj) {
		obj.Namespace, f.Resources[name] = name.Namespace, &Resource{obj, m}
	}
}

func (f *Files) addNamespace(m manifestfile.Manifest, name client.ObjectKey) {
	if namespace := (&corev1.Namespace{}); f.decode(m, namespace) {
		f.Namespaces[name.Name] = namespace.Annotations
	}
}

func (f *Files) addData(m manifestfile.Manifest, name client.ObjectKey) {
	key := DataKey{name.Namespace, armresource.DataRef{Kind: armresource.DataKind(m.GetKind()), Name: name.Name}}
	plain, encrypted := withoutEncrypted(m)
	obj := key.Object(key.Namespace)
	if !f.decode(plain, obj) {
		return
	}
	values := armresource.Merged(armresource.DataOf(obj), nil)
	if secret, ok := obj.(*corev1.Secret); ok {
		for name, value := range secret.StringData {
			values[name] = []byte(value)
		}
	}
	f.Data[key] = &Data{values, encrypted}
}

// strictDecoder has an empty scheme, and so decodes into whatever it is given.
var strictDecoder = kubejson.NewSerializerWithOptions(kubejson.DefaultMetaFactory, runtime.NewScheme(), runtime.NewScheme(), kubejson.SerializerOptions{Strict: true})

// decode refuses unknown fields, as kubectl does.
func (f *Files) decode(m manifestfile.Manifest, into runtime.Object) (ok bool) {
	text, err := m.MarshalJSON()
	if err == nil {
		_, _, err = strictDecoder.Decode(text, nil, into)
	}
	if err != nil {
		f.report(m, finding.Error, "", err.Error())
	}
	return err == nil
}

func newFinding(m manifestfile.Manifest, severity finding.Severity, path jsontext.Pointer, message string) finding.Finding {
	name := strings.TrimPrefix(m.GetNamespace()+"/"+m.GetName(), "/")
	return finding.Finding{
		File: m.File, Line: m.LineOf(path), Object: fmt.Sprintf("%.64s %.320s", m.GetKind(), name),
		Path: string(path), Severity: severity, Message: message,
	}
}
