package armtest_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
)

const asyncHeader = "Azure-AsyncOperation"

func TestOperationStyles(t *testing.T) {
	for style, c := range map[armtest.OperationStyle]struct {
		status          int
		state           string
		async, location bool
		statusMeanwhile int
	}{
		armtest.Synchronous:         {201, "Ready", false, false, 200},
		armtest.AsyncHeader:         {201, "Creating", true, false, 200},
		armtest.LocationHeader:      {202, "", false, true, 404},
		armtest.BothHeaders:         {202, "", true, true, 404},
		armtest.StateOnly:           {201, "Creating", false, false, 200},
		armtest.SucceededWithHeader: {201, "Succeeded", true, false, 200},
		armtest.RelativeLocation:    {201, "Ready", false, true, 200},
	} {
		w := newWorld(t)
		w.Define(widgetType, func(b *armtest.Behavior) { b.Create, b.RestingState = style, "Ready" })
		accepted := w.put(widget, `{}`).want(c.status, c.state)
		equal(t, accepted.header.Get(asyncHeader) != "", c.async)
		equal(t, accepted.header.Get("Location") != "", c.location)
		w.get(widget).want(c.statusMeanwhile)
		w.wait()
		w.get(widget).want(200, `"Ready"`)
	}
}

func TestPollingURLs(t *testing.T) {
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) { b.Create = armtest.BothHeaders })
	accepted := w.put(widget, `{}`).header
	status, result := accepted.Get(asyncHeader), accepted.Get("Location")
	equal(t, w.get(status).want(200, "InProgress").header.Get("Retry-After"), "1")
	equal(t, w.get(result).want(202).header.Get("Location"), result)

	altered, err := url.Parse(status)
	must(t, err)
	altered.RawQuery = altered.Query().Encode()
	w.get(altered.String()).want(400)

	w.wait()
	w.get(status).want(200, "Succeeded")
	w.get(result).want(200, widget)
	equal(t, w.CountsFor(widget), armtest.Counts{Puts: 1, Polls: 5})
	w.now = w.now.Add(25 * time.Hour)
	w.get(status).want(404)
}

func TestHold(t *testing.T) {
	w := newWorld(t)
	release := w.Hold(widget)
	status := w.put(widget, `{}`).want(201).header.Get(asyncHeader)
	w.now = w.now.Add(48 * time.Hour)
	w.get(status).want(200, "InProgress")
	w.put(widget, `{}`).want(409)
	release()
	w.get(status).want(200, "Succeeded")
	w.put(widget, `{}`).want(200, "Succeeded")
}

func TestOutsideDeleteCancelsOperation(t *testing.T) {
	w := newWorld(t)
	status := w.put(vnet, located).header.Get(asyncHeader)
	must(t, w.Delete(group))
	w.wait()
	w.get(status).want(200, `"Canceled"`)
	equal(t, w.Exists(vnet), false)
}

func TestFailedOperation(t *testing.T) {
	for applied, want := range map[bool]string{false: "old", true: "new"} {
		w := newWorld(t)
		w.apply(widget, `{"kind":"old"}`)
		w.Inject(armtest.Fault{ID: widget, FailOperation: true, Applied: applied, Code: "Boom"})
		w.get(widget).want(200)
		status := w.put(widget, `{"kind":"new"}`).want(200, "new").header.Get(asyncHeader)
		w.get(status).want(200).without("Boom")
		w.wait()
		w.get(status).want(200, `"Failed"`, "Boom")
		w.get(widget).want(200, `"Failed"`, want)
		w.put(widget, `{}`).want(200, "Succeeded")
	}
}

func TestDeadPollURL(t *testing.T) {
	w := newWorld(t)
	w.Inject(armtest.Fault{DeadPollURL: true})
	w.get(w.put(vnet, located).header.Get(asyncHeader)).want(404)
	w.wait()
	w.get(vnet).want(200, "Succeeded")
}

func TestFaultsMatchAndRunOut(t *testing.T) {
	w := newWorld(t)
	w.Inject(armtest.Fault{Method: "PUT", ID: group + "/*", Status: 429, Code: "RetryableError", DetailCode: "Why", RetryAfter: 3 * time.Second, Count: 2})
	w.put(group, located).want(200)
	w.get(vnet).want(404)
	equal(t, w.put(vnet, located).want(429, "RetryableError", "Why").header.Get("Retry-After"), "3")
	w.put(vnet, located).want(429)
	equal(t, w.Exists(vnet), false)

	remove := w.Inject(armtest.Fault{ID: vnet, Poll: true, Status: 500, Count: armtest.Forever})
	status := w.put(vnet, located, "X-Mark", "1").want(201).header.Get(asyncHeader)
	w.get(status).want(500)
	w.get(status).want(500)
	remove()
	w.get(status).want(200)

	equal(t, w.CountsFor(vnet), armtest.Counts{Gets: 1, Puts: 3, Polls: 3, Throttled: 2})
	equal(t, w.Counts().Since(w.CountsFor(vnet)), armtest.Counts{Puts: 1})
	put, _ := w.LastPut(vnet)
	equal(t, put.Body+put.Header.Get("X-Mark"), located+"1")
}

