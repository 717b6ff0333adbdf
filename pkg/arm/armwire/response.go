// Package armwire says what a response from ARM means: its error, its etag, the
// operation that it starts, the progress that it reports. It does no I/O, so
// that a client and an interceptor of other clients' calls read ARM alike.
//
// It is not part of the library that the manual describes, and may change in any release.
package armwire

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	maxRetryAfter = time.Hour
	maxETagBytes  = 1024
)

// Response is a response whose body has been read, and the request it answers.
type Response struct {
	Method string
	URL    *url.URL
	Status int
	Header http.Header
	Body   []byte
}

// NewResponse gathers a Response. It drops the byte order mark that some
// providers put before JSON.
func NewResponse(req *http.Request, resp *http.Response, body []byte) Response {
	return Response{
		Method: req.Method, URL: req.URL, Status: resp.StatusCode, Header: resp.Header,
		Body: bytes.TrimPrefix(body, []byte("\xef\xbb\xbf")),
	}
}

func (r Response) succeeded() bool { return r.Status >= 200 && r.Status < 300 }

// ETag returns the etag of the header, else of the body, else of its
// properties, in any spelling. A weak one stays weak: ARM matches it as it is.
func (r Response) ETag() string {
	if etag := r.Header.Get("ETag"); ValidETag(etag) {
		return etag
	}
	var body struct {
		ETag       string `json:"etag"`
		Properties struct {
			ETag string `json:"etag"`
		} `json:"properties"`
	}
	decode(r.Body, &body)
	for _, etag := range []string{body.ETag, body.Properties.ETag} {
		if ValidETag(etag) {
			return etag
		}
	}
	return ""
}

// ValidETag reports whether etag can be sent back in a header.
func ValidETag(etag string) bool {
	return etag != "" && len(etag) <= maxETagBytes && !strings.ContainsFunc(etag, unicode.IsControl)
}

// RetryAfter returns the wait that the response asks for: 0 if none, and an
// hour at most, so that one wild header cannot park a resource for good.
func (r Response) RetryAfter() time.Duration {
	for _, form := range []struct {
		header string
		unit   time.Duration
	}{
		{"Retry-After-Ms", time.Millisecond},
		{"X-Ms-Retry-After-Ms", time.Millisecond},
		{"Retry-After", time.Second},
	} {
		if n, err := strconv.ParseFloat(r.Header.Get(form.header), 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(form.unit), float64(maxRetryAfter)))
		}
	}
	until, err := http.ParseTime(r.Header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	// The server's own clock is immune to skew.
	now, err := http.ParseTime(r.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}

// decode fills what it can of a struct, and reports whether data is JSON. Keys
// match in any case, and a field of another type than expected stays empty.
func decode[T any](data []byte, into *T) bool {
	err := json.Unmarshal(data, into)
	var mismatch *json.UnmarshalTypeError
	return err == nil || errors.As(err, &mismatch)
}
