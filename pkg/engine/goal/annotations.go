package goal

import (
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/rules/rulefile"
	"github.com/putless/putless/pkg/state"
)

// Finalizer delays the deletion of an object that may have written its resource. Up to 0.2.0, ProvisionalFinalizer could stand in its place.
const (
	Finalizer            = "putless.dev/finalizer"
	ProvisionalFinalizer = "putless.dev/unconfirmed-write"
)

// RecordAnnotations are the three that hold a record.
var RecordAnnotations = []string{state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation}

// knownAnnotations are all that putless reads or writes under its own domain.
var knownAnnotations = append([]string{
	annotation.Policy, annotation.OnDrift, annotation.Paused, annotation.Adopt, annotation.Protect, annotation.DeleteContents, annotation.ForcePut,
	annotation.Undeclared, annotation.Detached, annotation.Waive, rulefile.Annotation, "putless.dev/credential",
}, RecordAnnotations...)

// UnknownAnnotations lists those under putless.dev that mean nothing to it, and are probably misspelt.
func UnknownAnnotations(annotations map[string]string) (unknown []string) {
	for name := range annotations {
		if strings.HasPrefix(name, "putless.dev/") && !slices.Contains(knownAnnotations, name) {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	return unknown
}

// KnownAnnotations lists those that putless reads or writes.
func KnownAnnotations() []string { return slices.Clone(knownAnnotations) }

// Relevant returns the annotations that are worth caching: ours and Azure Service Operator's, without the bulky snapshot.
func Relevant(annotations map[string]string) map[string]string {
	kept := maps.Clone(annotations)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		domain, _, _ := strings.Cut(name, "/")
		return domain != "putless.dev" && domain != "serviceoperator.azure.com" || name == state.SnapshotAnnotation
	})
	return kept
}
