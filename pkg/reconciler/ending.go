package reconciler

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/kube/owned"
	"github.com/putless/putless/pkg/ownership"
)

// ending is how a deletion has ended, as an event tells it.
type ending struct {
	eventType, reason, note string
	// leaves says that the resource stays in Azure, or may.
	leaves bool
}

// whyItStays explains the reasons for which a deletion gives up on a resource that is there.
var whyItStays = map[drift.Reason]string{
	drift.ReasonUndeletable: "Azure does not allow it to be deleted on its own. It may be deleted along with its parent",
	drift.ReasonConfigured:  ownership.WhyConfiguredStays,
	drift.ReasonUnproven:    "nothing proves that this object created it. If it is not wanted, delete it in Azure",
	drift.ReasonReplaced:    "it is there after a DELETE, with other values than the declared ones, so someone else may have made it since. If it is not wanted, delete it in Azure",
}

// whyInDoubt explains the reasons for which a deletion ends without knowing. Each takes the ID.
var whyInDoubt = map[drift.Reason]string{
	drift.ReasonForbidden:   "Azure answers 403 to the DELETE and the GET of %s. Either it is gone, or the credential has lost its role and the resource stays",
	drift.ReasonUnconfirmed: "Azure says that %s is deleted, but refuses the GET that would confirm it",
	drift.ReasonNeverSeen:   "Azure does not show %s, so nothing was deleted. A PUT that got no answer may still create it",
}

func (s *step) abandoned(why string) *ending {
	return &ending{corev1.EventTypeWarning, "NotDeleted", fmt.Sprintf("The resource %s stays in Azure: %s", s.address.ID, why), true}
}

// spare carries out a disposal that neither deletes the resource nor hands it over. It returns nil if the deletion has to wait.
func (s *step) spare(disposal ownership.Disposal) (*ending, error) {
	switch {
	case disposal.Fate == ownership.Leave:
		return &ending{corev1.EventTypeNormal, "Detached", fmt.Sprintf("Left the resource %s in Azure, because %s", s.address.ID, disposal.Why), true}, nil
	case disposal.Fate == ownership.Abandon:
		return s.abandoned(disposal.Why), nil
	case disposal.Reason != "":
		return nil, Waiting(disposal.Reason, errors.New(disposal.Why))
	}
	s.result.Phase, s.result.After = engine.Postponed, disposal.After
	return nil, nil
}

// removal is what a deletion knows of what was declared. The goal is built only where it is needed, and may fail.
type removal struct {
	rules []byte
	goal  func() (engine.Goal, error)
	// guard is asked before each DELETE.
	guard func(context.Context) error
}

// remove takes one step of deleting the resource. It returns nil until that has ended.
func (s *step) remove(ctx context.Context, target engine.Target, r removal) (*ending, error) {
	if err := s.took(s.engine.Remove(ctx, target, engine.Removal{
		Period: max(s.period, 0), BeforeDelete: r.guard,
		Rules:   goal.DeletionRules(s.opts.Rules, goal.Object{ID: s.address.ID, APIVersion: s.address.APIVersion, Rules: r.rules, Annotations: s.records.Annotations()}),
		Request: sync.OnceValues(func() (*drift.Request, error) { return s.requestToCompare(r) }),
	})); err != nil {
		return nil, err
	}
	switch reason := s.result.Decision.Reason; {
	case s.result.Phase == engine.Deleted:
		return &ending{corev1.EventTypeNormal, "Deleted", "Deleted the resource in Azure", false}, nil
	case s.result.Phase != engine.Abandoned:
		if s.result.Err != nil && s.result.Phase != engine.StoreFailed {
			s.result.Err = s.scrub(ctx, s.result.Err, r)
		}
		return nil, nil
	case whyItStays[reason] != "":
		return s.abandoned(whyItStays[reason]), nil
	case whyInDoubt[reason] != "":
		return &ending{corev1.EventTypeWarning, "DeletionUnconfirmed", fmt.Sprintf(whyInDoubt[reason], s.address.ID), true}, nil
	}
	return &ending{corev1.EventTypeNormal, "Detached", "Deleted nothing, since Azure has no resource that this object has written", false}, nil
}

// checkEmpty fails if the DELETE would take something along that is not meant to go.
func (s *step) checkEmpty(ctx context.Context, contents *ownership.Contents) error {
	var inAzure []string
	if !contents.Expendable {
		inAzure = owned.InAzure(ctx, s.azure, s.opts.Rules, s.address.ID, contents)
	}
	if why := contents.Holds(inAzure); why != "" {
		return Invalid(ownership.NotEmpty, errors.New(why))
	}
	return nil
}

// awaitsLatePut puts off leaving the resource while a PUT may still land. Only this record knows of that PUT, so the next owner would not notice it.
func (s *step) awaitsLatePut() bool {
	record := s.record()
	left := record.LandedBy(max(s.period, 0)).Sub(s.now())
	//safeguard:detaching-outlasts-a-late-put
	waits := left > 0 && record.UnsureSince().Sub(s.now()) <= time.Minute // A time in the future comes from a clock that is off.
	if waits {
		s.result.Phase, s.result.After = engine.Postponed, left
	}
	return waits
}

// requestToCompare returns nil for a request that cannot be built, which proves nothing. But a limit of ours must not
// be why a second DELETE hits what someone else has made since, so there the deletion waits.
func (s *step) requestToCompare(r removal) (*drift.Request, error) {
	goal, err := r.goal()
	_, paced := errors.AsType[pacedError](err)
	if record := s.record(); paced || errors.Is(err, weight.ErrLimit) && record.MayBeDeleted() {
		return nil, err
	}
	return goal.Request, nil
}

// scrub builds the request only to learn its secrets. If they are gone or have changed since the last PUT,
// nobody can say that Azure's text is free of them.
func (s *step) scrub(ctx context.Context, cause error, r removal) error {
	if goal, err := r.goal(); err == nil && (s.record().LastPut == nil || goal.Request.WasSent(s.record())) {
		return s.scrubUnread(ctx, cause, goal.Request)
	}
	if azure, ok := errors.AsType[*arm.Error](cause); ok && azure.Status != 0 {
		withheld := *azure
		withheld.Message = "see the activity log for the details"
		return &withheld
	}
	return cause
}
