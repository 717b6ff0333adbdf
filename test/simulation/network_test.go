package simulation

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/putless/putless/pkg/armtest"
)

// network lies between a process and Azure, and shows the referee all that passes.
type network struct{ *process }

func (n network) Do(request *http.Request) (*http.Response, error) {
	n.boundary(request.Method == http.MethodGet)
	defer n.boundary(mayFreeze)
	if request.Method == http.MethodGet && n.world.readsSlowly {
		n.dawdle()
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return n.world.gate.carry(n, request)
}

func (l *ledger) carry(n network, request *http.Request) (*http.Response, error) {
	switch {
	case !strings.HasSuffix(request.URL.Path, widgetID):
		return n.send(request).response()
	case request.Method == http.MethodGet:
		return n.get(request)
	case request.Method == http.MethodPut:
		return n.put(request)
	}
	l.checkDelete(n.process)
	return n.send(request).response()
}

// reply is a response in memory.
type reply struct {
	head *http.Response
	body []byte
	err  error
}

func (r reply) response() (*http.Response, error) { return r.head, r.err }

func (r reply) status() int {
	if r.err != nil {
		return 0
	}
	return r.head.StatusCode
}

// shows, denies and accepts are true only of ARM's own replies.
func (r reply) shows() bool {
	return r.status() == http.StatusOK && bytes.Contains(r.body, []byte(`"provisioningState"`))
}

func (r reply) denies() bool {
	return r.status() == http.StatusNotFound && bytes.Contains(r.body, []byte(`"ResourceNotFound"`))
}

func (r reply) accepts() bool {
	return r.status()/100 == 2 && !bytes.Contains(r.body, []byte(injected))
}

func (n network) send(request *http.Request) (r reply) {
	if r.head, r.err = n.world.azure.Do(request); r.err == nil { //nolint:bodyclose // It is in memory.
		r.body = n.world.provider.tick(n.peek(&r.head.Body))
		if n.world.provider.terse && request.Method == http.MethodPut && r.status()/100 == 2 && len(r.body) > 0 {
			r.body = []byte(`{"id": "` + widgetID + `"}`)
		}
		r.head.Body, r.head.ContentLength = io.NopCloser(bytes.NewReader(r.body)), int64(len(r.body))
	}
	n.world.logf("%s sends %s %.12s: %d %s", n.process, request.Method, request.URL.Path[strings.LastIndex(request.URL.Path, "/"):], r.status(), r.body)
	return r
}

// peek reads a body, and leaves it to be read again.
func (n network) peek(stream *io.ReadCloser) []byte {
	body, err := io.ReadAll(*stream)
	n.world.check(err)
	*stream = io.NopCloser(bytes.NewReader(body))
	return body
}

var stamp = regexp.MustCompile(`"changedAt":"[^"]*"`)

// followPut comes before a GET, and reports whether that is the first since a PUT.
func (w *world) followPut() (first bool) {
	if first, w.wasPut = w.wasPut, false; first && w.afterPut != nil {
		w.afterPut()
		w.afterPut = nil
	}
	return first
}

func (n network) get(request *http.Request) (*http.Response, error) {
	w, afterPut := n.world, n.world.followPut()
	r := n.send(request)
	switch {
	case r.shows():
		if !afterPut && n.read != nil && n.read.body != nil && !bytes.Equal(stamp.Find(n.read.body), stamp.Find(r.body)) {
			w.stampSeemsToMove = true
		}
		w.etags.note(r, !afterPut && n.read != nil)
		n.read = &reading{body: r.body}
		w.ledger.noteFound(n.subject)
	case r.denies():
		n.read = &reading{}
		w.ledger.noteMissing(n.subject)
	case r.status() == http.StatusMethodNotAllowed:
		if n.noteDenial() {
			w.ledger.noteMissing(n.subject) // A type with no GET cannot be looked for.
		}
	}
	return r.response()
}

// noteDenial follows a GET that was answered with 405, and reports whether the one before it was too.
func (p *process) noteDenial() (again bool) {
	p.denials++
	p.world.seemsUnreadable = p.world.seemsUnreadable || p.denials > 1
	return p.denials > 1
}

// misledAbout reports whether the object has cause to take its type for one that has no GET, whose default is reset.
func (p *process) misledAbout(o *Widget) bool {
	return p.denials > 0 && p.world.seemsUnreadable && o.Annotations[undeclaredAnnotation] == ""
}

func (n network) put(request *http.Request) (*http.Response, error) {
	w := n.world
	w.wasPut, w.unsettled = true, true
	body := n.peek(&request.Body)
	w.logf("%s: %s, if %s%s", n.subject, body, request.Header.Get("If-Match"), request.Header.Get("If-None-Match"))
	put := w.ledger.checkPut(n.process, body)
	if w.lateBy == 0 {
		r := n.deliver(put, request)
		w.silentReply = !bytes.Contains(r.body, []byte(`"properties"`))
		if put.applied && r.accepts() {
			w.ledger.noteAccepted(put)
		}
		w.ledger.noteAnswer(put, r)
		return r.response()
	}
	w.ledger.noteAnswer(put, reply{err: context.DeadlineExceeded})
	return n.holdBack(put, request, func(late *http.Request) { n.deliver(put, late) }), nil
}

func (n network) deliver(put *sentPut, request *http.Request) reply {
	w := n.world
	before, stores := w.ledger.look(), w.stores
	r := n.send(request)
	if put.applied = w.stores > stores; put.applied {
		w.lastApplied = put
		w.ledger.noteApplied(put, before)
	}
	return r
}

// injected is in every reply that a fault makes up.
const injected = "injected"

// gatewayPage is the reply of something on the way that is not ARM.
func gatewayPage(method string, status int) armtest.Fault {
	return armtest.Fault{Method: method, Status: status, Shape: armtest.HTMLError, Message: injected}
}
