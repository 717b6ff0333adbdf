package reconciler

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/ownership"
)

// The conditions, as kstatus reads them. At most one of the last two is present, and only while Ready is false.
const (
	conditionReady       = "Ready"
	conditionReconciling = "Reconciling"
	conditionStalled     = "Stalled"
)

const (
	reasonInvalidSpec         = "InvalidSpec"
	reasonDuplicate           = string(ownership.Duplicate)
	reasonNamespaceUnreadable = "NamespaceUnreadable"
	reasonProvisioningFailed  = "ProvisioningFailed"

	// patience is how many failures in a row it takes before a transient error shows in the conditions.
	patience        = 5
	maxMessageBytes = 2048
)

// summary is all that the conditions say. Since they are written from one, they cannot contradict each other.
type summary struct {
	condition       string // the one that is true
	reason, message string
	// failure marks a summary that deserves a warning.
	failure bool
}

// situation is what a summary is made from.
type situation struct {
	result engine.Result
	// err is what went wrong outside the engine.
	err error
	// current says that what the object asks has been applied, as far as is known.
	current      bool
	watching     bool
	paused       bool
	deleting     bool
	failedPasses int
	// before is Ready as it stands, if that speaks of this generation.
	before *metav1.Condition
}

// summarize returns the summary, or false if the one in the status should stand.
func (s *situation) summarize() (summary, bool) {
	if s.nothingNew() {
		return summary{}, false
	}
	if s.err != nil {
		return s.failureSummary("SyncFailed", s.err), true
	}
	if s.result.Decision.Withheld != "" && s.result.Err == nil && s.result.Phase != engine.Paced {
		return s.withheldSummary(), true
	}
	switch err := s.result.Err; s.result.Phase {
	case engine.Settled:
		return s.readySummary(), true
	case engine.Waiting:
		return s.waitingSummary(), true
	case engine.Paced, engine.Postponed:
		if s.result.Queued {
			return summary{condition: conditionReconciling, reason: "Queued", message: "The parent takes one write at a time, so this one waits for its turn"}, true
		}
		return summary{condition: conditionReconciling, reason: "Paced", message: "Waiting until ARM's request quota allows another request, until ARM has answered earlier ones, or until other large objects have been synced"}, true
	case engine.OperationFailed:
		return s.operationSummary(), true
	case engine.StoreFailed:
		return s.failureSummary("RecordNotStored", err), true
	case engine.ReadFailed:
		return s.failureSummary("ReadFailed", fmt.Errorf("reading from Azure: %w", err)), true
	case engine.WriteRefused:
		return s.failureSummary("WriteFailed", fmt.Errorf("writing to Azure: %w", err)), true
	default:
		return s.deletionSummary(), true
	}
}

func (s *situation) deletionSummary() summary {
	deleting := summary{condition: conditionReconciling, reason: string(drift.ReasonDeleting), message: "Azure is deleting the resource"}
	if s.result.Decision.Reason == drift.ReasonStillThere {
		deleting.reason, deleting.failure = string(drift.ReasonStillThere), true
		deleting.message = "Azure accepts each DELETE, but the resource is still there"
	}
	return deleting
}

// withWayOut completes the message of a deletion that does not get on.
func withWayOut(failed summary) string {
	const wayOut = ". To delete the object and leave the resource in Azure, set the annotation " + annotation.Policy + " to " + string(DetachOnDelete)
	if slices.Contains([]string{ownership.Protected, ownership.Paused, ownership.Handover, ownership.WaitingForHeir, "InvalidAnnotation", "InvalidPolicy"}, failed.reason) {
		return failed.message // The policy would not help.
	}
	return shorten(strings.TrimSuffix(failed.message, "."), maxMessageBytes-len(wayOut)) + wayOut
}

