package armwire

import (
	"regexp"
	"slices"
	"sync"
)

var (
	// These are the four codes on which azcore registers a provider.
	registrationCode = regexp.MustCompile(`(?i)^(MissingSubscriptionRegistration|MissingRegistrationForResourceProvider|` +
		`SubscriptionNotRegistered|Subscription Not Registered)$`)

	// namespacePattern is compiled on first use, since each counted repeat is spelled out in memory.
	namespacePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9A-Za-z]{1,64}(\.[0-9A-Za-z]{1,64}){1,4}$`) })
)

// NeedsRegistration reports whether an error code says that the subscription is not registered for a provider.
func NeedsRegistration(code string) bool { return registrationCode.MatchString(code) }

// unregisteredProvider returns the target of an error's first detail, if that is a provider namespace and so fit for a URL.
func unregisteredProvider(body []byte) string {
	if len(body) > maxErrorBytes {
		return ""
	}
	type detail struct {
		Target string `json:"target"`
	}
	var reply struct {
		Details []detail `json:"details"`
		Error   struct {
			Details []detail `json:"details"`
		} `json:"error"`
	}
	decode(body, &reply)
	if details := slices.Concat(reply.Error.Details, reply.Details); len(details) > 0 && namespacePattern().MatchString(details[0].Target) {
		return details[0].Target
	}
	return ""
}
