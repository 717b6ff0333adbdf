package arm

import (
	"net/http"
	"regexp"
	"strings"
)

// Receipt holds the IDs that ARM has given a request. The activity log is searched by the correlation ID, and Azure's support asks for both.
type Receipt struct {
	RequestID, CorrelationID string
}

// plainID keeps anything but an ID, which a gateway may have put into the header, out of events and logs.
var plainID = regexp.MustCompile(`^[\w:.-]{1,128}$`)

func receiptIn(header http.Header) Receipt {
	return Receipt{plainID.FindString(header.Get("X-Ms-Request-Id")), plainID.FindString(header.Get("X-Ms-Correlation-Request-Id"))}
}

// String names the IDs that there are.
func (r Receipt) String() string {
	var parts []string
	if r.RequestID != "" {
		parts = append(parts, "request ID "+r.RequestID)
	}
	if r.CorrelationID != "" {
		parts = append(parts, "correlation ID "+r.CorrelationID)
	}
	return strings.Join(parts, ", ")
}
