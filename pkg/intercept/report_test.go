package intercept

import (
	"net/http"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/state"
)

func TestReportOnlyForwardsEditsAndNoRepair(t *testing.T) {
	w := newWorld(t, armtest.Synchronous)
	w.options.ReportOnly = true
	c := w.start()
	c.forwarded("a")
	w.check(w.azure.Edit(widget, `{"properties": {"size": "large"}}`))
	c.held("a")
	w.start().held("a")
	if record := state.Unverified(w.holder().Annotations()); !record.Unrepaired() || record.LastDrift.Paths[0] != "/properties/size" {
		t.Errorf("the last drift is %+v", record.LastDrift)
	}

	c.forwarded("b")
	if record := state.Unverified(w.holder().Annotations()); record.Unrepaired() || w.azure.Value(widget, "/properties/size") != "small" {
		t.Errorf("after an edit, the last drift is %+v", record.LastDrift)
	}

	w.check(w.azure.Delete(widget))
	if got := c.send(http.MethodPut, widget, bodyWith("b")); got.status != http.StatusConflict || !strings.Contains(got.body, "PutlessDriftReported") || w.azure.Exists(widget) {
		t.Errorf("after an outside delete, the answer is %+v", got)
	}
}
