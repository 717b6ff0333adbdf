package export

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/operator/armresource"
)

// These annotations of a target list the keys that its exports have set, so that one which leaves the spec goes, and those of others stay.
const (
	exportedLabels      = "putless.dev/exported-labels"
	exportedAnnotations = "putless.dev/exported-annotations"
)

// CheckMetadata fails for labels and annotations that the API server would refuse, or on which two exports disagree.
func CheckMetadata(exports []v1alpha1.Export) error {
	for i, export := range exports {
		own := export.Metadata
		if own == nil {
			continue
		}
		at := field.NewPath("spec", "exports").Index(i).Child("metadata")
		problems := append(metavalidation.ValidateLabels(own.Labels, at.Child("labels")), apivalidation.ValidateAnnotations(own.Annotations, at.Child("annotations"))...)
		for key := range armresource.Merged(own.Labels, own.Annotations) {
			if strings.HasPrefix(strings.ToLower(key), v1alpha1.GroupVersion.Group+"/") {
				problems = append(problems, field.Invalid(at, key, "this prefix is the operator's own"))
			}
		}
		for j, earlier := range exports[:i] {
			if other := earlier.Metadata; other != nil && armresource.TargetOf(earlier) == armresource.TargetOf(export) && (labels.Conflicts(own.Labels, other.Labels) || labels.Conflicts(own.Annotations, other.Annotations)) {
				problems = append(problems, field.Forbidden(at, fmt.Sprintf("spec.exports[%d] gives the same label or annotation of %s another value", j, armresource.TargetOf(export))))
			}
		}
		if len(problems) > 0 {
			// The same one each time, or the status would change at every sync.
			return slices.MinFunc(problems, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
		}
	}
	return nil
}

func (t *target) addMetadata(more *v1alpha1.ExportMetadata) {
	if more != nil {
		t.Labels, t.Annotations = armresource.Merged(t.Labels, more.Labels), armresource.Merged(t.Annotations, more.Annotations)
	}
}

// hasMetadata reports whether the Secret or ConfigMap has all that the exports declare.
func (t *target) hasMetadata() bool {
	has := func(current, declared map[string]string) bool {
		return maps.Equal(current, armresource.Merged(current, declared))
	}
	return has(t.current.GetLabels(), t.Labels) && has(t.current.GetAnnotations(), t.Annotations)
}

// setMetadata gives the Secret or ConfigMap what the exports declare, and reports whether that changed it.
func (t *target) setMetadata() (changed bool) {
	before := t.current.GetAnnotations()
	labels := replaceKeys(t.current.GetLabels(), before[exportedLabels], t.Labels)
	annotations := replaceKeys(before, before[exportedAnnotations], t.Annotations)
	for name, declared := range map[string]map[string]string{exportedLabels: t.Labels, exportedAnnotations: t.Annotations} {
		if delete(annotations, name); len(declared) > 0 {
			annotations[name] = strings.Join(slices.Sorted(maps.Keys(declared)), ",")
		}
	}
	changed = !maps.Equal(labels, t.current.GetLabels()) || !maps.Equal(annotations, before)
	t.current.SetLabels(labels)
	t.current.SetAnnotations(annotations)
	return changed
}

// markDriftedKeys notes the keys that change while the resource is drifted, until that ends, so that no ARMResource takes them up.
// Workloads still get them. It must be called before the data is set, and reports whether the note has changed.
func (t *target) markDriftedKeys(obj *v1alpha1.ARMResource) (changed bool) {
	annotations, data := armresource.Merged(t.current.GetAnnotations(), nil), armresource.DataOf(t.current)
	before, now := armresource.DriftedKeysIn(annotations), armresource.DriftedKeys{Exporter: obj.Name}
	for _, key := range t.suspect {
		if slices.Contains(before.Keys, key) || !bytes.Equal(data[key], t.data[key]) {
			now.Keys = append(now.Keys, key)
		}
	}
	if delete(annotations, armresource.DriftedKeysAnnotation); len(now.Keys) > 0 {
		annotations[armresource.DriftedKeysAnnotation] = now.String()
	}
	t.current.SetAnnotations(annotations)
	return now.String() != before.String()
}

func replaceKeys(current map[string]string, earlier string, declared map[string]string) map[string]string {
	kept := maps.Clone(current)
	for key := range strings.SplitSeq(earlier, ",") {
		delete(kept, key)
	}
	return armresource.Merged(kept, declared)
}
