package intercept

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/arm/armwire"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/httpbody"
	"github.com/putless/putless/pkg/observe"
	"github.com/putless/putless/pkg/rules"
)

// read is a response held in memory.
type read struct {
	armwire.Response
	moment
	// conditional is set if a condition was added on the way, where we could not see it: a later policy can do that.
	conditional bool
	// shared is set once the read has stood in for another.
	shared bool
}

var errTooLarge = fmt.Errorf("the response is larger than %d MiB", arm.MaxResponseBytes>>20)

// fetch sends a GET of our own.
func (x *exchange) fetch(target *url.URL) (*read, error) {
	x.current = false // ARM may take long.
	began, request := x.begin(target), &http.Request{Method: http.MethodGet, URL: target}
	resp, err := x.Metrics.Request(request, func() (*http.Response, error) { return x.Get(target) })
	if err != nil {
		return nil, errors.New(armwire.HideQueries(err.Error(), target.RawQuery))
	}
	defer resp.Body.Close()
	fetched, err := buffer(request, resp)
	if err != nil {
		return nil, err
	}
	fetched.moment = began
	return fetched, nil
}

// buffer reads a response, and leaves it to be read again from the start, errors and all.
func buffer(request *http.Request, resp *http.Response) (*read, error) {
	body, whole, err := httpbody.Hold(&resp.Body, resp.ContentLength, arm.MaxResponseBytes)
	if !whole {
		return nil, cmp.Or(err, errTooLarge)
	}
	held := armwire.NewResponse(request, resp, body)
	held.Header = held.Header.Clone() // The response's receiver may change it.
	return &read{Response: held, conditional: resp.Request != nil && isConditional(resp.Request.Header)}, nil
}

// observe returns what a GET proves about the resource. It proves nothing if the body is too large to parse.
func (r *read) observe(id arm.ID, set *rules.Set) drift.Observation {
	if r.conditional || parsedSize(r.Body) > maxParsedSize {
		return drift.Observation{Outcome: drift.Unavailable}
	}
	return observe.Reply(id, r.Response, set).Observation
}

// withParts observes a read, and sends the second GETs that the rules ask for.
func (x *exchange) withParts(id arm.ID, set *rules.Set, first *read) drift.Observation {
	return observe.Reading{Observation: first.observe(id, set)}.WithParts(id, set, func(wanted observe.Second) observe.Reading {
		child, query := wanted.ID, first.URL.Query()
		for name, value := range wanted.Query {
			query.Set(name, value)
		}
		// Only forms take + for a space.
		second, err := x.fetch(x.onARM(&url.URL{Path: child.String(), RawQuery: strings.ReplaceAll(query.Encode(), "+", "%20")}))
		if err != nil || second.observe(child, nil).Outcome == drift.Unavailable {
			return observe.Failure(child, errors.Join(err, observe.ErrAnotherResource), nil)
		}
		return observe.Reply(child, second.Response, nil)
	}).Observation
}

// found needs no rules, which only tell absence from a failed read.
func (r *read) found(id arm.ID) bool { return r.observe(id, nil).Outcome == drift.Found }

// response plays the read back as the answer to a request.
func (r *read) response(request *http.Request) *http.Response {
	return respond(request, r.Status, r.Header.Clone(), r.Body)
}

func respond(request *http.Request, status int, header http.Header, body []byte) *http.Response {
	header.Set("Content-Length", strconv.Itoa(len(body)))
	return &http.Response{
		Status: strconv.Itoa(status) + " " + http.StatusText(status), StatusCode: status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: httpbody.Replay(body, http.NoBody), ContentLength: int64(len(body)), Request: request,
	}
}
