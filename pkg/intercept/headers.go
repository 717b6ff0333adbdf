package intercept

import (
	"net/http"
	"regexp"
	"strings"
)

// harmlessHeader matches the headers that carry, identify or trace a request, and so ask nothing of the provider.
var harmlessHeader = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`accept.*`, `content-(type|length|md5)`, `authorization`, `x-ms-authorization-auxiliary`, `cookie`, `origin`, `referer`, `sec-.*`,
	`host`, `connection`, `keep-alive`, `te`, `expect`, `cache-control`, `pragma`, `via`, `forwarded`, `x-forwarded-.*`, `(x-ms-)?date`,
	`(x-ms-)?user-?agent`, `commandname`, `parametersetname`, `x-ms-command-name`,
	`.*(request|correlation|session)-?id`, `.*trace.*`, `.*baggage`, `request-context`, `correlation-context`, `b3`, `x-(b3|envoy|datadog)-.*`, `l5d-.*`,
}, "|") + `)$`)

// callersOwnHeader returns the name of a header that may change what a PUT means, or "".
func callersOwnHeader(header http.Header) string {
	for name := range header {
		if !IsCondition(name) && !harmlessHeader.MatchString(name) {
			return name
		}
	}
	return ""
}

// IsCondition reports whether a header makes a request conditional. Generated clients do not canonicalize names.
func IsCondition(name string) bool { return len(name) > 3 && strings.EqualFold(name[:3], "If-") }

func isConditional(header http.Header) bool {
	for name := range header {
		if IsCondition(name) {
			return true
		}
	}
	return false
}

// hasConditionBeyondETag reports whether a request has another condition than an If-Match that names an etag.
func hasConditionBeyondETag(header http.Header) bool {
	for name := range header {
		if IsCondition(name) && (!strings.EqualFold(name, "If-Match") || headerValue(header, name) == "*") {
			return true
		}
	}
	return false
}
