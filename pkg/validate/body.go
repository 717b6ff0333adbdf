package validate

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/jsonutil"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/finding"
	"github.com/putless/putless/pkg/rules/knowntypes"
	"github.com/putless/putless/pkg/validate/schemas"
)

const (
	bodyPath    jsontext.Pointer = "/spec/body"
	versionPath jsontext.Pointer = "/spec/apiVersion"
)

// checkBody reports whether there was a schema to check against.
func (s *subject) checkBody() (checked bool) {
	body, _ := jsonutil.Decode(s.Spec.Body.Raw) // An absent body is nil.
	s.findTemplateText(s.Spec.Name, "/spec/name")
	s.findTemplateText(body, bodyPath)
	if !s.checkType() {
		return false
	}
	may, _ := s.permissions() // checkSpec has reported any error.
	if may.Policy == goal.Skip && body == nil {
		return true
	}
	if s.schema.Resource.Scopes == 0 {
		if may.Policy != goal.Skip {
			s.reportf(finding.Warning, "/spec/type", "Azure's schema has no PUT for this type. To only read the resource, set putless.dev/reconcile-policy: skip")
		}
		return may.Policy == goal.Skip
	}
	request := schemas.Request{Body: s.withPlaceholders(body), Name: s.nameInAzure(), NameIsComputed: s.Spec.NameFrom != nil}
	for _, problem := range s.schema.Resource.Check(request) {
		severity, path, message := finding.Warning, s.placeOfProblem(problem.Path), problem.Message
		switch {
		case problem.Missing && (may.Policy == goal.Skip || may.AdoptOnly || may.Adopt && may.Undeclared != drift.Reset):
			continue // A PUT carries what Azure has.
		case problem.Sure:
			severity = finding.Error
		}
		if !bodyPath.Contains(path) && !problem.OfName {
			message = fmt.Sprintf("%s: %s", problem.Path, message)
		}
		if problem.OfName {
			path = map[bool]jsontext.Pointer{true: "/metadata/name", false: "/spec/name"}[s.Spec.Name == ""]
		}
		s.reportf(severity, path, "%s", message)
	}
	return true
}

// checkType reports whether there is a schema, and otherwise says why not.
func (s *subject) checkType() bool {
	const unchecked = ", so the body is not checked"
	if date := leadingDate.FindString(s.Spec.APIVersion); date != "" && s.schema.Resource == nil {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			s.reportf(finding.Error, versionPath, "the api-version %s is no date%s", s.Spec.APIVersion, unchecked)
			return false
		}
	}
	newest := knowntypes.APIVersion(s.Spec.Type)
	switch err := s.schema.Err; {
	case err == nil:
		return true
	case !knowntypes.Has(s.Spec.Type) && knowntypes.Nearest(s.Spec.Type) != "":
		s.reportf(finding.Error, "/spec/type", "the type %s is unknown: did you mean %s?", s.Spec.Type, knowntypes.Nearest(s.Spec.Type))
	case !errors.Is(err, schemas.ErrUnknown):
		s.binding = append(s.binding, versionPath)
		s.reportf(finding.Error, versionPath, "the body is not checked, because %v", err)
	case !knowntypes.Has(s.Spec.Type):
		s.reportf(finding.Warning, "/spec/type", "the type %s is unknown%s", s.Spec.Type, unchecked)
	case newest == "" || strings.EqualFold(newest, s.Spec.APIVersion):
		s.reportf(finding.Warning, "/spec/type", "there is no schema for this type%s", unchecked)
	default:
		s.reportf(finding.Warning, versionPath, "the api-version %s is unknown for this type%s. One that is known is %s", s.Spec.APIVersion, unchecked, newest)
	}
	return false
}

var leadingDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

// withPlaceholders marks the places that valuesFrom fills. It changes the body.
func (s *subject) withPlaceholders(body any) any {
	if body == nil {
		body = map[string]any{}
	}
	for i, place := range armresource.Places(&s.Spec) {
		from := s.Spec.ValuesFrom[i]
		if filled, err := armresource.Set(body, place, schemas.Filled{IsText: from.SecretKeyRef != nil || from.ConfigMapKeyRef != nil}); err == nil {
			body = filled // checkSpec has reported any error.
		}
	}
	return body
}

// placeOfProblem blames an entry of valuesFrom for a place that spec.body itself does not have.
func (s *subject) placeOfProblem(path jsontext.Pointer) jsontext.Pointer {
	for i, place := range armresource.Places(&s.Spec) {
		if path != "" && path.Contains(jsontext.Pointer(place)) && (path == jsontext.Pointer(place) || !s.Manifest.Has(bodyPath+path)) {
			return pointerTo(fmt.Sprintf("spec.valuesFrom[%d].path", i))
		}
	}
	return bodyPath + path
}

var (
	templateExpression = regexp.MustCompile(`(?s)^\[\s*[A-Za-z]\w*\(.*\)[^()]*\]$`)
	// otherTemplate leaves ${name} alone within other text, as a script has it, and {{name}}, which is a named value of API Management.
	otherTemplate = regexp.MustCompile(`^\$\{\w+\}$|\$\{(var|local|data|module|azurerm_\w+)\.|\{\{-?\s*\.(Values|Release|Chart)\b`)
	// evaluatesTemplates matches the types in whose properties Azure itself reads such expressions.
	evaluatesTemplates = regexp.MustCompile(`(?i)^Microsoft\.(Authorization/policy|Resources/(deployment|templateSpecs)|Blueprint/|Solutions/|SecurityInsights/content|Portal/)`)
)

// findTemplateText finds what is left of a template that was ported.
func (s *subject) findTemplateText(value any, at jsontext.Pointer) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if path := at.AppendToken(name); path != bodyPath+"/properties" || !evaluatesTemplates.MatchString(s.Spec.Type) {
				s.findTemplateText(name, path)
				s.findTemplateText(value[name], path)
			}
		}
	case []any:
		if text, alone := loneText(value); alone { // YAML reads [f(x)] without quotes as a list.
			s.findTemplateText("["+text+"]", at)
		}
		for i, element := range value {
			s.findTemplateText(element, at.AppendToken(strconv.Itoa(i)))
		}
	case string:
		if strings.HasPrefix(value, "[") && templateExpression.MatchString(value) {
			s.reportf(finding.Error, at, "this is an expression of an ARM template, which Azure would get as plain text. Write the value, or take it from spec.valuesFrom")
		} else if strings.Contains(value, "{") && otherTemplate.MatchString(value) {
			s.reportf(finding.Warning, at, "this looks like a variable of Terraform, Helm or Flux that was not filled in")
		}
	}
}

var templateFunction = regexp.MustCompile(`^(parameters|variables|resourceGroup|subscription|resourceId|reference|uniqueString|tenant)\(`)

func loneText(list []any) (text string, ok bool) {
	if len(list) == 1 {
		text, _ = list[0].(string)
	}
	return text, templateFunction.MatchString(text)
}
