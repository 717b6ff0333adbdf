package armtest

import (
	"cmp"
	"net/http"
)

// write answers a PUT or a PATCH.
func (s *Server) write(req *request) response {
	at, r := req.address, s.resources[req.key]
	if problem := cmp.Or(s.checkParent(at), s.checkLocks(req.Method, at), s.checkRegistered(at)); problem != nil {
		return problem.response()
	}
	if req.Method == http.MethodPut && s.behavior(at.typeKey).NoPut {
		return methodNotAllowed(req)
	}
	if r == nil && req.Method == http.MethodPatch {
		return s.notFound(at).response()
	}
	requested, err := decodeObject(req.body)
	if err != nil {
		return refuse(400, "InvalidRequestContent", "The request content is invalid: %v.", err).response()
	}
	body, nameHeld := s.recovered(at, s.resultOf(req.Method, r, s.behavior(at.typeKey).heeded(r, requested)))
	if problem := cmp.Or(nameHeld, s.checkNotBusy(at), s.checkConditions(at, req.Header), s.checkUpdate(r, requested),
		s.checkImmutable(r, requested), s.validate(at, body), s.checkNotDuplicate(at, body)); problem != nil {
		return problem.response()
	}

	b := s.behavior(at.typeKey)
	op := &operation{creates: r == nil, style: b.Update}
	status, state := http.StatusOK, updating
	if op.creates {
		op.style, status, state = b.Create, http.StatusCreated, "Creating"
	} else if req.fault.FailOperation && !req.fault.Applied {
		op.rollback = s.trueState(r)
	}
	s.rememberForStaleReads(at)
	r = s.store(at, body, asClient)

	if op.style == Synchronous || op.style == RelativeLocation {
		if !s.needsOperation(req) {
			s.settle(r)
			return s.synchronousReply(r, op.style, status)
		}
		op.style = AsyncHeader
	}
	s.begin(op, req, r, state)
	return s.acceptedReply(req, op, status)
}

func (s *Server) synchronousReply(r *resource, style OperationStyle, status int) response {
	reply := s.replyTo(r).response(status)
	if style == RelativeLocation {
		reply.header.Set("Location", r.id)
	}
	return reply
}

func (s *Server) acceptedReply(req *request, op *operation, status int) response {
	var reply response
	switch op.style {
	case LocationHeader, BothHeaders:
		reply = emptyResponse(http.StatusAccepted)
	case SucceededWithHeader:
		body := s.replyState(op.resource)
		setAt(body, statePath, succeeded)
		reply = jsonResponse(status, body)
	default:
		reply = s.replyTo(op.resource).response(status)
	}
	s.addPollingHeaders(reply, req, op)
	return reply
}

// settle brings a resource to rest after a write that succeeded.
func (s *Server) settle(r *resource) {
	b := s.behavior(r.typeKey)
	r.state = b.state(succeeded)
	s.touch(r)
	if b.afterWrite != nil {
		b.afterWrite(s, r)
	}
}

func (s *Server) delete(req *request) response {
	at, r := req.address, s.resources[req.key]
	if problem := cmp.Or(s.checkParent(at), s.checkLocks(req.Method, at)); problem != nil {
		return problem.response()
	}
	switch {
	case s.behavior(at.typeKey).NoDelete, s.settingsAt(at) != nil:
		return methodNotAllowed(req)
	case r == nil && at.typeKey == groupType:
		return groupNotFound(at).response()
	case r == nil && s.behavior(at.typeKey).AbsentStatus != 0:
		return s.absent(at)
	case r == nil:
		return emptyResponse(http.StatusNoContent)
	case r.operation != nil && r.operation.method == http.MethodDelete:
		return s.acceptedReply(req, r.operation, http.StatusAccepted)
	}
	if problem := cmp.Or(s.checkNotBusy(at), s.checkConditions(at, req.Header), s.checkDeleteRequest(req, r), s.checkNotInUse(r)); problem != nil {
		return problem.response()
	}

	s.deleteDependents(req, r)
	s.rememberForStaleReads(at)
	op := &operation{style: BothHeaders}
	switch s.behavior(at.typeKey).Delete {
	case Synchronous, RelativeLocation:
		if !s.needsOperation(req) {
			s.remove(r)
			return emptyResponse(http.StatusOK)
		}
	case LocationHeader, StateOnly:
		op.style = LocationHeader
	case AsyncHeader, BothHeaders, SucceededWithHeader:
	}
	s.begin(op, req, r, "Deleting")
	return s.acceptedReply(req, op, http.StatusAccepted)
}
