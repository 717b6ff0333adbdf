package armresource

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// DataKind is one of the two kinds that hold keys and values.
type DataKind string

// The two kinds.
const (
	Secret    DataKind = "Secret"
	ConfigMap DataKind = "ConfigMap"
)

// DataKinds lists both.
var DataKinds = []DataKind{Secret, ConfigMap}

// Metadata returns an empty object that holds metadata only, as the cache does.
func (k DataKind) Metadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(k)}}
}

// MetadataList returns an empty list of those.
func (k DataKind) MetadataList() *metav1.PartialObjectMetadataList {
	return &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(k) + "List"}}
}

// DataRef names a Secret or ConfigMap in the namespace of an ARMResource.
type DataRef struct {
	Kind DataKind
	Name string
}

func (ref DataRef) String() string { return fmt.Sprintf("%s %q", ref.Kind, ref.Name) }

// IndexKey tells a Secret from a ConfigMap of the same name.
func (ref DataRef) IndexKey() string { return string(ref.Kind) + "/" + ref.Name }

// Object returns an empty Secret or ConfigMap of that name.
func (ref DataRef) Object(namespace string) client.Object {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: ref.Name}
	if ref.Kind == Secret {
		return &corev1.Secret{ObjectMeta: meta}
	}
	return &corev1.ConfigMap{ObjectMeta: meta}
}

// TargetOf returns where an export goes.
func TargetOf(export v1alpha1.Export) DataRef {
	if export.SecretName != "" {
		return DataRef{Secret, string(export.SecretName)}
	}
	return DataRef{ConfigMap, string(export.ConfigMapName)}
}

// CachedVersion returns the resourceVersion that the watch last saw, or "" if there is no such object.
func (ref DataRef) CachedVersion(ctx context.Context, cache client.Reader, namespace string) (string, error) {
	meta := ref.Kind.Metadata()
	if err := cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, meta); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	return meta.ResourceVersion, nil
}

// DataOf returns the keys and values of a Secret or ConfigMap.
func DataOf(obj client.Object) map[string][]byte {
	data := map[string][]byte{}
	switch obj := obj.(type) {
	case *corev1.Secret:
		return obj.Data
	case *corev1.ConfigMap:
		for key, value := range obj.Data {
			data[key] = []byte(value)
		}
		maps.Copy(data, obj.BinaryData)
	}
	return data
}

// SetData replaces them.
func SetData(obj client.Object, data map[string][]byte) {
	switch obj := obj.(type) {
	case *corev1.Secret:
		obj.Data = data
	case *corev1.ConfigMap:
		obj.Data, obj.BinaryData = map[string]string{}, nil
		for key, value := range data {
			obj.Data[key] = string(value)
		}
	}
}

// Merged returns a new map with the keys of both. Where they differ, above wins.
func Merged[V any](below, above map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, below)
	maps.Copy(both, above)
	return both
}
