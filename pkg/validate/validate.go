// Package validate finds the mistakes in manifests that can be found with no cluster and no credential.
// It is not part of the library that the manual describes, and may change in any release.
package validate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/kube/manifestfile"
	"github.com/putless/putless/pkg/operator/adapter"
	"github.com/putless/putless/pkg/operator/armresource"
	"github.com/putless/putless/pkg/preview/finding"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/rulefile"
	"github.com/putless/putless/pkg/validate/schemas"
)

// Check returns the findings of Read, and all that the operator and Azure would object to. Broken has the files that could not be parsed.
func (f *Files) Check(ctx context.Context, source *schemas.Source, catalog *rules.Catalog, broken manifestfile.Errors) (*finding.Report, error) {
	report := &finding.Report{Findings: append([]finding.Finding{}, f.Findings...)}
	for _, err := range broken {
		report.Findings = append(report.Findings, finding.Finding{File: err.File, Line: err.Line, Severity: finding.Error, Message: err.Cause})
	}
	for key := range f.places {
		if strings.HasPrefix(key, resourceKind+" ") {
			report.Resources++
		}
	}
	all := &checker{Files: f, catalog: catalog, schemas: source.Load(ctx, f.Types()), subjects: map[client.ObjectKey]*subject{}, owners: map[string]*subject{}}
	for name, resource := range f.Resources {
		all.subjects[name] = &subject{Resource: resource, checker: all, schema: all.schemas[typeOf(resource)]}
	}
	names := slices.SortedFunc(maps.Keys(f.Resources), func(a, b client.ObjectKey) int { return strings.Compare(a.String(), b.String()) })
	report.Unchecked = report.Resources
	for _, name := range names {
		s := all.subjects[name]
		s.checkSpec()
		s.checkReferences()
		s.checkAddress()
		if s.checkBody() {
			report.Unchecked--
		}
		report.Waived += s.waive()
		report.Findings = append(report.Findings, s.findings...)
	}
	report.Sort()
	return report, ctx.Err()
}

// Types returns those of the ARMResources, each once.
func (f *Files) Types() []schemas.Type {
	types := map[schemas.Type]bool{}
	for _, resource := range f.Resources {
		types[typeOf(resource)] = true
	}
	return slices.SortedFunc(maps.Keys(types), func(a, b schemas.Type) int { return strings.Compare(a.String(), b.String()) })
}

func typeOf(r *Resource) schemas.Type {
	return schemas.Type{Name: r.Spec.Type, APIVersion: r.Spec.APIVersion}
}

type checker struct {
	*Files
	catalog  *rules.Catalog
	schemas  map[schemas.Type]schemas.Lookup
	subjects map[client.ObjectKey]*subject
	// owners has the first object for each resource, by the key of its ID.
	owners map[string]*subject
	// dataKeys is the result of keysOfData.
	dataKeys map[DataKey][]string
}

// subject is an ARMResource under examination.
type subject struct {
	*Resource
	*checker
	schema   schemas.Lookup
	findings []finding.Finding
	// binding are the paths whose findings no waiver covers.
	binding []jsontext.Pointer
}

// reportf keeps the first finding at each path, since any further one mostly follows from it.
func (s *subject) reportf(severity finding.Severity, path jsontext.Pointer, format string, args ...any) {
	if !slices.ContainsFunc(s.findings, func(f finding.Finding) bool { return f.Path == string(path) }) {
		s.findings = append(s.findings, newFinding(s.Manifest, severity, path, fmt.Sprintf(format, args...)))
	}
}

// permissions goes by the object's annotations, and by those of its Namespace if that is in the files.
func (s *subject) permissions() (goal.Permissions, error) {
	return goal.PermissionsOf(s.Annotations, func() (map[string]string, error) { return s.Namespaces[s.Namespace], nil }, goal.Permissions{Policy: goal.Manage})
}

// checkSpec finds what the operator would stall on, whatever the cluster and Azure hold.
func (s *subject) checkSpec() {
	if _, err := s.permissions(); err != nil {
		path := jsontext.Pointer("/metadata/annotations")
		for name := range goal.Relevant(s.Annotations) {
			if strings.Contains(err.Error(), name) {
				path = annotationPath(name)
			}
		}
		s.reportf(finding.Error, path, "%v", err)
	}
	for _, err := range adapter.Faults(&s.Spec) {
		s.reportf(finding.Error, placeOf(err, "/spec"), "%v", err)
	}
	set := s.catalog.For(s.Spec.Type, s.Spec.APIVersion)
	if _, err := set.WithLimited("spec.rules", armresource.OwnRules(&s.Spec)); err != nil {
		s.reportf(finding.Error, "/spec/rules", "%v", err)
	}
	if _, err := set.WithLimited("annotation "+rulefile.Annotation, []byte(s.Annotations[rulefile.Annotation])); err != nil {
		s.reportf(finding.Error, annotationPath(rulefile.Annotation), "%v", err)
	}
	for i, export := range s.Spec.Exports {
		if export.Action != "" && !set.OnlyReads(export.Action) {
			s.reportf(finding.Error, pointerTo(fmt.Sprintf("spec.exports[%d].action", i)), "the action %q may change something, since no rule lists it under readActions", export.Action)
		}
	}
}

// waive drops the findings at and beneath the paths that the object's annotation lists, and returns their number.
func (s *subject) waive() (waived int) {
	all := slices.Clone(s.findings)
	for _, path := range strings.FieldsFunc(s.Annotations[annotation.Waive], func(r rune) bool { return r == ',' || r == '\n' }) {
		path = strings.TrimSpace(path)
		covers := func(f finding.Finding) bool {
			return strings.HasPrefix(path, "/") && jsontext.Pointer(path).Contains(jsontext.Pointer(f.Path)) && !slices.Contains(s.binding, jsontext.Pointer(f.Path))
		}
		before := len(s.findings)
		s.findings = slices.DeleteFunc(s.findings, covers)
		if waived += before - len(s.findings); path != "" && s.schema.Resource != nil && !slices.ContainsFunc(all, covers) {
			s.findings = append(s.findings, newFinding(s.Manifest, finding.Warning, annotationPath(annotation.Waive), fmt.Sprintf("%.200q waives nothing. Give the path of a finding, or remove it", path)))
		}
	}
	return waived
}