// nothingNew keeps the conditions from flapping, during routine syncs and during retries.
func (s *situation) nothingNew() bool {
	switch {
	case s.before == nil:
		return false
	case s.before.Status == metav1.ConditionTrue && s.routinePut():
		return true
	case s.before.Status == metav1.ConditionTrue:
		return s.current && !s.deleting && (s.blip() || s.putOff() && !putsOffARepair(s.result) || s.waitsFor(drift.ReasonBusy) || s.waitsFor(drift.ReasonReadLag))
	case s.result.Queued && s.result.Record.Retry == nil:
		return false // Show Queued. If the last write has failed, that error is more useful, and stays.
	}
	return s.putOff() || s.waitsFor(drift.ReasonBackingOff) || s.retriesFailedOperation()
}

// routinePut reports whether the PUT under way is a scheduled one that has not failed.
func (s *situation) routinePut() bool {
	record := s.result.Record
	if s.err != nil || s.watching || s.result.Phase != engine.Waiting || record.Write == nil || record.Retry != nil || record.LastPut == nil {
		return false
	}
	return isScheduled(record.LastPut.Reason, record)
}

// putsOffARepair reports whether the step has found that Azure is not as declared, and its PUT has to wait for quota or for a sibling.
func putsOffARepair(result engine.Result) bool {
	return result.Phase == engine.Paced && result.Decision.Action == drift.Put && !isScheduled(result.Decision.Reason, result.Record)
}

func isScheduled(reason drift.Reason, record drift.Record) bool {
	return reason == drift.ReasonAlwaysPut || reason == drift.ReasonMaxAge || reason == drift.ReasonLateWrite || reason == drift.ReasonRetest || reason == drift.ReasonETagMoved ||
		reason == drift.ReasonDrift && len(record.Unsteady) > 0
}

// blip reports whether the error is probably transient, and has not yet repeated often.
func (s *situation) blip() bool {
	if _, marked := errors.AsType[*adapterError](s.err); marked || s.failedPasses >= patience || s.result.Phase == engine.OperationFailed {
		return false
	}
	cause := cmp.Or(s.err, s.result.Err)
	return cause != nil && !s.permanent(cause)
}

func (s *situation) putOff() bool {
	return s.err == nil && (s.result.Phase == engine.Paced || s.result.Phase == engine.Postponed)
}

func (s *situation) waitsFor(reason drift.Reason) bool {
	return s.err == nil && s.result.Phase == engine.Waiting && s.result.Decision.Reason == reason
}

// retriesFailedOperation keeps a failed operation in the conditions until one succeeds, however many attempts come between.
func (s *situation) retriesFailedOperation() bool {
	if s.err != nil || s.before.Reason != reasonProvisioningFailed {
		return false
	}
	return s.result.Phase == engine.Deleting || (s.result.Phase == engine.Waiting && s.result.Record.Retry != nil)
}

func (s *situation) readySummary() summary {
	ready := summary{condition: conditionReady, reason: "Synced", message: "Azure has the resource as declared"}
	if decision := s.result.Forecast; s.watching {
		ready.reason, ready.message = "Watching", "The policy is skip, so nothing is written. The resource needs no PUT"
		if decision.Action == drift.Put {
			ready.message = "The policy is skip, so nothing is written. Otherwise a PUT would be sent: " + explain(decision)
		} else if decision.Withheld != "" {
			ready.message = fmt.Sprintf("The policy is skip, so nothing is written. Otherwise a PUT would be needed, but held back (%s): %s", decision.Reason, explainWithheld(decision))
		}
		return ready
	}
	reason, note := unmetNote(s.result.Record)
	if s.paused {
		ready.reason, ready.message = string(drift.ReasonPaused), strings.TrimSuffix("Writes are paused. The resource needs no PUT. "+note, ". ")
	} else if reason != "" {
		ready.reason, ready.message = reason, note
	}
	return ready
}

