package intercept

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/internal/annotation"
)

const (
	plain    = `{"location": "westus2", "properties": {"size": "small"}}`
	edited   = `{"location": "westus2", "properties": {"size": "medium"}}`
	hotfix   = `{"properties": {"size": "large"}}`
	reported = "PutlessDriftReported"
	withheld = "PutlessWriteWithheld"
)

// annotate sets an annotation on the widget's holder, or removes it if the value is "".
func (w *world) annotate(name, value string) {
	w.check(w.holder().Annotate(w.Context(), map[string]string{name: value}, true))
}

// answered sends a write that must not reach Azure, and checks the answer.
func (c caller) answered(method, target, body string, status int, text string) {
	c.Helper()
	before := c.azure.Counts()
	got := c.send(method, target, body)
	if sent := c.azure.Counts().Since(before); got.status != status || !strings.Contains(got.body, text) || sent.Total() > sent.Gets {
		c.Fatalf("the %s got %+v and cost %+v, want a %d with %q and no write", method, got, sent, status, text)
	}
}

func (c caller) skips(body string) {
	c.Helper()
	c.answered(http.MethodPut, widget, body, http.StatusOK, "")
}

// reaches sends a write that must reach Azure.
func (c caller) reaches(method, target, body string) {
	c.Helper()
	before := c.azure.Counts()
	got := c.send(method, target, body)
	if sent := c.azure.Counts().Since(before); sent.Total()-sent.Gets != 1 {
		c.Fatalf("the %s got %+v and cost %+v, want one write", method, got, sent)
	}
}

func reporting(t *testing.T) caller {
	w := newWorld(t, armtest.Synchronous)
	w.options.ReportOnly = true
	return w.start()
}

func TestAPauseOrASkipHoldsEveryWrite(t *testing.T) {
	for name, set := range map[string][2]string{
		"paused":            {annotation.Paused, "true"},
		"skip":              {annotation.Policy, "skip"},
		"a misspelt pause":  {annotation.Paused, "yes"},
		"a misspelt policy": {annotation.Policy, "Skip"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newWorld(t, armtest.Synchronous).start()
			c.forwarded("a")
			c.annotate(set[0], set[1])
			c.held("a")
			for _, write := range [][2]string{
				{http.MethodPut, widget}, {http.MethodPatch, widget}, {http.MethodDelete, widget},
				{http.MethodPut, c.azure.URL() + widget + query + "&sync=true"}, {http.MethodPut, widget + "/settings"}, {http.MethodPost, widget + "/restart"},
			} {
				c.answered(write[0], write[1], bodyWith("b"), http.StatusConflict, set[0])
			}
			c.reaches(http.MethodPost, widget+"/listKeys", "")
			c.annotate(set[0], "")
			c.held("a") // What was withheld has cost the record nothing.

			c.annotate(set[0], set[1])
			c.check(c.azure.Edit(widget, hotfix))
			c.held("a")
			c.annotate(set[0], "")
			c.forwarded("a")
		})
	}
}

func TestThePausedOptionHoldsWhatHasNoHolder(t *testing.T) {
	const provider = "/subscriptions/" + armtest.Subscription + "/providers/Microsoft.Example"
	w := newWorld(t, armtest.Synchronous)
	w.options.Paused, w.options.DryRun = true, true
	c := w.start()
	c.answered(http.MethodPut, widget, plain, http.StatusConflict, withheld)
	c.answered(http.MethodPost, provider+"/register", "", http.StatusConflict, withheld)
	c.reaches(http.MethodPost, provider+"/checkNameAvailability", "{}")
}

func TestTheCallersOwnAnnotationsHoldNothing(t *testing.T) {
	for _, set := range [][2]string{{annotation.ASOPolicy, "skip"}, {annotation.ASOPolicy, "observe"}, {annotation.Protect, "maybe"}} {
		t.Run(set[1], func(t *testing.T) {
			c := newWorld(t, armtest.Synchronous).start()
			c.annotate(set[0], set[1])
			c.forwarded("a")
			c.check(c.azure.Edit(widget, hotfix))
			c.forwarded("a")
		})
	}
}

func TestAPauseThatIsSetDuringTheReadHoldsThePut(t *testing.T) {
	c := newWorld(t, armtest.Synchronous).start()
	c.forwarded("a")
	c.check(c.azure.Edit(widget, hotfix))
	c.azure.Inject(armtest.Fault{Method: http.MethodGet, After: func() { c.annotate(annotation.Paused, "true") }})
	c.held("a")
}

func TestAdoptOnlyWritesOnlyWhatItHasAdopted(t *testing.T) {
	c := newWorld(t, armtest.Synchronous).start()
	c.annotate(annotation.Adopt, "only")
	c.answered(http.MethodPut, widget, plain, http.StatusConflict, annotation.Adopt)
	c.check(c.azure.Put(widget, plain))
	for _, method := range []string{http.MethodPut, http.MethodPatch, http.MethodDelete} {
		c.answered(method, widget, edited, http.StatusConflict, annotation.Adopt)
	}
	c.skips(plain)
	c.reaches(http.MethodPatch, widget, hotfix)
	c.reaches(http.MethodPut, widget, edited)

	c.check(c.azure.Delete(widget))
	for _, body := range []string{edited, plain} {
		c.answered(http.MethodPut, widget, body, http.StatusConflict, annotation.Adopt)
	}
}

