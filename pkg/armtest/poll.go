package armtest

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const (
	statusCollection = "operationStatuses"
	resultCollection = "operationResults"
)

// signingCertificate stands in for the certificate that makes ARM's polling URLs
// so long. Its escapes do not survive being decoded and encoded again.
var signingCertificate = strings.Repeat("MIIHpTCCBo2gAwIBAgITfwUm_x-3", 70) + "%2b%2F%3d"

func (s *Server) pollQuery(op *operation) string {
	certificate := signingCertificate
	if s.options.ShortPollURLs {
		certificate = ""
	}
	return "api-version=" + url.QueryEscape(op.apiVersion) +
		"&t=" + strconv.FormatUint(638_000_000_000_000_000+op.serial, 10) +
		"&c=" + certificate +
		"&s=" + base64.RawURLEncoding.EncodeToString(digest(op.serial, "s")) +
		"&h=" + base64.RawURLEncoding.EncodeToString(digest(op.serial, "h"))
}

func (s *Server) addPollingHeaders(reply response, req *request, op *operation) {
	scope := ""
	if req.subscription != "" {
		scope = "/subscriptions/" + url.PathEscape(req.subscription)
	}
	base := req.origin() + scope + "/providers/" + url.PathEscape(req.namespace()) +
		"/locations/" + url.PathEscape(cmp.Or(locationOf(op.resource.owner.body), "global")) + "/"
	if op.style == AsyncHeader || op.style == SucceededWithHeader || op.style == BothHeaders {
		reply.header.Set("Azure-AsyncOperation", base+statusCollection+"/"+op.id+"?"+s.pollQuery(op))
	}
	if op.style == LocationHeader || op.style == BothHeaders {
		reply.header.Set("Location", base+resultCollection+"/"+op.id+"?"+s.pollQuery(op))
	}
	setRetryAfter(reply.header, s.options.RetryAfter)
}

func (t target) isPoll() bool {
	return t.leaf == "" && (t.isUnder(statusCollection) || t.isUnder(resultCollection))
}

func (t target) isUnder(collection string) bool {
	return strings.HasSuffix(t.resourceType, "/locations/"+collection)
}

func (s *Server) poll(req *request) response {
	op := s.operations[req.name]
	switch {
	case op == nil || op.deadURL:
		return refuse(404, "OperationNotFound", "The operation '%s' was not found.", req.name).response()
	case req.URL.RawQuery != s.pollQuery(op):
		return refuse(400, "InvalidAsyncOperationSignature", "The query of the polling URL was altered.").response()
	}
	reply := s.operationStatus(op)
	if req.isUnder(resultCollection) {
		reply = s.operationResult(req, op)
	}
	if op.status == "" {
		setRetryAfter(reply.header, s.options.RetryAfter)
	}
	return reply
}

func (s *Server) operationStatus(op *operation) response {
	status := object{"name": op.id, "status": cmp.Or(op.status, "InProgress")}
	if op.status != "" && op.failure != nil {
		status["error"] = op.failure.detail()
	}
	return jsonResponse(http.StatusOK, status)
}

// operationResult is 202 until the end, and then what a synchronous call would have said.
func (s *Server) operationResult(req *request, op *operation) response {
	switch r := s.resources[op.key]; {
	case op.status == "":
		reply := emptyResponse(http.StatusAccepted)
		reply.header.Set("Location", req.origin()+req.URL.RequestURI())
		return reply
	case op.failure != nil:
		return op.failure.response()
	case r == nil || op.method == http.MethodDelete:
		return emptyResponse(http.StatusOK)
	default:
		return s.read(r).response(http.StatusOK)
	}
}
