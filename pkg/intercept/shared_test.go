package intercept

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

func sharingAtRest(t *testing.T) caller {
	w := newWorld(t, armtest.Synchronous)
	w.options.ShareReads = true
	c := w.start()
	c.forwarded("a")
	c.pass(time.Minute)
	return c
}

func TestSharedReads(t *testing.T) {
	put, get := func(c caller) { c.held("a") }, func(c caller) { c.get() }
	getAsAnother := func(c caller) { c.principal = "another"; c.get() }
	wait := func(c caller) { c.pass(shareWindow + time.Millisecond) }
	writeChild := func(c caller) { c.send(http.MethodPost, widget+"/parts/p/restart", "") }
	listKeys := func(c caller) { c.send(http.MethodPost, widget+"/listKeys", "") }
	getOtherVersion := func(c caller) { c.send(http.MethodGet, c.azure.URL()+widget+"?api-version=2020-01-01", "") }
	type steps = []func(caller)
	for name, test := range map[string]struct {
		steps steps
		gets  int
	}{
		"a GET after":           {steps{put, get}, 1},
		"a GET before":          {steps{get, put}, 1},
		"a GET on each side":    {steps{get, put, get}, 2},
		"two GETs after":        {steps{put, get, get}, 2},
		"two GETs":              {steps{get, get}, 2},
		"two PUTs":              {steps{put, put}, 2},
		"too long after":        {steps{put, wait, get}, 2},
		"too long before":       {steps{get, wait, put}, 2},
		"another caller after":  {steps{put, getAsAnother}, 2},
		"another caller before": {steps{getAsAnother, put}, 2},
		"another api-version":   {steps{put, getOtherVersion}, 2},
		"a write, then the GET": {steps{put, writeChild, get}, 2},
		"a write, then the PUT": {steps{get, writeChild, put}, 2},
		"a list in between":     {steps{put, listKeys, get}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			c := sharingAtRest(t)
			before := c.azure.Counts()
			for _, step := range test.steps {
				step(c)
			}
			if got := c.azure.Counts().Since(before).Gets; got != test.gets {
				t.Errorf("Azure got %d GETs, want %d", got, test.gets)
			}
		})
	}
}

func TestAGetAfterARepairShowsTheRepair(t *testing.T) {
	c := sharingAtRest(t)
	c.check(c.azure.Edit(widget, `{"properties": {"size": "large"}}`))
	before := c.azure.Counts()
	c.get()
	c.forwarded("a")
	if got := c.get(); !strings.Contains(got, "small") {
		t.Errorf("the GET shows %s", got)
	}
	if got := c.azure.Counts().Since(before).Gets; got != 2 {
		t.Errorf("Azure got %d GETs, want the caller's two", got)
	}
}

func TestASharedReadKeepsItsRestingState(t *testing.T) {
	c := sharingAtRest(t)
	const server = group + "/providers/Microsoft.Sql/servers/s"
	const rule = server + "/outboundFirewallRules/r"
	c.check(c.azure.Put(server, `{}`))
	poll := c.send(http.MethodPut, rule, `{}`).header.Get("Azure-AsyncOperation")
	c.pass(time.Minute)
	c.send(http.MethodGet, poll, "")
	c.pass(time.Minute)
	put, get := c.send(http.MethodPut, rule, `{}`), c.send(http.MethodGet, rule, "")
	if !strings.Contains(put.body, `"Succeeded"`) || !strings.Contains(get.body, `"Ready"`) || get.header.Get(skippedHeader) != "" {
		t.Errorf("the PUT got %+v, and the GET %+v", put, get)
	}
}
