package armtest

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const jsonContentType = "application/json; charset=utf-8"

type response struct {
	status     int
	header     http.Header
	body       []byte
	disconnect bool
}

func emptyResponse(status int) response { return response{status: status, header: http.Header{}} }

func textResponse(status int, contentType string, body []byte) response {
	return response{status: status, header: http.Header{"Content-Type": {contentType}}, body: body}
}

func jsonResponse(status int, body any) response {
	return textResponse(status, jsonContentType, encode(body))
}

func (s snapshot) response(status int) response {
	reply := textResponse(status, jsonContentType, s.body)
	if s.etagHeader != "" {
		reply.header.Set("ETag", s.etagHeader)
	}
	return reply
}

func setRetryAfter(header http.Header, wait time.Duration) {
	if wait > 0 {
		header.Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	}
}

// ErrorShape is one of the forms that ARM's providers give to errors.
type ErrorShape int

// The error shapes.
const (
	// WrappedError is {"error": {"code", "message"}}, the norm.
	WrappedError ErrorShape = iota
	// BareError is {"code", "message"}, as from AKS and Cosmos DB.
	BareError
	// CapitalizedError is {"Code", "Message"}, as from App Service.
	CapitalizedError
	// NumericError is bare and has a number for its code, as from IoT Hub.
	NumericError
	// ProblemError is RFC 9457 problem details, as from Redis Enterprise.
	ProblemError
	// XMLError is an Error element that holds Code and Message.
	XMLError
	// HTMLError is a web page.
	HTMLError
	// EmptyError has no body.
	EmptyError
)

// refusal is an ARM error.
type refusal struct {
	status        int
	code, message string
	detailCode    string
	shape         ErrorShape
	retryAfter    time.Duration
}

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, code: code, message: fmt.Sprintf(format, args...)}
}

func methodNotAllowed(req *request) response {
	return refuse(405, "MethodNotAllowed", "'%s' does not support %s.", req.URL.Path, req.Method).response()
}

// asError returns nil for a nil refusal.
func (r *refusal) asError() error {
	if r == nil {
		return nil
	}
	return fmt.Errorf("%s: %s", r.code, r.message)
}

func (r *refusal) detail() object {
	detail := object{"code": r.code, "message": r.message}
	if r.detailCode != "" {
		detail["details"] = []any{object{"code": r.detailCode, "message": r.message}}
	}
	return detail
}

func (r *refusal) response() response {
	reply := emptyResponse(r.status)
	switch r.shape {
	case WrappedError:
		reply = jsonResponse(r.status, object{"error": r.detail()})
	case BareError:
		reply = jsonResponse(r.status, r.detail())
	case CapitalizedError:
		reply = jsonResponse(r.status, object{"Code": r.code, "Message": r.message, "Target": nil})
	case NumericError:
		reply = jsonResponse(r.status, object{"code": r.status*1000 + 2, "message": r.message})
	case ProblemError:
		reply = textResponse(r.status, "application/problem+json",
			encode(object{"type": "about:blank", "title": r.message, "status": r.status}))
	case XMLError:
		reply = textResponse(r.status, "application/xml",
			fmt.Appendf(nil, "<Error><Code>%s</Code><Message>%s</Message></Error>", escapeMarkup(r.code), escapeMarkup(r.message)))
	case HTMLError:
		reply = textResponse(r.status, "text/html",
			fmt.Appendf(nil, "<html><body><h1>%s</h1><p>%s</p></body></html>", http.StatusText(r.status), escapeMarkup(r.message)))
	case EmptyError:
	}
	setRetryAfter(reply.header, r.retryAfter)
	return reply
}

func escapeMarkup(text string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text)) // a bytes.Buffer does not fail
	return escaped.String()
}
