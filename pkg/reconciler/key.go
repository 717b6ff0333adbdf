package reconciler

import (
	"context"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/fingerprint"
)

const (
	keySecretName  = "putless-key"
	keySecretField = "key"
)

// LoadKey returns the key in the Secret putless-key, which it makes on first use. The client must not read from a cache.
//
// Records made under another key count as none, so losing the Secret costs one PUT per resource.
func LoadKey(ctx context.Context, c client.Client, namespace string) (*fingerprint.Key, error) {
	name := client.ObjectKey{Namespace: namespace, Name: keySecretName}
	secret := &corev1.Secret{}
	err := c.Get(ctx, name, secret)
	if apierrors.IsNotFound(err) {
		secret = newKeySecret(name)
		if err = c.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
			secret = &corev1.Secret{} // Another replica was quicker.
			err = c.Get(ctx, name, secret)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("reading or creating the Secret %s: %w", name, err)
	}
	key, err := fingerprint.NewKey(secret.Data[keySecretField])
	if err != nil {
		return nil, fmt.Errorf("the Secret %s, field %q: %w: restore it, or delete it at the cost of one PUT per resource", name, keySecretField, err)
	}
	return key, nil
}

func newKeySecret(name client.ObjectKey) *corev1.Secret {
	random := make([]byte, fingerprint.KeySize)
	rand.Read(random)
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name},
		Immutable:  new(true),
		Data:       map[string][]byte{keySecretField: random},
	}
}
