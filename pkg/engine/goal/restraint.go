package goal

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/state"
)

// The annotations that withhold writes. Each may be on an object or on its Namespace.
const (
	OnDriftAnnotation = "putless.dev/on-drift"
	PausedAnnotation  = "putless.dev/paused"
)

// The finalizers that show that an object may have written its resource.
const (
	Finalizer            = "putless.dev/finalizer"
	ProvisionalFinalizer = "putless.dev/unconfirmed-write"
)

// ParseOnDrift reports whether the value asks for drift to be reported, and not repaired.
func ParseOnDrift(text string) (reportOnly bool, err error) {
	if text != "repair" && text != "report" {
		return false, fmt.Errorf(`%.64q is neither "repair" nor "report"`, text)
	}
	return text == "report", nil
}

func parsePaused(text string) (bool, error) {
	paused, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf(`%.64q is neither "true" nor "false"`, text)
	}
	return paused, nil
}

// RestraintOf goes by the object, then by its Namespace, then by the defaults. A misspelt value is an *Error.
func RestraintOf(object map[string]string, namespace func() (map[string]string, error), defaults drift.Restraint) (drift.Restraint, error) {
	for _, setting := range []struct {
		name  string
		parse func(string) (bool, error)
		into  *bool
	}{{OnDriftAnnotation, ParseOnDrift, &defaults.ReportOnly}, {PausedAnnotation, parsePaused, &defaults.Paused}} {
		source, text, err := Setting{setting.name}.Lookup(object, namespace)
		if err != nil {
			return defaults, err
		}
		if source == "" {
			continue
		}
		if *setting.into, err = setting.parse(text); err != nil {
			return defaults, &Error{fmt.Errorf("%s: %w", source, err), "InvalidAnnotation"}
		}
	}
	return defaults, nil
}

// knownAnnotations are all that putless reads or writes under its own domain.
var knownAnnotations = []string{
	PolicyAnnotation, AdoptAnnotation, forcePutAnnotation, rulesAnnotation, OnDriftAnnotation, PausedAnnotation, "putless.dev/credential",
	state.HashAnnotation, state.RecordAnnotation, state.SnapshotAnnotation,
}

// UnknownAnnotations lists those under putless.dev that mean nothing to it, and are probably misspelt.
func UnknownAnnotations(annotations map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(annotations)), func(name string) bool {
		return !strings.HasPrefix(name, "putless.dev/") || slices.Contains(knownAnnotations, name)
	})
}
