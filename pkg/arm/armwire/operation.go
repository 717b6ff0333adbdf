package armwire

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

// ARM asks clients to cope with 4 KB.
const maxURLBytes = 16 << 10

// Style is how an operation's URL reports progress. Its values are stored.
type Style string

const (
	// statusStyle answers with a status in the body. It is that of the headers
	// Azure-AsyncOperation and Operation-Location.
	statusStyle Style = "status"
	// locationStyle answers 202 until the end, and then as the call would have.
	locationStyle Style = "location"
)

// Operation is a long-running operation. The zero value is none. One with a
// Style and no URL is under way but cannot be followed.
type Operation struct {
	Style Style
	URL   string
}

// Operation returns what the reply to a write asks to be polled. The body has
// no say: providers send "Succeeded" in it while their operation still runs.
func (r Response) Operation() Operation {
	var candidates []Operation
	for _, header := range []string{"Azure-AsyncOperation", "Operation-Location"} {
		if value := r.Header.Get(header); value != "" {
			candidates = append(candidates, Operation{statusStyle, r.resolve(value)})
		}
	}
	if value := r.Header.Get("Location"); r.pollsLocation(value) {
		candidates = append(candidates, Operation{locationStyle, r.resolve(value)})
	}
	for _, op := range candidates {
		if _, ok := op.URLOn(r.URL); ok {
			return op
		}
	}
	// One that is out of reach must still not pass for a finished write.
	return cmp.Or(candidates...)
}

// pollsLocation tells a polling URL from the ordinary use of Location, which
// names what was created: by a relative URL, or one on the provider's own host.
func (r Response) pollsLocation(value string) bool {
	if value == "" || r.Status == http.StatusAccepted {
		return value != ""
	}
	u, ok := Operation{locationStyle, value}.URLOn(r.URL)
	if !ok {
		return false
	}
	// API Management polls on the resource's own path, with a further parameter.
	query := u.Query()
	query.Del("api-version")
	return len(query) > 0 || !strings.EqualFold(strings.TrimSuffix(u.Path, "/"), r.URL.Path)
}

func (r Response) resolve(reference string) string {
	u, err := url.Parse(reference)
	switch {
	case err != nil || len(reference) > maxURLBytes:
		return ""
	case u.IsAbs():
		return reference
	}
	return r.URL.ResolveReference(u).String()
}

// Encode returns op as text, which is "" for none.
func (op Operation) Encode() string {
	if op.Style == "" {
		return ""
	}
	return string(op.Style) + " " + op.URL
}

// DecodeOperation reverses Encode. It returns none for any other text.
func DecodeOperation(s string) Operation {
	name, target, _ := strings.Cut(s, " ")
	if style := Style(name); style == statusStyle || style == locationStyle {
		return Operation{style, target}
	}
	return Operation{}
}

// URLOn returns the URL to poll, if it is on the scheme, host and port of
// endpoint. Its query is a signature, and is kept byte for byte.
func (op Operation) URLOn(endpoint *url.URL) (*url.URL, bool) {
	if len(op.URL) > maxURLBytes {
		return nil, false
	}
	u, err := url.Parse(op.URL)
	if err != nil || u.User != nil || u.Host == "" || u.Scheme != endpoint.Scheme ||
		!strings.EqualFold(u.Hostname(), endpoint.Hostname()) || port(u) != port(endpoint) {
		return nil, false
	}
	// The host is the endpoint's own, so no spelling that merely compares equal
	// is ever dialled. A bare space would end the request line.
	return &url.URL{
		Scheme: endpoint.Scheme, Host: endpoint.Host, Path: u.Path, RawPath: u.RawPath,
		RawQuery: strings.ReplaceAll(u.RawQuery, " ", "%20"),
	}, true
}

func port(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}
