package intercept

import (
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

func TestThePutAfterAWriteOfUnknownOutcomeIsSentAgain(t *testing.T) {
	lose := func(c caller, method string, fault armtest.Fault) {
		fault.Method = method
		c.azure.Inject(fault)
		c.send(method, widget, bodyWith("late"))
	}
	timeout := armtest.Fault{Status: http.StatusGatewayTimeout}
	for name, before := range map[string]func(caller){
		"a 504":            func(c caller) { lose(c, http.MethodPut, timeout) },
		"a gateway's page": func(c caller) { lose(c, http.MethodPut, armtest.Fault{Status: http.StatusOK, Body: page}) },
		"a PATCH":          func(c caller) { lose(c, http.MethodPatch, timeout) },
		"a 504 that took minutes": func(c caller) {
			lose(c, http.MethodPut, armtest.Fault{Status: http.StatusGatewayTimeout, Before: func() { c.pass(3 * time.Minute) }})
		},
		"a 504 and a DELETE": func(c caller) {
			lose(c, http.MethodPut, timeout)
			c.send(http.MethodDelete, widget, "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, armtest.Synchronous)
			c := w.start()
			c.forwarded("a")
			before(c)

			c = w.start()
			c.forwarded("b")
			w.check(w.azure.Edit(widget, `{"properties": {"password": "late"}}`))
			w.pass(time.Minute)
			c.held("b")
			w.pass(time.Minute)
			c.forwarded("b")
			w.pass(time.Hour)
			c.held("b")
		})
	}
}

func TestALateWriteIsRememberedAfterItsParentIsDeleted(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	c := w.start()
	w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusGatewayTimeout})
	c.send(http.MethodPut, widget, bodyWith("late"))
	w.azure.Inject(armtest.Fault{Method: http.MethodDelete, Status: http.StatusConflict})
	c.send(http.MethodDelete, group, "")
	c.forwarded("b")
	w.pass(2 * time.Minute)
	c.forwarded("b")
	c.held("b")
}

func TestAResendIsNotPutOffByALateBaseline(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	c := w.start()
	w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusGatewayTimeout})
	c.send(http.MethodPut, widget, bodyWith("late"))
	w.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusInternalServerError})
	c.forwarded("b")
	w.pass(2 * time.Minute)
	c.forwarded("b")
	c.held("b")
}

func TestARefusedPutCostsNoResend(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	c := w.start()
	w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest})
	c.send(http.MethodPut, widget, bodyWith("short"))
	c.forwarded("b")
	w.pass(time.Hour)
	c.held("b")
}
