package armwire

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Class is what a failure means for the next attempt.
type Class string

// The classes, which package arm documents.
const (
	NotFound           Class = "NotFound"
	Conflict           Class = "Conflict"
	PreconditionFailed Class = "PreconditionFailed"
	Throttled          Class = "Throttled"
	Transient          Class = "Transient"
	Permanent          Class = "Permanent"
)

// Providers invent codes freely, but from few words.
var (
	busyCode = regexp.MustCompile(`(?i)^Conflict($|ing\w*Operation)|^RetryableError|AnotherOperation|InProgress$|Busy$|^ScopeLocked$`)

	anotherOperation = regexp.MustCompile(`(?i)Another ?Operation|Operation(s)?InProgress|Conflicting\w*Operation|(operation|is already|is currently) (is )?in progress|exclusive lock`)

	throttledCode = regexp.MustCompile(`(?i)Throttled$|^TooManyRequests$|^429$`)

	// Something that the request refers to is not there, or not ready, yet.
	dependencyCode = regexp.MustCompile(`(?i)NotFound|NotProvisioned$|NotReady$|NotSucceeded$|^InUse|InUse$|` +
		`^InvalidResourceReference$|^FailedIdentityOperation$|^VulnerabilityAssessmentADSIsDisabled$`)

	faultCode = regexp.MustCompile(`(?i)^Internal\w*Error$|Unavailable$|Timeout$|TimedOut$|^OperationCanceled$|^ExpiredAuthenticationToken$`)

	// These providers answer a plain BadRequest while a child's parent is busy.
	impatientChild = regexp.MustCompile(`(?i)/providers/Microsoft\.(Cdn|DocumentDB)/[^/]+/[^/]+/.`)
)

// classify goes by the status where that settles it, and else by the codes of
// the error and its details, of which there is at least one.
func (r Response) classify(codes []string, message string) Class {
	has := func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(codes, pattern.MatchString) }
	switch r.Status {
	case http.StatusNotFound:
		return NotFound
	case http.StatusConflict, http.StatusLocked:
		return Conflict
	case http.StatusPreconditionFailed:
		return PreconditionFailed
	case http.StatusTooManyRequests:
		// Network and Web use 429 for a lock on one resource, which is no
		// reason to hold back the rest of the subscription.
		if has(busyCode) || strings.Contains(message, "exclusive lock") {
			return Conflict
		}
		return Throttled
	case http.StatusForbidden:
		return Permanent
	}
	switch {
	case r.Status == http.StatusRequestTimeout || r.Status >= http.StatusInternalServerError:
		return Transient
	case has(busyCode):
		return Conflict
	case has(throttledCode):
		return Throttled
	case has(dependencyCode), has(faultCode), r.Status == http.StatusBadRequest && r.mayClear(codes[0]):
		return Transient
	}
	return Permanent
}

func (r Response) mayClear(code string) bool {
	if r.Method == http.MethodDelete {
		// With no body to be wrong, a 400 mostly means that something still
		// uses the resource.
		return !strings.HasPrefix(code, "Invalid") && code != "NoRegisteredProviderFound"
	}
	return code == "BadRequest" && impatientChild.MatchString(r.URL.Path)
}
