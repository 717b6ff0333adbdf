// Package apiclient makes the uncached Kubernetes clients of the operator, the proxy and putless diff.
// It is not part of the library that the manual describes, and may change in any release.
package apiclient

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

// Timeout suits any call but a watch, which it would cut.
const Timeout = 30 * time.Second

// New returns a client for the kinds that putless uses. A timeout of 0 is none.
func New(config *rest.Config, timeout time.Duration) (client.WithWatch, error) {
	return newClient(config, timeout, nil)
}

// NewForProxy returns a client for the proxy's kinds alone. It needs no discovery, whose requests no context can cancel.
func NewForProxy(config *rest.Config, timeout time.Duration) (client.WithWatch, error) {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(v1alpha1.GroupVersion.WithKind("Baseline"), meta.RESTScopeNamespace)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	mapper.Add(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"), meta.RESTScopeRoot)
	return newClient(config, timeout, mapper)
}

func newClient(config *rest.Config, timeout time.Duration, mapper meta.RESTMapper) (client.WithWatch, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), authenticationv1.AddToScheme(scheme), authorizationv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.Timeout = timeout
	api, err := client.NewWithWatch(config, client.Options{Scheme: scheme, Mapper: mapper, FieldOwner: "putless"})
	if err != nil {
		return nil, fmt.Errorf("invalid Kubernetes configuration: %w", err)
	}
	return api, nil
}

// pageSize keeps a large fleet, in which each object carries its record, from being in memory at once.
const pageSize = 250

// EachItem visits the objects of a list's kind in a namespace, or in all for "", a page at a time.
func EachItem(ctx context.Context, api client.Reader, empty client.ObjectList, namespace string, visit func(runtime.Object) error) error {
	for token := ""; ; {
		page, _ := empty.DeepCopyObject().(client.ObjectList)
		if err := api.List(ctx, page, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(token)); err != nil {
			return err
		}
		if err := meta.EachListItem(page, visit); err != nil {
			return err
		}
		if token = page.GetContinue(); token == "" {
			return nil
		}
	}
}

// NoCreate keeps an inspection from creating what it finds missing, as reconciler.LoadKey would.
type NoCreate struct{ client.Client }

// ErrMissing is what NoCreate answers.
var ErrMissing = errors.New("it does not exist")

// Create implements client.Client.
func (NoCreate) Create(context.Context, client.Object, ...client.CreateOption) error {
	return ErrMissing
}
