package goal

import (
	"maps"
	"slices"
	"strings"

	"github.com/putless/putless/pkg/rules/rulefile"
	"github.com/putless/putless/pkg/state"
)

// The annotations by which users steer an object.
const (
	PolicyAnnotation    = "putless.dev/reconcile-policy"
	asoPolicyAnnotation = "serviceoperator.azure.com/reconcile-policy"
	OnDriftAnnotation   = "putless.dev/on-drift"
	PausedAnnotation    = "putless.dev/paused"
	AdoptAnnotation     = "putless.dev/adopt"
	forcePutAnnotation  = "putless.dev/force-put"
	rulesAnnotation     = rulefile.Annotation
)

// The finalizers that show that an object may have written its resource.
const (
	Finalizer            = "putless.dev/finalizer"
	ProvisionalFinalizer = "putless.dev/unconfirmed-write"
)

// RecordAnnotations are the three that hold a record.
var RecordAnnotations = []string{state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation}

// knownAnnotations are all that putless reads or writes under its own domain.
var knownAnnotations = append([]string{
	PolicyAnnotation, AdoptAnnotation, forcePutAnnotation, rulesAnnotation, OnDriftAnnotation, PausedAnnotation, "putless.dev/credential",
}, RecordAnnotations...)

// UnknownAnnotations lists those under putless.dev that mean nothing to it, and are probably misspelt.
func UnknownAnnotations(annotations map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(annotations)), func(name string) bool {
		return !strings.HasPrefix(name, "putless.dev/") || slices.Contains(knownAnnotations, name)
	})
}

// Relevant returns the annotations that are worth caching: ours and Azure Service Operator's, without the bulky snapshot.
func Relevant(annotations map[string]string) map[string]string {
	kept := maps.Clone(annotations)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		domain, _, _ := strings.Cut(name, "/")
		return domain != "putless.dev" && domain != "serviceoperator.azure.com" || name == state.SnapshotAnnotation
	})
	return kept
}
