// Package crd tells whether the CRD of a kind is being deleted, with no right beyond discovery.
//
// It is not part of the library that the manual describes, and may change in any release.
package crd

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// Kind is a kind on one API server.
type Kind struct {
	api rest.Interface
	gvk schema.GroupVersionKind
}

// For returns the kind on the server that the configuration names.
func For(gvk schema.GroupVersionKind, config *rest.Config, httpClient *http.Client) (Kind, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // Each deletion asks, and the API server's own fairness paces that.
	api, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return Kind{}, err
	}
	return Kind{api.RESTClient(), gvk}, nil
}

// BeingDeleted asks afresh. The API server stops offering to create a kind as soon as its CRD starts to delete the objects.
func (k Kind) BeingDeleted(ctx context.Context) (bool, error) {
	if k.gvk.Group == "" {
		return false, nil // The core kinds have no CRD.
	}
	var served metav1.APIResourceList
	if err := k.api.Get().AbsPath("/apis", k.gvk.Group, k.gvk.Version).Do(ctx).Into(&served); err != nil {
		return false, fmt.Errorf("asking the API server whether the CRD of %s is being deleted: %w", k.gvk.Kind, err)
	}
	return !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool {
		return r.Kind == k.gvk.Kind && !strings.Contains(r.Name, "/") && slices.Contains(r.Verbs, "create")
	}), nil
}
