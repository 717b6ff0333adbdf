package owned

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/observe/contents"
	"github.com/putless/putless/pkg/ownership"
	"github.com/putless/putless/pkg/rules"
)

// InAzure names what Azure has beneath a resource that no object accounts for: what was detached there, and in a resource group
// whatever else it holds. What cannot be read counts as there.
func InAzure(ctx context.Context, azure *arm.Client, catalog *rules.Catalog, id arm.ID, known *ownership.Contents) (found []string) {
	detached := map[string]bool{}
	for _, left := range known.Detached {
		if key := strings.ToLower(left.ID); !detached[key] {
			if detached[key] = true; left.ID == "" {
				found = append(found, "more resources that are meant to stay than could be listed")
			} else if !isGone(ctx, azure, catalog, left) {
				found = append(found, left.ID+" (meant to stay)")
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
		return append(found, "whatever the group holds, since it cannot be listed ("+causeOf(err)+"; the credential must be allowed to read the group's resources)")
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
