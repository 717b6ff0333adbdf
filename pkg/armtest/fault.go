package armtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Forever is the [Fault.Count] that keeps a fault until it is removed.
const Forever = -1

// Fault is something that goes wrong with the next matching requests.
type Fault struct {
	// Method is the HTTP method to match. Empty matches all.
	Method string
	// ID is the resource to match, with its actions and lists. A final * makes
	// it a prefix. Empty matches all.
	ID string
	// Poll matches the polls of operations on ID, which are otherwise left alone.
	Poll bool
	// ListOf, a resource type, matches only lists of that type. The ID of a list
	// is that of its subscription, group or parent.
	ListOf string
	// Page matches only that page of a list. The first is 1.
	Page int
	// Count is the number of requests affected: one if zero, or [Forever].
	Count int

	// Status answers with an error instead of carrying the request out.
	Status int
	// Code, Message and DetailCode, the code of details[0], fill in the error.
	Code, Message, DetailCode string
	// Shape is the form of the error.
	Shape ErrorShape
	// Body, if set, is sent as it is in place of the error.
	Body string
	// RetryAfter is sent with the error, rounded up to seconds.
	RetryAfter time.Duration
	// Disconnect drops the connection instead of answering.
	Disconnect bool
	// Applied lets a write take effect although it is reported as failed. With
	// Status 504 this is a PUT that timed out.
	Applied bool

	// FailOperation accepts a write as an operation, which then fails with Code
	// and Message. Unless Applied is set, an update is rolled back.
	FailOperation bool
	// DeadPollURL accepts a write as an operation whose polling URL answers 404.
	DeadPollURL bool
	// Stale answers a GET as it would have been answered before the last write:
	// with the old body, or with 404 if that write created the resource.
	Stale bool

	// Before and After run just before the request is carried out, and just
	// after, before the client has its answer. They may use the Server, or block.
	Before, After func()
}

type activeFault struct {
	Fault
	key      string
	isPrefix bool
}

// Inject adds a fault, and returns a function that removes what is left of it.
// A request suffers the oldest fault that matches, and also runs every matching
// fault that is nothing but hooks.
func (s *Server) Inject(fault Fault) (remove func()) {
	s.lock()
	defer s.mu.Unlock()
	fault.Count = cmp.Or(fault.Count, 1)
	key, isPrefix := strings.CutSuffix(keyOf(fault.ID), "*")
	added := &activeFault{Fault: fault, key: key, isPrefix: isPrefix || key == ""}
	s.faults = append(s.faults, added)
	return func() {
		s.lock()
		defer s.mu.Unlock()
		s.faults = slices.DeleteFunc(s.faults, func(f *activeFault) bool { return f == added })
	}
}

// ClearFaults removes all faults.
func (s *Server) ClearFaults() {
	s.lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func (s *Server) takeFaults(req *request) []Fault {
	var taken []Fault
	for _, f := range s.faults {
		if !f.matches(req) || f.hasEffect() && req.fault.hasEffect() {
			continue
		}
		if f.hasEffect() {
			req.fault = f.Fault
		}
		if f.Count > 0 {
			f.Count--
		}
		taken = append(taken, f.Fault)
	}
	s.faults = slices.DeleteFunc(s.faults, func(f *activeFault) bool { return f.Count == 0 })
	return taken
}

func (f *activeFault) matches(req *request) bool {
	writes := req.Method == http.MethodPut || req.Method == http.MethodPatch || req.Method == http.MethodDelete
	switch {
	case f.Poll != req.isPoll(),
		f.Method != "" && !strings.EqualFold(f.Method, req.Method),
		(f.FailOperation || f.DeadPollURL) && !writes,
		f.Stale && (req.Method != http.MethodGet || !req.isResource()),
		f.ListOf != "" && (!req.isList() || !strings.EqualFold(f.ListOf, req.listedType())),
		f.Page != 0 && (!req.isList() || req.page() != f.Page):
		return false
	}
	return req.subject == f.key || f.isPrefix && strings.HasPrefix(req.subject, f.key)
}

func (f *Fault) hasEffect() bool {
	return f.replacesReply() || f.FailOperation || f.DeadPollURL || f.Stale
}

func (f *Fault) replacesReply() bool { return f.Disconnect || f.Status != 0 && !f.FailOperation }

func (f *Fault) refusal() *refusal {
	status := cmp.Or(f.Status, http.StatusBadRequest)
	return &refusal{
		status:     status,
		code:       cmp.Or(f.Code, strings.ReplaceAll(http.StatusText(status), " ", "")),
		message:    cmp.Or(f.Message, "A fault was injected."),
		detailCode: f.DetailCode, shape: f.Shape, retryAfter: f.RetryAfter,
	}
}

func (f *Fault) response() response {
	reply := f.refusal().response()
	reply.disconnect = f.Disconnect
	if f.Body != "" {
		reply.body = []byte(f.Body)
	}
	return reply
}
