package reconciler

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/ownership"
)

// conditionDrifted is present, and true, while an outside change is reported and not repaired.
const conditionDrifted = "Drifted"

// reasonDiffers is that of Drifted where an edit of the spec would look the same.
const reasonDiffers drift.Reason = "Differs"

// writeDrifted sets or removes the condition, if the pass has shown which. It returns the condition if that is news.
func (p *pass[T]) writeDrifted(ctx context.Context, wasReady bool) *metav1.Condition {
	conditions, decision := p.adapter.Conditions(p.obj), p.result.Decision
	before := meta.FindStatusCondition(*conditions, conditionDrifted)
	reason, paths, drifted := decision.Withheld, decision.OutsideNames.Of(decision.Outside), decision.Drifted
	if decision.Write.Purpose == gate.Unknown && len(paths) > 0 {
		reason = reasonDiffers
	}
	if p.policy == Skip {
		// A resource that has never been seen cannot have been deleted.
		existed := wasReady || before != nil || p.result.Record.Hash != ""
		reason, paths = decision.Reason, decision.Shown()
		drifted = decision.Action == drift.Put && (reason == drift.ReasonDrift || reason == drift.ReasonFailed || reason == drift.ReasonNotFound && existed)
	}
	switch {
	case drifted:
		isNews := before == nil || before.Message != driftedCondition(reason, paths, authorIn(before.Message)).Message
		by := p.lastAuthor()
		if p.policy == Skip {
			by = p.watchedAuthor(ctx, before, isNews)
		}
		condition := driftedCondition(reason, paths, by)
		condition.ObservedGeneration = p.obj.GetGeneration()
		if isNews {
			meta.RemoveStatusCondition(conditions, conditionDrifted) // Its time is that of the latest drift.
		}
		if meta.SetStatusCondition(conditions, condition); isNews {
			return &condition
		}
	case p.result.Phase == engine.Settled, p.result.Sent != nil, p.result.Record.Owned.Reason == ownership.AlreadyExists, p.obj.GetDeletionTimestamp() != nil:
		meta.RemoveStatusCondition(conditions, conditionDrifted)
	}
	return nil
}

func driftedCondition(reason drift.Reason, paths []string, by string) metav1.Condition {
	condition := metav1.Condition{Type: conditionDrifted, Status: metav1.ConditionTrue}
	switch reason {
	case drift.ReasonNotFound:
		condition.Reason, condition.Message = "Deleted", "The resource was deleted outside"+byClause(by)+", and has not been created again"
	case drift.ReasonFailed, drift.ReasonStuck:
		condition.Reason, condition.Message = string(reason), "The resource has failed or is stuck in Azure, according to its provisioningState, and has not been repaired"
	case reasonDiffers:
		condition.Reason, condition.Message = string(reason), shorten("No record says whether the spec was edited or the resource was changed outside. They differ at: "+listPaths(paths), maxMessageBytes)
	case drift.ReasonETagMoved:
		condition.Reason, condition.Message = string(reason), shorten("Written outside"+byClause(by)+", which may have changed values that Azure does not return: "+listPaths(paths), maxMessageBytes)
	default:
		condition.Reason, condition.Message = "Changed", shorten("Changed outside"+byClause(by)+", and not repaired: "+listPaths(paths), maxMessageBytes)
	}
	return condition
}

// watchedDrift stands in for the record's last drift under the skip policy, which stores none.
func (p *pass[T]) watchedDrift() *Drift {
	condition := meta.FindStatusCondition(*p.adapter.Conditions(p.obj), conditionDrifted)
	if decision := p.result.Decision; p.policy == Skip && condition != nil && decision.Action == drift.Put {
		return &Drift{
			Time: condition.LastTransitionTime.Rfc3339Copy().Time, Paths: decision.Shown()[:min(len(decision.Paths), maxPaths)], By: authorIn(condition.Message),
			Deleted: decision.Reason == drift.ReasonNotFound,
		}
	}
	return nil
}

func explainWithheld(decision drift.Decision) string {
	return explain(drift.Decision{Reason: decision.Withheld, Paths: decision.Paths, Names: decision.Names})
}

// withheldSummary is for a pass whose PUT a restraint has withheld.
func (s *situation) withheldSummary() summary {
	decision := s.result.Decision
	withheld := summary{condition: conditionReconciling, reason: string(decision.Reason)}
	put := explainWithheld(decision)
	switch decision.Reason {
	case drift.ReasonAlreadyExists:
		withheld.condition, withheld.failure, withheld.message = conditionStalled, true, alreadyExistsNote(decision)
		return withheld
	case drift.ReasonNotAdopted:
		withheld.condition, withheld.failure = conditionStalled, true
		withheld.message = annotation.Adopt + ` is "only", which forbids the PUT that the resource needs: ` + put +
			`. Make the body match Azure, or set the annotation to "true" to allow the PUT`
		if decision.Withheld == drift.ReasonNotFound {
			withheld.message = annotation.Adopt + ` is "only", and Azure has no such resource to adopt. Correct the name, or remove the annotation to create the resource`
		}
		return withheld
	case drift.ReasonPaused:
		withheld.message = "Writes are paused. When the pause ends, a PUT will be sent: " + put
	default:
		withheld.message = "A PUT is waiting for approval, since drift is only reported: " + put + ". To send it, set putless.dev/force-put to a new value"
		if decision.Write.Purpose == gate.Unknown && decision.Withheld != drift.ReasonNotFound {
			withheld.message = "Nothing was written, since drift is only reported and no record says whether a PUT would apply an edit or undo someone's change: " + put +
				". To send the PUT, set putless.dev/force-put to a new value"
		} else if decision.Withheld == drift.ReasonDrift && len(decision.Paths) > 0 {
			withheld.message = listPaths(decision.Shown()) + " was changed in Azure and has not been repaired. To repair it, set putless.dev/force-put to a new value"
		}
	}
	if s.result.Phase == engine.Settled && (s.current || decision.Write.Purpose == gate.Repair && decision.Drifted) {
		withheld.condition = conditionReady // Children and exports do not wait for an approval.
	}
	return withheld
}

func alreadyExistsNote(decision drift.Decision) string {
	found := "The resource already exists in Azure, and nothing shows that this object created it, so nothing was written. "
	switch {
	case decision.Withheld == drift.ReasonRecover:
		found = "A soft-deleted resource has this name in Azure. Recovering it is an adoption, so nothing was written"
	case len(decision.Paths) == 0:
		found += "It has every declared value"
	default:
		found += "It differs from the request at " + listPaths(decision.Shown())
	}
	return shorten(found, maxNoteBytes/2) + `. To take it over, set the annotation ` + annotation.Adopt + ` to "true", or to "only" to rule out a write. ` +
		"To watch it, set " + annotation.Policy + " to skip. Otherwise choose another name"
}

// warnOfUnknownAnnotations speaks up once for each set of them.
func (p *pass[T]) warnOfUnknownAnnotations(ctx context.Context) {
	unknown := goal.UnknownAnnotations(p.obj.GetAnnotations())
	if len(unknown) > 0 && !slices.Equal(unknown, p.memory.unknownAnnotations) {
		p.event(ctx, corev1.EventTypeWarning, "UnknownAnnotation", "Sync", "These annotations mean nothing to putless, and are ignored: "+strings.Join(unknown, ", "))
	}
	p.memory.unknownAnnotations = slices.Clip(unknown)
}