func TestErrorShapes(t *testing.T) {
	w := newWorld(t)
	for shape, want := range map[armtest.ErrorShape]string{
		armtest.WrappedError:     `{"error":{"code":"C","message":"m"}}`,
		armtest.BareError:        `{"code":"C","message":"m"}`,
		armtest.CapitalizedError: `{"Code":"C","Message":"m","Target":null}`,
		armtest.NumericError:     `{"code":409002,"message":"m"}`,
		armtest.ProblemError:     `{"status":409,"title":"m","type":"about:blank"}`,
		armtest.XMLError:         `<Error><Code>C</Code><Message>m</Message></Error>`,
		armtest.HTMLError:        `<html><body><h1>Conflict</h1><p>m</p></body></html>`,
		armtest.EmptyError:       ``,
	} {
		w.Inject(armtest.Fault{Status: 409, Code: "C", Message: "m", Shape: shape})
		equal(t, w.get(group).want(409).body, want)
	}
}

func TestPutThatTimedOutButWasApplied(t *testing.T) {
	w := newWorld(t)
	w.Inject(armtest.Fault{Status: 504, Applied: true})
	w.put(widget, `{"kind":"new"}`).want(504, "GatewayTimeout")
	w.get(widget).want(200, "new")
}

func TestStaleReads(t *testing.T) {
	w := newWorld(t)
	w.Inject(armtest.Fault{Stale: true, Count: 2})
	w.apply(widget, `{"kind":"old"}`)
	w.get(widget).want(404)
	w.apply(widget, `{"kind":"new"}`)
	w.get(widget).want(200, "old")
	w.get(widget).want(200, "new")
}

func TestHooksEditBetweenGetAndPut(t *testing.T) {
	w := newWorld(t)
	w.apply(vnet, located)
	w.Inject(armtest.Fault{Method: "GET", ID: vnet, After: func() { must(t, w.Put(vnet+"/subnets/late", `{}`)) }})
	read := w.get(vnet)
	read.without("late")
	w.put(vnet, located, "If-Match", read.field("etag")).want(412)

	w.Inject(armtest.Fault{Before: func() { must(t, w.SetProvisioningState(vnet, "Failed")) }})
	w.get(vnet).want(200, `"Failed"`)
}

func TestFrontDoorThrottlesEachPrincipal(t *testing.T) {
	const remaining = "x-ms-ratelimit-remaining-subscription-reads"
	w := newWorld(t, armtest.FrontDoorLimits()...)
	for left := 249; left >= 0; left-- {
		equal(t, w.get(group).want(200).header.Get(remaining), fmt.Sprint(left))
	}
	equal(t, w.get(group).want(429, "SubscriptionRequestsThrottled").header.Get("Retry-After"), "1")
	w.put(widget, `{}`).want(201)
	w.get(strings.Replace(group, "0000/", "0001/", 1)).want(404)
	w.principal = "other"
	w.get(group).want(200)
	w.principal = ""
	w.wait()
	equal(t, w.get(group).want(200).header.Get(remaining), "24")
}

func TestProviderLimitsAreShared(t *testing.T) {
	const account = group + "/providers/Microsoft.Storage/storageAccounts/s"
	w := newWorld(t, armtest.ProviderLimits()...)
	for i := range 800 {
		w.principal = fmt.Sprint(i)
		w.get(account).want(404)
	}
	equal(t, w.get(account).want(429).header.Get("x-ms-ratelimit-remaining-subscription-resource-requests"), "0")
	w.get(vnet).want(404)
}

func TestCountsOfAbsentResourcesAreBounded(t *testing.T) {
	w := newWorld(t)
	w.get(group)
	w.get(widget)
	for i := range 20_100 {
		w.get(fmt.Sprint(widget, i))
	}
	equal(t, w.CountsFor(widget).Gets, 0)
	equal(t, w.CountsFor(group).Gets, 1)
	equal(t, w.Counts().Gets, 20_102)
}

func TestShortPollURLs(t *testing.T) {
	w := newWorld(t)
	w.Server = armtest.New(armtest.Options{Now: func() time.Time { return w.now }, ShortPollURLs: true})
	must(t, w.Put(widget, `{}`))
	w.Define(widgetType, func(b *armtest.Behavior) { b.Update = armtest.AsyncHeader })
	operation := w.put(widget, `{}`).header.Get(asyncHeader)
	if len(operation) > 500 {
		t.Errorf("the polling URL has %d bytes", len(operation))
	}
	w.get(operation).want(200, "InProgress")
}
