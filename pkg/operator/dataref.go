package operator

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// dataKind is one of the two kinds that hold keys and values.
type dataKind string

const (
	secretKind    dataKind = "Secret"
	configMapKind dataKind = "ConfigMap"
)

var dataKinds = []dataKind{secretKind, configMapKind}

func (k dataKind) metadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(k)}}
}

func (k dataKind) metadataList() *metav1.PartialObjectMetadataList {
	return &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(k) + "List"}}
}

// The Secrets that the operator keeps in its own namespace.
const (
	keySecret      = "putless-key"      // as reconciler.LoadKey names it
	settingsSecret = "putless-settings" // as the manifests do
)

// dataRef names a Secret or ConfigMap in the namespace of an ARMResource.
type dataRef struct {
	kind dataKind
	name string
}

func (ref dataRef) String() string { return fmt.Sprintf("%s %q", ref.kind, ref.name) }

func (ref dataRef) indexKey() string { return string(ref.kind) + "/" + ref.name }

func (ref dataRef) object(namespace string) client.Object {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: ref.name}
	if ref.kind == secretKind {
		return &corev1.Secret{ObjectMeta: meta}
	}
	return &corev1.ConfigMap{ObjectMeta: meta}
}

func targetOf(export v1alpha1.Export) dataRef {
	if export.SecretName != "" {
		return dataRef{secretKind, string(export.SecretName)}
	}
	return dataRef{configMapKind, string(export.ConfigMapName)}
}

// cachedVersion returns the resourceVersion that the watch last saw, or "" if there is no such object.
func (a *adapter) cachedVersion(ctx context.Context, namespace string, ref dataRef) (string, error) {
	meta := ref.kind.metadata()
	if err := a.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.name}, meta); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	return meta.ResourceVersion, nil
}

func dataOf(obj client.Object) map[string][]byte {
	data := map[string][]byte{}
	switch obj := obj.(type) {
	case *corev1.Secret:
		return obj.Data
	case *corev1.ConfigMap:
		for key, value := range obj.Data {
			data[key] = []byte(value)
		}
		for key, value := range obj.BinaryData {
			data[key] = value
		}
	}
	return data
}

func setData(obj client.Object, data map[string][]byte) {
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
