package armtest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

const maxRequestBytes = 4 << 20

type request struct {
	*http.Request
	target
	body       []byte
	apiVersion string
	principal  string
	// subject is the key of the resource that the request is about. For a poll
	// it is the resource that the operation writes.
	subject string
	fault   Fault
}

func (req *request) origin() string {
	scheme := "http"
	if req.TLS != nil {
		scheme = "https"
	}
	return cmp.Or(req.URL.Scheme, scheme) + "://" + cmp.Or(req.Host, req.URL.Host)
}

// ServeHTTP answers one request to ARM or to the token endpoint.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := s.answer(r)
	if reply.disconnect {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.header)
	if len(reply.body) > 0 {
		w.Header().Set("Content-Length", strconv.Itoa(len(reply.body)))
	}
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body) // fails only if the client has gone
}

// Do answers a request in memory, whatever host it names. It makes the Server
// an azcore policy.Transporter.
func (s *Server) Do(r *http.Request) (*http.Response, error) { return s.RoundTrip(r) }

// RoundTrip is Do for an [net/http.Client].
func (s *Server) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer func() { _ = r.Body.Close() }()
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	reply := s.answer(r)
	if reply.disconnect {
		return nil, fmt.Errorf("armtest: connection dropped by an injected fault: %w", io.ErrUnexpectedEOF)
	}
	if r.Method == http.MethodHead {
		reply.body = nil
	}
	return &http.Response{
		Status: strconv.Itoa(reply.status) + " " + http.StatusText(reply.status), StatusCode: reply.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: reply.header, Request: r,
		Body: io.NopCloser(bytes.NewReader(reply.body)), ContentLength: int64(len(reply.body)),
	}, nil
}

func (s *Server) answer(r *http.Request) response {
	if r.URL.Path == tokenPath {
		return issueToken(r)
	}
	req, problem := s.parseRequest(r)
	if req == nil {
		return problem.response()
	}
	faults := s.admit(req, problem == nil)
	if problem != nil {
		return problem.response()
	}
	// Hooks run without the mutex, so that they can use the Server.
	for _, f := range faults {
		if f.Before != nil {
			f.Before()
		}
	}
	reply := s.process(req)
	for _, f := range faults {
		if f.After != nil {
			f.After()
		}
	}
	return reply
}

// parseRequest returns a request whenever the path is sound, so that refused ones are counted too.
func (s *Server) parseRequest(r *http.Request) (*request, *refusal) {
	t, err := parsePath(r.URL.Path)
	if err != nil {
		return nil, refuse(400, "InvalidRequestUri", "%v.", err)
	}
	req := &request{Request: r, target: t, subject: t.key, apiVersion: r.URL.Query().Get("api-version")}
	var problem *refusal
	if req.principal, problem = s.authenticate(r); problem != nil {
		return req, problem
	}
	if req.apiVersion == "" {
		return req, refuse(400, "MissingApiVersionParameter", "The api-version query parameter is required.")
	}
	if r.Body != nil && r.Body != http.NoBody {
		if req.body, err = io.ReadAll(io.LimitReader(r.Body, maxRequestBytes+1)); err != nil {
			return req, refuse(400, "InvalidRequestContent", "The request content could not be read: %v.", err)
		}
	}
	if len(req.body) > maxRequestBytes {
		return req, refuse(413, "RequestEntityTooLarge", "The request content exceeds %d bytes.", maxRequestBytes)
	}
	return req, nil
}

// admit counts a request and, if it is sound, picks its faults.
func (s *Server) admit(req *request, sound bool) []Fault {
	s.lock()
	defer s.mu.Unlock()
	if op := s.operations[req.name]; op != nil && req.isPoll() {
		req.subject = op.key
	}
	if req.isQuery() {
		req.subject = keyOf(ResourceGraph)
	}
	s.counts.add(req)
	s.trace(req.subject).counts.add(req)
	if !sound {
		return nil
	}
	if req.Method == http.MethodPut {
		s.trace(req.key).lastPut = &Request{URL: req.URL.RequestURI(), Header: req.Header.Clone(), Body: string(req.body)}
	}
	return s.takeFaults(req)
}

func (s *Server) process(req *request) response {
	s.lock()
	defer s.mu.Unlock()
	defer s.actAs(req.actor(), s.now)()
	quota, throttled := s.spendQuota(req)
	var reply response
	switch forbidden := s.authorize(req); {
	case throttled != nil:
		reply = throttled.response()
	case forbidden != nil:
		reply = forbidden.response()
	case req.fault.replacesReply():
		if req.fault.Applied {
			s.route(req)
		}
		reply = req.fault.response()
	default:
		reply = s.route(req)
	}
	if req.Method != http.MethodGet && req.fault.Body == "" {
		s.receipt(req, &reply)
	}
	if reply.status == http.StatusTooManyRequests {
		s.counts.Throttled++
		s.trace(req.subject).counts.Throttled++
	}
	maps.Copy(reply.header, quota)
	return reply
}

func (s *Server) route(req *request) response {
	s.addChildrenAbove(keyOf(req.URL.Path))
	isGet, isPost := req.Method == http.MethodGet, req.Method == http.MethodPost
	switch {
	case req.isPoll():
		if isGet {
			return s.poll(req)
		}
	case req.isQuery():
		return s.query(req)
	case req.isResource():
		return s.routeResource(req)
	case isGet && req.leaf != "":
		return s.list(req)
	case isGet && req.provider != "":
		return s.getProvider(req)
	case isGet:
		return jsonResponse(http.StatusOK, object{"id": req.id, "subscriptionId": req.subscription, "state": "Enabled"})
	case isPost && req.provider != "" && strings.EqualFold(req.leaf, "register"):
		return s.registerProvider(req)
	case isPost && req.provider == "" && !req.isRoot():
		return s.act(req)
	}
	return methodNotAllowed(req)
}

func (s *Server) routeResource(req *request) response {
	switch req.Method {
	case http.MethodGet, http.MethodHead:
		return s.get(req)
	case http.MethodPut, http.MethodPatch:
		return s.write(req)
	case http.MethodDelete:
		return s.delete(req)
	}
	return methodNotAllowed(req)
}
