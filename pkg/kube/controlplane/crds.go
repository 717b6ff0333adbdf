package controlplane

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

// readCRDs reads the files that match crd/*.yaml, one definition each, as controller-gen writes them.
func readCRDs(tree fs.FS) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	if tree == nil {
		return nil, nil
	}
	files, err := fs.Glob(tree, "crd/*.yaml")
	if err != nil {
		return nil, err
	}
	crds := make([]*apiextensionsv1.CustomResourceDefinition, len(files))
	for i, file := range files {
		text, err := fs.ReadFile(tree, file)
		if err == nil {
			err = yaml.UnmarshalStrict(text, &crds[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return crds, nil
}

// install returns once discovery lists each kind, and its objects can be listed.
func (p *Plane) install(ctx context.Context, crds []*apiextensionsv1.CustomResourceDefinition) error {
	api, err := discovery.NewDiscoveryClientForConfig(p.Config)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		text, _ := json.Marshal(crd) // It was decoded from YAML.
		request := api.RESTClient().Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
		if err := request.SetHeader("Content-Type", "application/json").Body(text).Do(ctx).Error(); err != nil {
			return fmt.Errorf("creating the CRD %s: %w", crd.Name, err)
		}
	}
	return p.await(ctx, func(raw rest.Interface) bool {
		_, served, _ := api.ServerGroupsAndResources() // Whatever is missing is asked for again.
		return !slices.ContainsFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
			version, plural := crd.Spec.Group+"/"+crd.Spec.Versions[0].Name, crd.Spec.Names.Plural
			return !slices.ContainsFunc(served, func(list *metav1.APIResourceList) bool {
				return list.GroupVersion == version && slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == plural })
			}) || raw.Get().AbsPath("/apis", version, plural).Do(ctx).Error() != nil
		})
	})
}
