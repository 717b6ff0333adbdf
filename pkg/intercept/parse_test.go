package intercept

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
)

func bodyWithRules(n int) string {
	return `{"location": "westus2", "properties": {"rules": [` + strings.Repeat(`{"a": 1},`, n) + `{}]}}`
}

func TestALargeRequestIsKeptCompressedUntilItsBaseline(t *testing.T) {
	w := newWorld(t, armtest.AsyncHeader)
	w.options.NoSnapshots = true
	c, body := w.start(), bodyWithRules(2000)
	operation := c.send(http.MethodPut, widget, body).header.Get("Azure-AsyncOperation")
	if kept := c.through.tracker.pendingBytes.Load(); kept == 0 || kept > int64(len(body)/4) {
		t.Errorf("%d bytes are kept for a request of %d", kept, len(body))
	}
	w.pass(time.Minute)
	c.send(http.MethodGet, operation, "")
	if kept := c.through.tracker.pendingBytes.Load(); kept != 0 {
		t.Errorf("%d bytes are kept after the baseline", kept)
	}
	w.pass(time.Hour)
	c.send(http.MethodPut, widget, body)
	if puts := w.azure.Counts().Puts; puts != 1 {
		t.Errorf("Azure had %d PUTs", puts)
	}
}

func TestARequestThatIsTooCostlyToParseIsForwardedUnchecked(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	c := w.start()
	c.forwarded("a")
	w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest})
	c.send(http.MethodPut, widget, bodyWithRules(100_000))
	if record := c.through.store.Load(w.holder()).Record; !record.Void() || record.LastPut.Reason == drift.ReasonRequestChanged {
		t.Errorf("the request was checked, or the old record stands: %+v", record)
	}
}