func (s *situation) operationSummary() summary {
	failed := summary{condition: conditionReconciling, reason: reasonProvisioningFailed, message: s.result.Err.Error(), failure: true}
	if s.deleting {
		failed.message = "deleting: " + failed.message
	}
	// Conflicts pass by themselves, however long they take.
	azure, _ := errors.AsType[*arm.Error](s.result.Err)
	conflict, lasting := azure != nil && azure.Class == arm.Conflict, azure != nil && azure.Lasting
	if retry := s.result.Record.Retry; retry != nil && (retry.Failures >= patience || lasting) && !conflict && !s.deleting {
		failed.condition = conditionStalled
	}
	return failed
}

func (s *situation) waitingSummary() summary {
	decision := s.result.Decision
	waiting := summary{condition: conditionReconciling, reason: string(decision.Reason)}
	switch decision.Reason {
	case drift.ReasonNotFound:
		waiting.message = "The resource does not exist in Azure. The policy is skip, so it is not created"
		if !s.watching {
			waiting.reason, waiting.failure = reasonProvisioningFailed, true
			waiting.message = "Azure accepted the PUT, but a GET still does not find the resource. If this type cannot be read, give it the rule alwaysPut"
		}
	case drift.ReasonBusy:
		waiting.message = "The resource is busy with an operation that someone else started"
	case drift.ReasonDrift:
		waiting.message = "The resource was changed in Azure again soon after a repair. It will be repaired when the sync period ends. The paths: " + listPaths(decision.Shown())
	case drift.ReasonConfirm:
		waiting.reason, waiting.failure = reasonProvisioningFailed, true
		waiting.message = "Azure does not show the declared values, and what it shows changes after each PUT. The paths: " + listPaths(decision.Shown())
	case drift.ReasonBackingOff:
		waiting.message = "The last PUT failed, and will be tried again"
	default:
		waiting.reason, waiting.message = string(drift.ReasonProvisioning), "Azure is applying the PUT"
	}
	return waiting
}

var reasonSyntax = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)

const maxReasonBytes = 128

// failureSummary takes its reason from the adapter or from Azure, where they give one that Kubernetes accepts.
func (s *situation) failureSummary(fallback string, err error) summary {
	failed := summary{condition: conditionReconciling, reason: reasonOf(err), message: err.Error(), failure: true}
	if len(failed.reason) > maxReasonBytes || !reasonSyntax.MatchString(failed.reason) {
		failed.reason = fallback
	}
	if marked, ok := errors.AsType[*adapterError](err); ok && marked.stalled || !ok && s.permanent(err) {
		failed.condition = conditionStalled
	}
	return failed
}

func reasonOf(err error) string {
	if marked, ok := errors.AsType[*adapterError](err); ok {
		return marked.reason
	}
	if azure, ok := errors.AsType[*arm.Error](err); ok {
		return azure.Code
	}
	return ""
}

// permanent gives a new role assignment time to spread, unless Azure has asked for a long wait anyway.
func (s *situation) permanent(err error) bool {
	azure, ok := errors.AsType[*arm.Error](err)
	if ok && azure.Unauthorized() && azure.RetryAfter <= maxBackoff {
		retry := s.result.Record.Retry
		return s.failedPasses >= drift.UnauthorizedAttempts || retry != nil && retry.Failures >= drift.UnauthorizedAttempts
	}
	return ok && azure.Class == arm.Permanent
}

// write sets the conditions from the summary.
func (s summary) write(conditions *[]metav1.Condition, generation int64) {
	for _, name := range []string{conditionReady, conditionReconciling, conditionStalled} {
		condition := metav1.Condition{
			Type: name, Status: metav1.ConditionTrue, ObservedGeneration: generation,
			Reason: s.reason, Message: shorten(s.message, maxMessageBytes),
		}
		if name != s.condition && name != conditionReady {
			meta.RemoveStatusCondition(conditions, name)
			continue
		}
		if name != s.condition {
			condition.Status = metav1.ConditionFalse
		}
		meta.SetStatusCondition(conditions, condition)
	}
}

func shorten(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit-len("...")] + "..."
	}
	return strings.ToValidUTF8(text, "")
}
