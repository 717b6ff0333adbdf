package armtest

import (
	"maps"
	"net/http"
)

// maxAbsentTraces bounds what is remembered about IDs that name no resource.
const maxAbsentTraces = 20_000

// Counts are numbers of requests received, whatever the answer. Requests for
// tokens are not among them.
type Counts struct {
	// Gets leaves out lists and polls.
	Gets, Heads, Puts, Patches, Deletes, Posts int
	// Lists are the GETs of collections, one for each page, and Polls those of polling URLs.
	Lists, Polls int
	// Queries are those of Resource Graph, one for each page. Posts leaves them out.
	Queries int
	// Throttled is how many of all these were answered with 429.
	Throttled int
}

// Total is the number of requests of all kinds.
func (c Counts) Total() int {
	return c.Gets + c.Heads + c.Puts + c.Patches + c.Deletes + c.Posts + c.Lists + c.Polls + c.Queries
}

// Since returns the requests that came after an earlier reading.
func (c Counts) Since(earlier Counts) Counts {
	return Counts{
		Gets: c.Gets - earlier.Gets, Heads: c.Heads - earlier.Heads, Puts: c.Puts - earlier.Puts,
		Patches: c.Patches - earlier.Patches, Deletes: c.Deletes - earlier.Deletes, Posts: c.Posts - earlier.Posts,
		Lists: c.Lists - earlier.Lists, Polls: c.Polls - earlier.Polls, Throttled: c.Throttled - earlier.Throttled,
		Queries: c.Queries - earlier.Queries,
	}
}

// Request is a request as it arrived.
type Request struct {
	// URL is the path and the query.
	URL    string
	Header http.Header
	Body   string
}

// trace is the history of an ID, which outlives the resource.
type trace struct {
	counts  Counts
	lastPut *Request
	stale   snapshot
}

// Counts returns the requests so far.
func (s *Server) Counts() Counts {
	s.lock()
	defer s.mu.Unlock()
	return s.counts
}

// CountsFor returns the requests so far for one resource, its actions, its
// lists and the polls of its operations. Counts outlive the resource, until
// tens of thousands of IDs name nothing.
func (s *Server) CountsFor(id string) Counts {
	s.lock()
	defer s.mu.Unlock()
	if t := s.traces[keyOf(id)]; t != nil {
		return t.counts
	}
	return Counts{}
}

// LastPut returns the last PUT sent to a resource, whether or not it succeeded.
func (s *Server) LastPut(id string) (put Request, ok bool) {
	s.lock()
	defer s.mu.Unlock()
	t := s.traces[keyOf(id)]
	if t == nil || t.lastPut == nil {
		return Request{}, false
	}
	put = *t.lastPut
	put.Header = put.Header.Clone()
	return put, true
}

func (c *Counts) add(req *request) {
	switch req.Method {
	case http.MethodGet:
		switch {
		case req.isPoll():
			c.Polls++
		case req.leaf != "":
			c.Lists++
		default:
			c.Gets++
		}
	case http.MethodHead:
		c.Heads++
	case http.MethodPut:
		c.Puts++
	case http.MethodPatch:
		c.Patches++
	case http.MethodDelete:
		c.Deletes++
	case http.MethodPost:
		if req.isQuery() {
			c.Queries++
		} else {
			c.Posts++
		}
	}
}

func (s *Server) trace(key string) *trace {
	if t := s.traces[key]; t != nil {
		return t
	}
	// Allowing for twice the resources makes the sweep's cost constant per request.
	if len(s.traces) >= 2*len(s.resources)+maxAbsentTraces {
		maps.DeleteFunc(s.traces, func(other string, _ *trace) bool { return s.resources[other] == nil })
	}
	t := &trace{}
	s.traces[key] = t
	return t
}
