package validate

import (
	"context"
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/validate/schemas"
)

// EditorSchema returns a JSON Schema for a file of manifests, in which an ARMResource of one of the types has that type's body.
// It returns those of the types too that have no schema, and fails if one cannot be read.
func EditorSchema(ctx context.Context, source *schemas.Source, types []schemas.Type) (root *schemas.JSON, unknown []schemas.Type, err error) {
	root = &schemas.JSON{Schema: "http://json-schema.org/draft-07/schema#", Title: resourceKind, Definitions: map[string]*schemas.JSON{}}
	object := fromCRD(crdSchema())
	delete(object.Properties, "status")
	object.Properties["apiVersion"].Enum = []string{v1alpha1.GroupVersion.String()}
	spec, found := object.Properties["spec"], source.Load(ctx, types)
	for _, t := range types {
		if err := found[t].Err; errors.Is(err, schemas.ErrUnknown) {
			unknown = append(unknown, t)
			continue
		} else if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", t, err)
		}
		spec.AllOf = append(spec.AllOf, &schemas.JSON{
			If:   schemas.Having(map[string]string{"type": t.Name, "apiVersion": t.APIVersion}),
			Then: &schemas.JSON{Properties: map[string]*schemas.JSON{"body": found[t].Resource.JSONSchema(root.Definitions)}},
		})
	}
	root.If, root.Then = schemas.Having(map[string]string{"kind": resourceKind}), object
	return root, unknown, ctx.Err()
}

// fromCRD closes each object, since the API server refuses unknown fields.
func fromCRD(props *apiextensionsv1.JSONSchemaProps) *schemas.JSON {
	out := &schemas.JSON{Description: props.Description, Required: props.Required}
	if props.Type != "" {
		out.Type = []string{props.Type}
	}
	if props.Items != nil {
		out.Items = fromCRD(props.Items.Schema)
	}
	if len(props.Properties) > 0 {
		out.Properties, out.Others = map[string]*schemas.JSON{}, schemas.Nothing
	}
	for name, member := range props.Properties {
		out.Properties[name] = fromCRD(&member)
	}
	return out
}
