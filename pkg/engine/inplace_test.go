package engine_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
)

func TestChangeThatCannotBeMadeInPlaceIsPermanent(t *testing.T) {
	for name, fault := range map[string]armtest.Fault{
		"a conflict":         {Status: http.StatusConflict, Code: "PropertyChangeNotAllowed"},
		"a bad request":      {Status: http.StatusBadRequest, Code: "AccountPropertyCannotBeUpdated"},
		"a location":         {Status: http.StatusConflict, Code: "InvalidResourceLocation"},
		"a group's location": {Status: http.StatusConflict, Code: "InvalidResourceGroupLocation"},
		"a detail":           {Status: http.StatusConflict, Code: "Conflict", DetailCode: "PropertyChangeNotAllowed"},
		"a failed operation": {FailOperation: true, Code: "PropertyChangeNotAllowed"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRealRig(t, widgetID)
			r.declare(widget(1, ""), "")
			r.settle()
			fault.Method, fault.Count = http.MethodPut, armtest.Forever
			remove, before := r.inject(fault), r.counts().Puts
			r.declare(widget(2, ""), "")
			result := r.sync()
			for result.Phase == engine.Waiting {
				r.pass(result.After)
				result = r.sync()
			}
			r.wantCure(result, "destroys the old resource")
			if azure, _ := errors.AsType[*arm.Error](result.Err); azure == nil || !azure.Lasting {
				t.Errorf("%v is not marked as lasting", result.Err)
			}
			for range 10 {
				r.pass(10 * time.Second)
				r.sync()
			}
			if puts := r.counts().Puts - before; puts != 1 {
				t.Errorf("sent %d PUTs within the period", puts)
			}

			remove()
			r.declare(widget(1, ""), "")
			began := r.now
			if r.settle(); r.now.Sub(began) > time.Minute {
				t.Errorf("undoing the edit took %s", r.now.Sub(began))
			}
		})
	}
}
