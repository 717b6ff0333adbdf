package armtest

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Polling URLs die this long after their operation ends, or once this many newer ones have ended.
const (
	operationRetention    = 24 * time.Hour
	maxFinishedOperations = 100_000
)

// operation is a long-running write.
type operation struct {
	id         string
	serial     uint64
	method     string
	apiVersion string
	style      OperationStyle
	creates    bool
	key        string
	resource   *resource // nil once it has ended
	end        time.Time
	status     string // empty while it runs
	failure    *refusal
	rollback   object
	deadURL    bool
	actor      Actor
}

func (op *operation) hidesResource() bool {
	return op.creates && (op.style == LocationHeader || op.style == BothHeaders)
}

// needsOperation reports whether a write must run as an operation whatever its type.
func (s *Server) needsOperation(req *request) bool {
	return req.fault.FailOperation || req.fault.DeadPollURL || s.holds[req.key] != nil
}

func (s *Server) begin(op *operation, req *request, r *resource, state string) {
	b := s.behavior(r.typeKey)
	op.serial = s.nextSerial()
	op.id, op.method, op.apiVersion = guid(op.serial), req.Method, req.apiVersion
	op.key, op.resource, op.deadURL = r.key, r, req.fault.DeadPollURL
	op.end, op.actor = s.now, s.actor
	if op.style != SucceededWithHeader || s.needsOperation(req) {
		op.end = s.now.Add(max(cmp.Or(b.OperationTime, s.options.OperationTime), 0))
	}
	if req.fault.FailOperation {
		op.failure = req.fault.refusal()
	}
	r.operation, r.owner.busy, r.state = op, op, b.state(state)
	s.touch(r)
	s.operations[op.id] = op
	s.schedule(op)
}

// schedule puts an operation among the running ones, which are in the order in which they end.
func (s *Server) schedule(op *operation) {
	i, _ := slices.BinarySearchFunc(s.running, op, func(a, b *operation) int {
		return cmp.Or(a.end.Compare(b.end), cmp.Compare(a.serial, b.serial))
	})
	s.running = slices.Insert(s.running, i, op)
}

func (s *Server) finishDueOperations() {
	for len(s.running) > 0 && !s.running[0].end.After(s.now) {
		op := s.running[0]
		s.running[0], s.running = nil, s.running[1:]
		switch held := s.holds[op.key]; {
		case op.status != "":
		case held != nil:
			held.overdue = append(held.overdue, op)
		default:
			s.finish(op)
		}
	}
	for len(s.finished) > maxFinishedOperations || len(s.finished) > 0 && s.now.Sub(s.finished[0].end) > operationRetention {
		delete(s.operations, s.finished[0].id)
		s.finished[0], s.finished = nil, s.finished[1:]
	}
}

func (s *Server) finish(op *operation) {
	defer s.actAs(op.actor, op.end)()
	r, rollback := op.resource, op.rollback
	if op.failure == nil {
		s.conclude(op, succeeded, nil)
		if op.method == http.MethodDelete {
			s.remove(r)
		} else {
			s.settle(r)
		}
		return
	}
	s.conclude(op, failed, op.failure)
	b := s.behavior(r.typeKey)
	if op.creates && b.NoState {
		s.remove(r) // it could not show that it is broken
		return
	}
	if rollback != nil {
		s.store(r.address, rollback, asProvider)
	}
	r.state = b.state(failed)
	s.touch(r)
}

// conclude records the outcome and frees the resource.
func (s *Server) conclude(op *operation, status string, failure *refusal) {
	op.resource.operation, op.resource.owner.busy = nil, nil
	op.status, op.failure, op.resource, op.rollback = status, failure, nil, nil
	s.finished = append(s.finished, op)
}

type hold struct {
	holders int
	overdue []*operation
}

// Hold keeps the operations on a resource, present and future, running until
// release is called. Meanwhile even synchronous types answer with an operation.
func (s *Server) Hold(id string) (release func()) {
	s.lock()
	defer s.mu.Unlock()
	key := keyOf(id)
	held := cmp.Or(s.holds[key], &hold{})
	held.holders++
	s.holds[key] = held
	return sync.OnceFunc(func() {
		s.lock()
		defer s.mu.Unlock()
		if held.holders--; held.holders > 0 {
			return
		}
		delete(s.holds, key)
		for _, op := range held.overdue {
			op.end = s.now
			s.schedule(op)
		}
	})
}
