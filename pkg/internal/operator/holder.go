package operator

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// holderKind is one of the two kinds that hold keys and values.
type holderKind string

const (
	secretKind    holderKind = "Secret"
	configMapKind holderKind = "ConfigMap"
)

var holderKinds = []holderKind{secretKind, configMapKind}

func (k holderKind) metadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(k)}}
}

func (k holderKind) metadataList() *metav1.PartialObjectMetadataList {
	return &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(k) + "List"}}
}

// The Secrets that the operator keeps in its own namespace.
const (
	keySecret      = "putless-key"      // as reconciler.LoadKey names it
	settingsSecret = "putless-settings" // as the manifests do
)

// holder names a Secret or ConfigMap in the namespace of an ARMResource.
type holder struct {
	kind holderKind
	name string
}

func (h holder) String() string { return fmt.Sprintf("%s %q", h.kind, h.name) }

func (h holder) indexKey() string { return string(h.kind) + "/" + h.name }

func (h holder) object(namespace string) client.Object {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: h.name}
	if h.kind == secretKind {
		return &corev1.Secret{ObjectMeta: meta}
	}
	return &corev1.ConfigMap{ObjectMeta: meta}
}

// inputOf returns the holder and the key that from names. It is not ok for a resourceRef.
func inputOf(from v1alpha1.ValueFrom) (h holder, key string, ok bool) {
	if ref := from.SecretKeyRef; ref != nil {
		return holder{secretKind, string(ref.Name)}, string(ref.Key), true
	}
	if ref := from.ConfigMapKeyRef; ref != nil {
		return holder{configMapKind, string(ref.Name)}, string(ref.Key), true
	}
	return holder{}, "", false
}

func targetOf(export v1alpha1.Export) holder {
	if export.SecretName != "" {
		return holder{secretKind, string(export.SecretName)}
	}
	return holder{configMapKind, string(export.ConfigMapName)}
}

// cachedVersion returns the resourceVersion that the watch last saw, or "" if there is no such object.
func (a *adapter) cachedVersion(ctx context.Context, namespace string, h holder) (string, error) {
	meta := h.kind.metadata()
	if err := a.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: h.name}, meta); err != nil {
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
