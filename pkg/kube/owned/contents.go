package owned

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/observe/contents"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/rules"
)

// The condition by which an object remembers what has been detached beneath its resource. Its message has a heading,
// and then a line for each resource. No ARM ID holds a line break or a question mark.
const (
	detachedCondition = "HoldsDetached"
	detachedHeading   = "These resources beneath this one were left in Azure when their objects were deleted:"
	versionSeparator  = "?api-version="
	moreDetached      = "and more"
	// maxDetachedBytes is half of what a message may have.
	maxDetachedBytes = 16 << 10
)

// DetachedIn returns the resources that the conditions list as detached.
func DetachedIn(conditions []metav1.Condition) (all []ownership.Detached) {
	condition := meta.FindStatusCondition(conditions, detachedCondition)
	if condition == nil {
		return nil
	}
	for _, line := range strings.Split(condition.Message, "\n")[1:] {
		var left ownership.Detached
		if line != moreDetached {
			left.ID, left.APIVersion, _ = strings.Cut(line, versionSeparator)
		}
		all = append(all, left)
	}
	return all
}

// NoteDetached adds resources to that list.
func NoteDetached(conditions *[]metav1.Condition, detached ...ownership.Detached) {
	for _, left := range detached {
		listed, text := DetachedIn(*conditions), detachedHeading
		if slices.ContainsFunc(listed, func(other ownership.Detached) bool { return other.ID == "" || strings.EqualFold(other.ID, left.ID) }) {
			continue
		}
		if listed != nil {
			text = meta.FindStatusCondition(*conditions, detachedCondition).Message
		}
		line := left.ID + versionSeparator + left.APIVersion
		if left.ID == "" || len(text)+len(line) > maxDetachedBytes {
			line = moreDetached
		}
		meta.SetStatusCondition(conditions, metav1.Condition{Type: detachedCondition, Status: metav1.ConditionTrue, Reason: "Detached", Message: text + "\n" + line})
	}
}

// InAzure names what Azure has beneath a resource that no object accounts for: what was detached there, and in a resource group
// whatever else it holds. What cannot be read counts as there.
func InAzure(ctx context.Context, azure *arm.Client, catalog *rules.Catalog, id arm.ID, known *ownership.Contents) (found []string) {
	detached := map[string]bool{}
	for _, left := range known.Detached {
		if key := strings.ToLower(left.ID); !detached[key] {
			if detached[key] = true; left.ID == "" {
				found = append(found, "more detached resources than could be listed")
			} else if !isGone(ctx, azure, catalog, left) {
				found = append(found, left.ID+" (detached)")
			}
		}
	}
	//safeguard:group-is-listed
	isGroup := contents.IsGroup(id)
	if !isGroup {
		return found
	}
	strangers, err := contents.Strangers(ctx, azure, catalog, id, func(member arm.ID) bool { return detached[member.Key()] || known.Accounts(member.String()) })
	if err != nil {
		return append(found, "whatever the group holds, since it cannot be listed ("+causeOf(err)+")")
	}
	return append(found, strangers...)
}

// causeOf leaves out Azure's own text, which has a new request ID each time and would change the status at every attempt.
func causeOf(err error) string {
	if azure, ok := errors.AsType[*arm.Error](err); ok && azure.Code != "" {
		return fmt.Sprintf("%.80s", azure.Code)
	}
	return "no answer from ARM"
}

func isGone(ctx context.Context, azure *arm.Client, catalog *rules.Catalog, left ownership.Detached) bool {
	id, err := arm.ParseID(left.ID)
	if err != nil {
		return false
	}
	azure.Admit(id, arm.Reads, arm.Immediate)
	reading := observe.Get(ctx, azure, id, left.APIVersion, catalog.For(id.Type(), left.APIVersion))
	return reading.Outcome == drift.Missing && !reading.Forbidden()
}
