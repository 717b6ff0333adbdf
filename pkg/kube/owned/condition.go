// Package owned reads and writes ownership on a Kubernetes object of any kind. The reconciler and putless plan share it.
//
// It is not part of the library that the manual describes, and may change in any release.
package owned

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/ownership"
)

// Condition is the type of the condition that stores ownership.
const Condition = "Owned"

// finalizerCopied is a condition of 0.2.0, which marked a restored or copied object.
const finalizerCopied = "FinalizerCopied"

// A condition has no field for the rest of the state or for the ARM ID, so its message holds them: a sentence, these
// clauses, a colon and the ID. Later releases read them back, so the clauses must not be reworded.
const (
	writtenClause = ", and Azure has accepted a PUT from it"
	idSeparator   = ": "
)

var beforeClauses = map[ownership.Reason]string{
	ownership.Created:    ", after creating it before",
	ownership.Adopted:    ", after adopting it",
	ownership.Configured: ", after configuring it",
}

var sentences = map[ownership.Reason]string{
	ownership.Creating:      "The resource was missing. This object may create it",
	ownership.Created:       "This object created the resource",
	ownership.Adopted:       "This object adopted the resource",
	ownership.Configured:    "The resource is part of its parent. This object only configures it",
	ownership.AlreadyExists: "The resource already exists, and this object has not adopted it",
	ownership.Duplicate:     "Another object manages the resource",
}

// Stored returns the state and the ARM ID that the conditions hold. The ID is "" if it is not known.
//
// An object that another reconciler or an earlier release has made Ready has no condition yet. It counts as an adopter that has written.
func Stored(conditions []metav1.Condition) (state ownership.State, id string) {
	condition := meta.FindStatusCondition(conditions, Condition)
	if condition == nil {
		ready := meta.FindStatusCondition(conditions, "Ready")
		if ready != nil && ready.Status == metav1.ConditionTrue && ready.Reason != "Watching" && !meta.IsStatusConditionTrue(conditions, finalizerCopied) {
			return Inherited, ""
		}
		return ownership.State{}, ""
	}
	text, id, _ := strings.Cut(condition.Message, idSeparator)
	state.Reason = ownership.Reason(condition.Reason)
	state.Written = state.Reason == ownership.Created || strings.Contains(text, writtenClause)
	if state.Reason == ownership.Creating {
		for before, clause := range beforeClauses {
			if strings.Contains(text, clause) {
				state.Before = before
			}
		}
	}
	return state, id
}

// Inherited is the state of an object that another reconciler has managed.
var Inherited = ownership.State{Reason: ownership.Adopted, Written: true}

// IsStored reports whether the conditions have Owned.
func IsStored(conditions []metav1.Condition) bool {
	return meta.FindStatusCondition(conditions, Condition) != nil
}

// Store sets the condition, or removes it for a state that has no reason.
func Store(conditions *[]metav1.Condition, state ownership.State, id string, generation int64) {
	meta.RemoveStatusCondition(conditions, finalizerCopied)
	if state.Reason == "" {
		meta.RemoveStatusCondition(conditions, Condition)
		return
	}
	status, text := metav1.ConditionFalse, sentences[state.Reason]
	if state.Owns() {
		status = metav1.ConditionTrue
	} else if state.MayWrite() {
		status, text = metav1.ConditionUnknown, text+beforeClauses[state.Before]
	}
	if state.MayWrite() && state.Written && state.Reason != ownership.Created {
		text += writtenClause
	}
	if id != "" {
		text += idSeparator + id
	}
	meta.SetStatusCondition(conditions, metav1.Condition{
		Type: Condition, Status: status, Reason: string(state.Reason), Message: text, ObservedGeneration: generation,
	})
}

// Text is the condition in one string, for a caller that stores ownership its own way. It is "" for a state that has no reason.
func Text(state ownership.State, id string) string {
	var conditions []metav1.Condition
	if Store(&conditions, state, id, 0); len(conditions) == 0 {
		return ""
	}
	return conditions[0].Reason + textSeparator + conditions[0].Message
}

const textSeparator = ". "

// FromText undoes Text. It returns no condition if the text is about another resource, or is not one of Text's.
func FromText(text, id string) []metav1.Condition {
	reason, message, _ := strings.Cut(text, textSeparator)
	conditions := []metav1.Condition{{Type: Condition, Reason: reason, Message: message}}
	if state, about := Stored(conditions); sentences[state.Reason] == "" || !strings.EqualFold(about, id) {
		return nil
	}
	return conditions
}
