package validate

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/internal/textutil"
	"github.com/putless/putless/pkg/kube/manifestfile"
)

// The CRD is compiled in, so nothing here can fail.
var (
	crdSchema = sync.OnceValue(func() *apiextensionsv1.JSONSchemaProps {
		text, err := config.FS.ReadFile("crd/putless.dev_armresources.yaml")
		var crd apiextensionsv1.CustomResourceDefinition
		utilruntime.Must(err)
		utilruntime.Must(yaml.Unmarshal(text, &crd))
		return crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	})
	crdChecks = sync.OnceValue(func() (c checks) {
		var props apiextensions.JSONSchemaProps
		err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crdSchema(), &props, nil)
		utilruntime.Must(err)
		c.shape, err = schema.NewStructural(&props)
		utilruntime.Must(err)
		c.values, _, err = validation.NewSchemaValidator(&props)
		utilruntime.Must(err)
		c.rules = cel.NewValidator(c.shape, true, celconfig.PerCallLimit)
		return c
	})
)

// checks are the API server's own.
type checks struct {
	shape  *schema.Structural
	values validation.SchemaValidator
	rules  *cel.Validator
}

type refusal struct {
	path    jsontext.Pointer
	message string
}

// refusedByCRD returns the reasons for which an API server would not create an ARMResource.
func refusedByCRD(m manifestfile.Manifest, name client.ObjectKey) (refusals []refusal) {
	c, object := crdChecks(), m.DeepCopy().Object
	delete(object, "status") // A creation ignores it.
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	var problems field.ErrorList
	switch {
	case err != nil:
		refusals = append(refusals, refusal{"/metadata", err.Error() + `. A label or an annotation must be text, so put true or a number in quotes`})
	case metadata == nil:
		problems = append(problems, field.Required(field.NewPath("metadata"), ""))
	default:
		metadata.Namespace = name.Namespace
		problems = apivalidation.ValidateObjectMeta(metadata, true, apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	}
	for _, path := range append(unknown, pruning.PruneWithOptions(object, c.shape, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...) {
		refusals = append(refusals, refusal{pointerTo(path), fmt.Sprintf("unknown field %q%s", path, c.hint(pointerTo(path)))})
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, c.shape)
	misshapen := append(validation.ValidateCustomResource(nil, object, c.values), listtype.ValidateListSetsAndMaps(nil, c.shape, object)...)
	if len(misshapen) == 0 { // The rules take the shape for granted.
		misshapen, _ = c.rules.Validate(context.Background(), nil, c.shape, object, nil, celconfig.RuntimeCELCostBudget)
	}
	for _, problem := range append(problems, misshapen...) {
		// Without the value, which may be a whole body.
		detail := strings.TrimPrefix(problem.Detail, problem.Field+" in body ")
		if detail == "" {
			detail = problem.Type.String()
		}
		refusals = append(refusals, refusal{pointerTo(problem.Field), problem.Field + ": " + detail})
	}
	return refusals
}

// hint offers the field that was probably meant.
func (c checks) hint(path jsontext.Pointer) string {
	parent := c.shape
	for token := range path.Parent().Tokens() {
		if member, ok := parent.Properties[token]; ok {
			parent = &member
		} else if parent.Items != nil {
			parent = parent.Items
		}
	}
	names := slices.Sorted(maps.Keys(parent.Properties))
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, path.LastToken()) }); i >= 0 {
		return fmt.Sprintf(": did you mean %s?", names[i])
	} else if nearest := textutil.Nearest(path.LastToken(), names); nearest != "" {
		return fmt.Sprintf(": did you mean %s?", nearest)
	} else if path.Parent() == "/spec" && slices.Contains([]string{"location", "properties", "tags", "sku", "kind", "identity", "zones"}, path.LastToken()) {
		return ": it belongs in spec.body"
	}
	return ""
}

var (
	fieldSegment = regexp.MustCompile(`[^.\[\]]+`)
	leadingField = regexp.MustCompile(`^spec(\.\w+|\[\d+\])*`)
)

// pointerTo turns a field such as spec.inputs[0].name into a JSON Pointer.
func pointerTo(field string) (path jsontext.Pointer) {
	for _, segment := range fieldSegment.FindAllString(field, -1) {
		path = path.AppendToken(segment)
	}
	return path
}

// placeOf returns the field that one of the operator's errors begins with, or else the fallback.
func placeOf(err error, fallback jsontext.Pointer) jsontext.Pointer {
	if field := leadingField.FindString(err.Error()); field != "" {
		return pointerTo(field)
	}
	return fallback
}
