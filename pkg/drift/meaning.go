package drift

import "github.com/putless/putless/pkg/gate"

// Meaning says in plain words what the reason stands for, or returns "".
func (r Reason) Meaning() string { return meanings[r] }

var meanings = map[Reason]string{
	ReasonNotFound:        "the resource does not exist",
	ReasonNoRecord:        "putless has not written this resource yet, or has no usable record of the last write",
	ReasonRequestChanged:  "the request differs from the one last sent",
	ReasonDrift:           "the resource has changed in Azure",
	ReasonRulesChanged:    "the rules have changed, and the resource must be written again before they can be used to compare it",
	ReasonFailed:          "the provisioningState is Failed or Canceled",
	ReasonForced:          "putless.dev/force-put has a new value",
	ReasonMaxAge:          "the last PUT is older than maxAge",
	ReasonAlwaysPut:       "a GET of this type does not show whether a PUT is needed",
	ReasonStuck:           "the resource has been busy for half an hour",
	ReasonConfirm:         "the resource differs from what was just written",
	ReasonETagMoved:       "someone else has written the resource, and may have changed values that Azure does not return",
	ReasonKept:            "only values that the body does not declare have changed, and they are kept",
	ReasonRestored:        "the object was restored from a backup, and values that Azure does not return may have changed since",
	ReasonLateWrite:       "an earlier PUT got no clear answer, and may have overwritten the latest one",
	ReasonRetest:          "what putless learned to ignore is due for its weekly check that it still moves by itself",
	ReasonReported:        "changes made in Azure are reported and not repaired. To send the PUT, set putless.dev/force-put to a new value",
	ReasonPaused:          "writes are paused",
	Reason(gate.Watching): "the policy is skip",
	ReasonNotAdopted:      "putless.dev/adopt is \"only\", and a PUT would be needed",
	ReasonAlreadyExists:   "the resource exists, and the object did not create it. To take it over, set putless.dev/adopt to \"true\"",
	ReasonRecovered:       "the soft-deleted resource was recovered with its old settings, and needs the declared ones",
	ReasonUnchanged:       "nothing has changed that needs a PUT",
	ReasonRecorded:        "the resource reflects the last PUT",
	ReasonAdopted:         "the resource already has every declared value",
	ReasonProvisioning:    "the last PUT is still under way",
	ReasonReadLag:         "Azure accepted the last PUT, but a GET does not show it yet",
}
