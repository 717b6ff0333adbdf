package armwire

import (
	"cmp"
	"net/http"
	"strings"
)

// State is what a poll says of its operation.
type State string

// The states. Unread is a poll that failed, and says nothing of the operation.
// Lost is a URL that will never tell.
const (
	Unread    State = ""
	Running   State = "Running"
	Succeeded State = "Succeeded"
	Failed    State = "Failed"
	Lost      State = "Lost"
)

// Progress reads the response to a poll. The failure is that of the operation
// if the state is Failed, that of the poll if it is Unread, and otherwise nil.
func (r Response) Progress(style Style) (State, *Failure) {
	if pollFailed(r.Status) {
		return Unread, r.Failure()
	}
	var body struct {
		Status     string `json:"status"`
		Properties struct {
			ProvisioningState string `json:"provisioningState"`
		} `json:"properties"`
	}
	readable := len(r.Body) == 0 || decode(r.Body, &body)
	status := cmp.Or(body.Status, body.Properties.ProvisioningState)

	switch {
	case !r.succeeded():
		dead := r.Status < http.StatusBadRequest || r.Status == http.StatusNotFound || r.Status == http.StatusGone
		if !dead && (style == locationStyle || stateOf(status) == Failed) {
			return Failed, r.Failure()
		}
		return Lost, nil
	case style == locationStyle && r.Status == http.StatusAccepted:
		return Running, nil
	case !readable, style == locationStyle && status == "" && hasError(r.Body):
		return Unread, &Failure{Status: r.Status, Code: "InvalidResponse", Message: "the answer to the poll is not an operation's status", Class: Transient}
	case stateOf(status) == Failed:
		return Failed, r.operationFailure(status)
	case style == locationStyle:
		// The body is the resource, whose own status ("Running", "Active") means
		// something else. A few providers answer with an operation's status here.
		if stateOf(body.Properties.ProvisioningState) == Failed {
			return Failed, r.operationFailure(body.Properties.ProvisioningState)
		}
		if strings.EqualFold(body.Status, "InProgress") {
			return Running, nil
		}
		return Succeeded, nil
	case status == "" && r.Status != http.StatusAccepted:
		return Lost, nil
	}
	return stateOf(status), nil
}

func pollFailed(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	}
	return status >= http.StatusInternalServerError
}

// stateOf reads a status, which is free text until the operation ends.
func stateOf(status string) State {
	switch strings.ToLower(status) {
	case "succeeded", "completed":
		return Succeeded
	case "failed", "canceled", "cancelled":
		return Failed
	}
	return Running
}
