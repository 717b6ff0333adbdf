package intercept

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
)

// skippedHeader marks the reply to a PUT that never reached ARM.
const skippedHeader = "X-Putless-Skipped"

// skipped answers a PUT with the live body, in a form that every poller takes for finished.
func skipped(request *http.Request, live *read) *http.Response {
	header := live.Header.Clone()
	for _, polling := range []string{"Azure-AsyncOperation", "Operation-Location", "Location", "Retry-After"} {
		header.Del(polling)
	}
	header.Set(skippedHeader, "true")
	return respond(request, http.StatusOK, header, withStandardState(live.Body))
}

// withStandardState replaces a resting state such as Ready, on which a poller would wait for ever.
func withStandardState(body []byte) []byte {
	var peek struct {
		Properties struct{ ProvisioningState string }
	}
	_ = json.Unmarshal(body, &peek) // Whatever is not a string is no state.
	if state := peek.Properties.ProvisioningState; state == "" || strings.EqualFold(state, "Succeeded") {
		return body
	}
	var resource, properties map[string]json.RawMessage
	if json.Unmarshal(body, &resource) != nil || json.Unmarshal(resource["properties"], &properties) != nil || properties["provisioningState"] == nil {
		return body // Pollers read this one spelling.
	}
	// What was just decoded can be encoded.
	properties["provisioningState"] = json.RawMessage(`"Succeeded"`)
	resource["properties"], _ = json.Marshal(properties)
	body, _ = json.Marshal(resource)
	return body
}

// unavailable refuses a write that would leave a wrong record behind. Clients retry a 503.
func (x *exchange) unavailable(ctx context.Context, r *resource, cause error) *http.Response {
	x.Logger.ErrorContext(ctx, "Refusing a write, because the record of the previous write cannot be marked as out of date", "id", r.id.String(), "error", cause)
	return x.refuse(http.StatusServiceUnavailable, "PutlessRecordNotVoided", "2",
		"putless did not send this write, because it could not mark its record of the previous write as out of date, and so might later skip a PUT that is needed. Try again. Cause: "+cause.Error())
}

func (x *exchange) refuse(status int, code, retryAfter, message string) *http.Response {
	body, _ := json.Marshal(map[string]map[string]string{"error": {"code": code, "message": message}}) // Strings always encode.
	header := http.Header{"Content-Type": {"application/json"}, "X-Ms-Error-Code": {code}}
	if retryAfter != "" {
		header.Set("Retry-After", retryAfter)
	}
	return respond(x.Request, status, header, body)
}
