package operator

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/reconciler"
)

const (
	unshardedLease = "putless-operator"

	// An object that arrives with a write in flight is left alone for a while, so that its last shard can store what it learns.
	// handoverGrace covers a poll, and replyGrace the time limits of a PUT and of storing its outcome.
	handoverGrace = 2 * time.Second
	replyGrace    = 2 * time.Minute
)

// parseShard returns nil for a selector that takes every object.
func parseShard(text string) (labels.Selector, error) {
	selector, err := labels.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("--shard-selector must be a label selector, such as putless.dev/shard=a or !putless.dev/shard: %w", err)
	}
	if selector.Empty() {
		return nil, nil
	}
	return selector, nil
}

// leaseName is the same for all spellings of a selector, so that they exclude each other.
func leaseName(selector labels.Selector) string {
	if selector == nil {
		return unshardedLease
	}
	requirements, _ := selector.Requirements()
	var terms []string
	for _, r := range requirements {
		operator := r.Operator()
		switch operator {
		case selection.Equals, selection.DoubleEquals:
			operator = selection.In
		case selection.NotEquals:
			operator = selection.NotIn
		}
		terms = append(terms, fmt.Sprintf("%s %s %q", r.Key(), operator, r.Values().List()))
	}
	slices.Sort(terms)
	digest := sha256.Sum256([]byte(strings.Join(slices.Compact(terms), ",")))
	return fmt.Sprintf("%s-%x", unshardedLease, digest[:8])
}

// isOurs reports whether this operator syncs the object.
func (a *adapter) isOurs(obj client.Object) bool {
	return a.others == nil || a.others.shard.Matches(labels.Set(obj.GetLabels()))
}

// takeOver fails while another shard may be at work on the object. Two records of one write would cost a PUT.
func (a *adapter) takeOver(obj *v1alpha1.ARMResource) error {
	if a.others == nil {
		return nil
	}
	if !a.isOurs(obj) {
		return reconciler.Paced(time.Second) // It has left, as the cache is about to learn. This keeps its status as it is.
	}
	m := a.memoryOf(obj)
	if m.takenOver {
		return nil
	}
	if m.arrived.IsZero() {
		m.arrived = time.Now()
	}
	record := a.others.recordOf(obj)
	if record.Write != nil && time.Since(m.arrived) < handoverGrace || record.At(drift.StageSent) && time.Since(record.Write.Since) < replyGrace {
		return reconciler.Waiting(reasonHandover, errors.New("a write is in flight, which the object's last operator may still be recording"))
	}
	m.takenOver = true
	return nil
}
