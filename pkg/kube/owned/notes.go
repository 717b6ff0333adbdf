package owned

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/internal/annotation"
	"github.com/putless/putless/pkg/ownership"
)

// An object's notes list the resources beneath its own that are meant to stay, one on each line. No ARM ID holds a line break
// or a question mark. The notes are kept twice: in an annotation, which a backup restores, and under a heading in a condition,
// which outlasts kubectl replace.
const (
	notesCondition   = "HoldsDetached"
	notesHeading     = "A deletion waits while Azure has one of these resources, unless an object deletes that too:"
	versionSeparator = "?api-version="
	moreNotes        = "and more"
	// maxNotesBytes is half of what a condition's message may have.
	maxNotesBytes = 16 << 10
)

// Notes returns the object's notes from both places, with the resources added.
func (o Object) Notes(added ...ownership.Detached) string {
	text := o.GetAnnotations()[annotation.Detached]
	if condition := meta.FindStatusCondition(o.Conditions, notesCondition); condition != nil {
		_, listed, _ := strings.Cut(condition.Message, "\n")
		text = listed + "\n" + text
	}
	var lines []string
	size, seen := 0, map[string]bool{}
	for _, left := range slices.Concat(parseNotes(text), added) {
		if key := strings.ToLower(left.ID); !seen[key] {
			line := left.ID + versionSeparator + left.APIVersion
			if size += len(line) + 1; left.ID == "" || size > maxNotesBytes {
				return strings.Join(append(lines, moreNotes), "\n")
			}
			lines, seen[key] = append(lines, line), true
		}
	}
	return strings.Join(lines, "\n")
}

func parseNotes(text string) (all []ownership.Detached) {
	for line := range strings.SplitSeq(text, "\n") {
		if id, version, ok := strings.Cut(line, versionSeparator); ok {
			all = append(all, ownership.Detached{ID: id, APIVersion: version})
		} else if line == moreNotes {
			all = append(all, ownership.Detached{})
		}
	}
	return all
}

// StoreNotes sets the condition, if there are any notes.
func StoreNotes(conditions *[]metav1.Condition, notes string, generation int64) {
	if notes != "" {
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: notesCondition, Status: metav1.ConditionTrue, Reason: "Detached", Message: notesHeading + "\n" + notes, ObservedGeneration: generation,
		})
	}
}