func TestWithNoRecordReportModeGoesByAzure(t *testing.T) {
	for name, test := range map[string]struct {
		live, request string
		status        int
	}{
		"as declared":    {plain, plain, http.StatusOK},
		"different":      {plain, edited, http.StatusConflict},
		"a hidden value": {bodyWith("a"), bodyWith("a"), http.StatusConflict},
	} {
		t.Run(name, func(t *testing.T) {
			c := reporting(t)
			c.check(c.azure.Put(widget, test.live))
			c.annotate(annotation.ForcePut, "last year")
			for range 2 {
				c.answered(http.MethodPut, widget, test.request, test.status, "")
			}
			c.annotate(annotation.ForcePut, "today")
			c.reaches(http.MethodPut, widget, test.request)
			c.skips(test.request)
		})
	}
}

func TestInReportModeNoRepeatUndoesAHotfix(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*caller)
		status  int
	}{
		"conditional": {func(c *caller) { c.header = http.Header{"If-Match": {"*"}} }, http.StatusOK},
		"always PUT":  {func(c *caller) { c.annotate("putless.dev/rules", "alwaysPut: true") }, http.StatusConflict},
		"unreadable": {func(c *caller) {
			c.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusForbidden, Count: armtest.Forever})
		}, http.StatusConflict},
	} {
		t.Run(name, func(t *testing.T) {
			c := reporting(t)
			c.reaches(http.MethodPut, widget, plain)
			test.arrange(&c)
			c.reaches(http.MethodPut, widget, edited)
			c.check(c.azure.Edit(widget, hotfix))
			for range 2 {
				c.pass(15 * time.Minute)
				c.answered(http.MethodPut, widget, edited, test.status, "")
			}
			c.reaches(http.MethodPut, widget, plain)
		})
	}
}

func TestInReportModeAPutThatIsAnActionIsSentOnce(t *testing.T) {
	c := reporting(t)
	c.annotate("putless.dev/rules", "alwaysPut: true")
	c.reaches(http.MethodPut, widget, plain)
	c.answered(http.MethodPut, widget, plain, http.StatusConflict, reported)
}

func TestInReportModeAWriteThatCannotBeJudgedNeedsApproval(t *testing.T) {
	for method, suffix := range map[string]string{http.MethodPatch: "", http.MethodPut: "&sync=true"} {
		for _, state := range []string{"recorded", "unrecorded"} {
			t.Run(method+" "+state, func(t *testing.T) {
				c := reporting(t)
				target := c.azure.URL() + widget + query + suffix
				c.annotate(annotation.ForcePut, "last year")
				if state == "recorded" {
					c.reaches(http.MethodPut, widget, plain)
				} else {
					c.check(c.azure.Put(widget, plain))
				}
				for _, approval := range []string{"today", "tomorrow"} {
					c.answered(method, target, edited, http.StatusConflict, annotation.ForcePut)
					c.annotate(annotation.ForcePut, approval)
					c.reaches(method, target, edited)
				}
				if method == http.MethodPatch {
					c.reaches(http.MethodPut, widget, plain) // It takes the caller's own change back.
				}
			})
		}
	}
}

func TestInReportModeARefusedEditLeavesTheBaseline(t *testing.T) {
	c := reporting(t)
	c.reaches(http.MethodPut, widget, plain)
	c.check(c.azure.Edit(widget, hotfix))
	c.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusBadRequest})
	c.reaches(http.MethodPut, widget, edited)
	c.skips(plain)
}

func TestInReportModeALateWriteApprovesNothing(t *testing.T) {
	c := reporting(t)
	c.reaches(http.MethodPut, widget, plain)
	c.pass(time.Hour)
	c.check(c.through.Void(c.Context(), c.id(), drift.Unanswered{Time: c.now}))
	c.skips(plain)
	c.check(c.azure.Edit(widget, hotfix))
	c.pass(time.Hour)
	c.skips(plain)
}

func TestAnActionVoidsARecordThatHidesAValue(t *testing.T) {
	for name, test := range map[string]struct {
		body, action string
		voids        bool
	}{
		"a hidden value":         {bodyWith("a"), "resetPassword", true},
		"a read":                 {bodyWith("a"), "listKeys", false},
		"a read by a rule":       {bodyWith("a"), "sharedKeys", false},
		"every value is on show": {plain, "restart", false},
	} {
		t.Run(name, func(t *testing.T) {
			const workspaces = "Microsoft.OperationalInsights/workspaces"
			w, id := newWorld(t, armtest.Synchronous), group+"/providers/"+workspaces+"/w"
			w.azure.Define(workspaces, func(b *armtest.Behavior) { b.WriteOnly = []string{password} })
			w.start().reaches(http.MethodPut, id, test.body)
			w.start().reaches(http.MethodPost, id+"/"+test.action, "")
			if skipped := w.start().send(http.MethodPut, id, test.body).header.Get(skippedHeader) != ""; skipped == test.voids {
				t.Errorf("the next PUT was skipped: %t", skipped)
			}
		})
	}
}
