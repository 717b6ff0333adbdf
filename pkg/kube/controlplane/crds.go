package controlplane

import (
	"fmt"
	"io/fs"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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
