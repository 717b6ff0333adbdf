package intercept

import (
	"net/http"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
)

const page = "<html><body>Sign in</body></html>"

func forEachForeignReply(t *testing.T, test func(*world, armtest.Fault)) {
	for name, body := range map[string]string{
		"a page":           page,
		"an empty object":  `{}`,
		"an error":         `{"error": {"code": "Denied"}}`,
		"a list":           `{"value": []}`,
		"another resource": `{"id": "` + widget + `2", "location": "westus2", "properties": {"size": "small"}}`,
	} {
		t.Run(name, func(t *testing.T) {
			test(newWorld(t, armtest.Synchronous), armtest.Fault{Status: http.StatusOK, Body: body})
		})
	}
}

func TestAForeignReplyIsNoSuccessfulPut(t *testing.T) {
	forEachForeignReply(t, func(w *world, fault armtest.Fault) {
		c := w.start()
		c.forwarded("a")
		fault.Method = http.MethodPut
		w.azure.Inject(fault)
		c.forwarded("b")
		c.forwarded("b")
		if got := w.azure.Value(widget, password); got != "b" {
			w.Errorf("Azure has the password %q", got)
		}
	})
}

func TestAForeignReplyIsNoBaselineAndAnswersNoPut(t *testing.T) {
	forEachForeignReply(t, func(w *world, fault armtest.Fault) {
		c := w.start()
		fault.Method, fault.Count = http.MethodGet, armtest.Forever
		remove := w.azure.Inject(fault)
		for range 4 {
			c.forwarded("a")
			c.get()
		}
		remove()
		c.held("a")
	})
}

func TestAForeignReplyIsNotShared(t *testing.T) {
	forEachForeignReply(t, func(w *world, fault armtest.Fault) {
		w.options.ShareReads = true
		c := w.start()
		c.forwarded("a")
		c.get()
		fault.Method = http.MethodGet
		w.azure.Inject(fault)
		c.get()
		c.held("a")
	})
}

func TestAForeignReplyIsNoSuccessfulPoll(t *testing.T) {
	forEachForeignReply(t, func(w *world, fault armtest.Fault) {
		c := w.start()
		c.forwarded("a")
		w.azure.Define(widgetType, func(b *armtest.Behavior) { b.Update = armtest.AsyncHeader })
		w.azure.Hold(widget)
		operation := c.forwarded("b")
		fault.Poll = true
		w.azure.Inject(fault)
		c.send(http.MethodGet, operation, "")
		if record := c.through.store.Load(w.holder()).Record; !record.Void() || record.At(drift.StageSucceeded) {
			w.Errorf("the operation passes for finished: %+v", record)
		}
	})
}
