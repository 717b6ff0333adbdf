// Package fleet sums up the status of all ARMResources and Baselines, for putless status.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/metrics"
)

// Report is the state of a fleet.
type Report struct {
	// Totals counts the objects of each kind that could be listed.
	Totals map[string]int `json:"totals"`
	// Unlisted says why a kind is missing from the report.
	Unlisted []string `json:"unlisted,omitempty"`
	// Objects are those with something to tell.
	Objects []entry `json:"objects"`
}

// entry is what is notable about one ARMResource or Baseline.
type entry struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	ID        string `json:"id,omitempty"`
	findings
}

// findings are all zero for an object at rest.
type findings struct {
	Drifted      *drifted         `json:"drifted,omitempty"`
	RecentDrifts []v1alpha1.Drift `json:"recentDrifts,omitempty"`
	// DeletionHeld is set beside Stalled or Waiting.
	DeletionHeld *cause `json:"deletionHeld,omitempty"`
	Stalled      *cause `json:"stalled,omitempty"`
	// Waiting is set for any other object that is not Ready.
	Waiting    *cause           `json:"waiting,omitempty"`
	Futile     *v1alpha1.Futile `json:"futile,omitempty"`
	NotApplied []string         `json:"notApplied,omitempty"`
	NotShown   []string         `json:"notShown,omitempty"`
	NotCarried []string         `json:"notCarried,omitempty"`
	Unwatched  []string         `json:"unwatched,omitempty"`
	Learned    []string         `json:"learned,omitempty"`
	Paused     bool             `json:"paused,omitempty"`
}

// drifted is an outside change that has not been repaired.
type drifted struct {
	Reason string `json:"reason"`
	v1alpha1.Drift
}

// cause is the reason and the message of a condition.
type cause struct {
	Reason  string `json:"reason"`
	Message string `json:"message,omitempty"`
}

// Read lists both kinds in a namespace, or in all for "". It fails if it can list neither.
func Read(ctx context.Context, api client.Reader, namespace string, onlyDrifted bool) (*Report, error) {
	report := &Report{Totals: map[string]int{}, Objects: []entry{}}
	for _, source := range []struct {
		kind string
		list client.ObjectList
	}{{"ARMResource", &v1alpha1.ARMResourceList{}}, {"Baseline", &v1alpha1.BaselineList{}}} {
		var objects []entry
		err := apiclient.EachItem(ctx, api, source.list, namespace, func(item runtime.Object) error {
			switch item := item.(type) {
			case *v1alpha1.ARMResource:
				objects = append(objects, ofResource(item))
			case *v1alpha1.Baseline:
				objects = append(objects, ofBaseline(item))
			}
			return nil
		})
		switch {
		case meta.IsNoMatchError(err), apierrors.IsNotFound(err):
			report.Unlisted = append(report.Unlisted, "The cluster has no "+source.kind+" CRD.")
			continue
		case apierrors.IsForbidden(err):
			report.Unlisted = append(report.Unlisted, "You may not list "+source.kind+"s here.")
			continue
		case err != nil:
			return nil, fmt.Errorf("listing %ss: %w", source.kind, err)
		}
		report.Totals[source.kind] = len(objects)
		for _, object := range objects {
			notable := slices.ContainsFunc(sections, func(s section) bool { return len(s.lines(object.findings)) > 0 })
			if object.Kind = source.kind; object.Drifted != nil || notable && !onlyDrifted {
				report.Objects = append(report.Objects, object)
			}
		}
	}
	if len(report.Totals) == 0 {
		return nil, errors.New(strings.Join(report.Unlisted, " "))
	}
	return report, nil
}

func ofResource(resource *v1alpha1.ARMResource) entry {
	status := &resource.Status
	f := findings{
		RecentDrifts: status.LastDrift.Before(status.RecentDrifts),
		Futile:       status.Futile, NotApplied: status.NotApplied, Learned: status.Learned, Paused: status.Paused,
		NotShown: status.NotShown, NotCarried: status.NotCarried, Unwatched: status.Unwatched,
	}
	if meta.IsStatusConditionTrue(status.Conditions, "Drifted") {
		condition := meta.FindStatusCondition(status.Conditions, "Drifted")
		f.Drifted = &drifted{Reason: condition.Reason, Drift: v1alpha1.Drift{Time: condition.LastTransitionTime}}
		if status.LastDrift != nil && (condition.Reason == changed || condition.Reason == "Deleted") {
			f.Drifted.Paths, f.Drifted.By = status.LastDrift.Paths, status.LastDrift.By
		}
	}
	ready := meta.FindStatusCondition(status.Conditions, "Ready")
	if resource.DeletionTimestamp != nil && ready != nil && metrics.HoldsDeletion(ready.Reason) {
		f.DeletionHeld = &cause{ready.Reason, ready.Message}
	}
	switch {
	case meta.IsStatusConditionTrue(status.Conditions, "Stalled"):
		stalled := meta.FindStatusCondition(status.Conditions, "Stalled")
		f.Stalled = &cause{stalled.Reason, stalled.Message}
	case ready == nil:
		f.Waiting = &cause{"NotSynced", "No operator has synced the object yet"}
	case !meta.IsStatusConditionTrue(status.Conditions, "Ready"):
		f.Waiting = &cause{ready.Reason, ready.Message}
	}
	return entry{Namespace: resource.Namespace, Name: resource.Name, ID: status.ID, findings: f}
}

// changed is the reason of a drift that has paths.
const changed = "Changed"

func ofBaseline(baseline *v1alpha1.Baseline) entry {
	status := &baseline.Status
	f := findings{RecentDrifts: status.LastDrift.Before(status.RecentDrifts), Learned: status.Learned}
	if status.Drifted {
		f.Drifted = &drifted{Reason: changed}
		if status.LastDrift != nil {
			f.Drifted.Drift = *status.LastDrift
		}
	}
	return entry{Namespace: baseline.Namespace, Name: baseline.Name, ID: baseline.Spec.ID, findings: f}
}
