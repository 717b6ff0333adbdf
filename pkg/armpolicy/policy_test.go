package armpolicy_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armpolicy"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/metrics"
)

var styles = map[string]armtest.OperationStyle{
	"synchronous": armtest.Synchronous, "async header": armtest.AsyncHeader, "location": armtest.LocationHeader,
	"both headers": armtest.BothHeaders, "state only": armtest.StateOnly, "succeeded with header": armtest.SucceededWithHeader,
}

func TestAChangedPasswordGetsThrough(t *testing.T) {
	for name, style := range styles {
		t.Run(name, func(t *testing.T) {
			inBothPlaces(t, func(w *world) {
				w.answerWith(style)
				for _, value := range []string{"first", "second", "first"} {
					w.sync(widget, value, 1)
					w.sync(widget, value, 0)
					if got := w.azure.Value(widget, password); got != value {
						w.Fatalf("the password is %q, want %q", got, value)
					}
				}
			})
		})
	}
}

func TestAFailedOperationIsNeverRecorded(t *testing.T) {
	for name, style := range styles {
		t.Run(name, func(t *testing.T) {
			inBothPlaces(t, func(w *world) {
				w.answerWith(style)
				w.sync(widget, "old", 1)
				w.azure.Inject(armtest.Fault{Method: http.MethodPut, FailOperation: true, Code: "PasswordTooWeak"})
				if err := w.put(w.Context(), widget, "new"); err == nil && style != armtest.SucceededWithHeader {
					w.Fatal("the caller did not see its operation fail")
				}
				// Nothing that a GET shows tells of the failure any more.
				w.check(w.azure.SetProvisioningState(widget, "Succeeded"))
				w.sync(widget, "new", 1)
				w.sync(widget, "new", 0)
				if got := w.azure.Value(widget, password); got != "new" {
					w.Fatalf("the password is %q", got)
				}
			})
		})
	}
}

func TestAnOddRestingStateEndsThePoller(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		const server = group + "/providers/Microsoft.Sql/servers/s"
		const id = server + "/outboundFirewallRules/r"
		w.check(w.azure.Put(server, `{"location": "westus2"}`))
		w.sync(id, "a", 1)
		w.costs(id, 0, func() {
			poller, err := w.resources().BeginCreateOrUpdateByID(w.Context(), id, apiVersion, withPassword("a"), nil)
			if w.check(err); !poller.Done() || w.azure.Value(id, "/properties/provisioningState") != "Ready" {
				w.Fatal("a resource at rest in Ready did not end the poller")
			}
		})
	})
}

func TestAResourceThatIsNotAtRestIsPut(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		w.sync(widget, "a", 1)
		for _, state := range []string{"Failed", "Updating"} {
			w.check(w.azure.SetProvisioningState(widget, state))
			w.sync(widget, "a", 1)
			w.sync(widget, "a", 0)
		}
		w.check(w.azure.Delete(widget))
		w.sync(widget, "a", 1)
	})
}

func TestRetries(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusServiceUnavailable})
		w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusGatewayTimeout, Applied: true})
		w.sync(widget, "a", 3)
		w.sync(widget, "a", 0)

		// A PUT that seems to fail, and is applied, must not leave the old record standing.
		w.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusGatewayTimeout, Applied: true, Count: 4})
		if err := w.put(w.Context(), widget, "b"); statusOf(err) != http.StatusGatewayTimeout {
			w.Fatalf("got %v, want a 504", err)
		}
		w.sync(widget, "a", 1)
	})
}

func TestAThrottledCheckIsRelayed(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		w.sync(widget, "a", 1)
		w.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusTooManyRequests, Count: 2})
		w.sync(widget, "a", 0)

		w.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusTooManyRequests, RetryAfter: 2 * time.Minute})
		w.costs(widget, 0, func() {
			if err := w.put(w.Context(), widget, "a"); statusOf(err) != http.StatusTooManyRequests {
				w.Fatalf("got %v, want a 429", err)
			}
		})
		w.sync(widget, "a", 0)
	})
}

func TestAFailedCheckForwards(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		w.sync(widget, "a", 1)
		for _, fault := range []armtest.Fault{
			{Status: http.StatusForbidden}, {Status: http.StatusInternalServerError}, {Disconnect: true},
			{Status: http.StatusOK, Body: "<html>"}, {Status: http.StatusMethodNotAllowed},
		} {
			fault.Method, fault.Count = http.MethodGet, armtest.Forever
			remove := w.azure.Inject(fault)
			w.sync(widget, "a", 1)
			remove()
			w.check(w.put(w.Context(), widget, "a"))
			w.sync(widget, "a", 0)
		}
	})
}

// None of these writes can be judged, and each could change the password unseen.
func TestOtherWritesAreForwardedAndVoidTheRecord(t *testing.T) {
	const target = widget + "?api-version=" + apiVersion
	const same = `{"location": "westus2", "properties": {"size": "small", "password": "a"}}`
	for name, write := range map[string]struct {
		method, target, body string
		header               http.Header
	}{
		"PATCH":               {http.MethodPatch, target, `{"properties": {"password": "b"}}`, nil},
		"If-Match":            {http.MethodPut, target, same, http.Header{"If-Match": {"*"}}},
		"if-none-match":       {http.MethodPut, target, same, http.Header{"if-none-match": {"*"}}},
		"a header of its own": {http.MethodPut, target, same, http.Header{"Akshttpcustomfeatures": {"a"}}},
		"further parameter":   {http.MethodPut, target + "&sync=true", same, nil},
		"not JSON":            {http.MethodPut, target, "size=small", nil},
		"no body":             {http.MethodPut, target, "", nil},
		"oversized":           {http.MethodPut, target, same + strings.Repeat(" ", arm.MaxRequestBytes), nil},
	} {
		t.Run(name, func(t *testing.T) {
			inBothPlaces(t, func(w *world) {
				w.sync(widget, "a", 1)
				before := w.azure.CountsFor(widget)
				w.send(write.method, write.target, write.body, write.header)
				if got := w.azure.CountsFor(widget).Since(before); got.Puts+got.Patches != 1 || got.Total() != 1 {
					w.Fatalf("Azure got %+v, want the write alone", got)
				}
				if sent, _ := w.azure.LastPut(widget); write.method == http.MethodPut && name != "oversized" && (sent.Body != write.body || sent.URL != write.target) {
					w.Fatalf("the request was changed to %+v", sent)
				}
				w.sync(widget, "a", 1)
				w.sync(widget, "a", 0)
			})
		})
	}
}

func TestConditionsInTheContextAreHonoured(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		for _, header := range []http.Header{{"If-None-Match": {"*"}}, {"If-Match": {`"stale"`}}} {
			w.sync(widget, "a", 1)
			if err := w.put(policy.WithHTTPHeader(w.Context(), header), widget, "a"); statusOf(err) != http.StatusPreconditionFailed {
				w.Fatalf("with %v got %v, want a 412", header, err)
			}
		}
		w.sync(widget, "a", 0) // An etag that Azure has refused leaves the record as it was.
		w.costs(widget, 0, func() {
			w.check(w.put(policy.WithHTTPHeader(w.Context(), http.Header{"X-Trace": {"1"}}), widget, "a"))
		})
	})
}

func TestDeleteVoidsDescendants(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		const part, neighbour = widget + "/parts/p", widget + "2"
		w.azure.Define(widgetType+"/parts", func(b *armtest.Behavior) { b.WriteOnly = []string{password} })
		for _, id := range []string{widget, part, neighbour} {
			w.sync(id, "a", 1)
		}
		w.send(http.MethodDelete, strings.ToUpper(widget)+"?api-version="+apiVersion, "", nil)
		for _, id := range []string{widget, part} {
			w.check(w.azure.Put(id, `{"location": "westus2", "properties": {"size": "small", "password": "theirs"}}`))
			w.sync(id, "a", 1)
		}
		w.sync(neighbour, "a", 0)
	})
}

func TestAnEditBeforeTheBaselineIsNotBlessed(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		w.azure.Inject(armtest.Fault{Method: http.MethodPut, After: func() {
			if err := w.azure.Edit(widget, `{"properties": {"size": "large"}}`); err != nil {
				w.Error(err)
			}
		}})
		w.sync(widget, "a", 1)
		w.sync(widget, "a", 1)
		w.sync(widget, "a", 0)
		if got := w.azure.Value(widget, "/properties/size"); got != "small" {
			w.Fatalf("the size is %q", got)
		}
	})
}

func TestADifferenceThatSurvivesOneMorePutIsKnown(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		w.answerWith(armtest.LocationHeader) // Its reply is empty, so it shows nothing.
		w.azure.Define(widgetType, func(b *armtest.Behavior) { b.WriteOnly = append(b.WriteOnly, "/properties/size") })
		for _, puts := range []int{1, 1, 0, 0} {
			w.sync(widget, "a", puts)
		}
		w.sync(widget, "b", 1)
		w.sync(widget, "b", 0)
	})
}

func TestAPutThatIsAnActionIsNeverChecked(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		const id = group + "/providers/Microsoft.Resources/deployments/d"
		w.sync(id, "a", 1)
		w.sync(id, "a", 1)
		if gets := w.azure.CountsFor(id).Gets; gets != 0 {
			w.Fatalf("it was read %d times", gets)
		}
	})
}

func TestConcurrentPutsLeaveATrueRecord(t *testing.T) {
	inBothPlaces(t, func(w *world) {
		var puts sync.WaitGroup
		for n := range 16 {
			puts.Go(func() {
				if err := w.put(w.Context(), widget, []string{"a", "b"}[n%2]); err != nil {
					w.Error(err)
				}
			})
		}
		puts.Wait()
		last := w.azure.Value(widget, password)
		w.sync(widget, last, 0)
		w.sync(widget, map[string]string{"a": "b", "b": "a"}[last], 1)
	})
}

func TestDryRunForwardsAndCounts(t *testing.T) {
	t.Parallel()
	registry := prometheus.NewRegistry()
	counters, err := metrics.New(registry)
	if err != nil {
		t.Fatal(err)
	}
	w := newWorld(t, false, armpolicy.Options{DryRun: true, Metrics: counters})
	w.answerWith(armtest.AsyncHeader)
	for _, value := range []string{"a", "a", "a", "b"} {
		w.sync(widget, value, 1)
	}
	w.check(testutil.GatherAndCompare(registry, strings.NewReader(`
# HELP putless_dry_run_puts_saved_total PUTs that a dry run sent, and would otherwise have saved.
# TYPE putless_dry_run_puts_saved_total counter
putless_dry_run_puts_saved_total{resource_type="microsoft.example/widgets"} 2
# HELP putless_puts_saved_total PUTs that were not sent because nothing had changed.
# TYPE putless_puts_saved_total counter
putless_puts_saved_total{resource_type="microsoft.example/widgets"} 0
`), "putless_dry_run_puts_saved_total", "putless_puts_saved_total"))
}

func TestLogsShowPathsAndNoValues(t *testing.T) {
	t.Parallel()
	for _, noSnapshots := range []bool{false, true} {
		var log bytes.Buffer
		w := newWorld(t, false, armpolicy.Options{NoSnapshots: noSnapshots, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		w.sync(widget, "hunter2", 1)
		w.check(w.azure.Edit(widget, `{"properties": {"size": "enormous"}}`))
		w.sync(widget, "hunter2", 1)
		text := log.String()
		if !strings.Contains(text, "reason=Drift") || strings.Contains(text, "/properties/size") == noSnapshots ||
			strings.Contains(text, "hunter2") || strings.Contains(text, "enormous") {
			t.Errorf("with NoSnapshots %t, the log is:\n%s", noSnapshots, text)
		}
	}
}

func TestMaxAge(t *testing.T) {
	t.Parallel()
	if _, err := armpolicy.New(armpolicy.Options{MaxAge: -time.Hour}); err == nil {
		t.Error("a negative MaxAge was accepted")
	}
	synctest.Test(t, func(t *testing.T) {
		// The snapshots' compressors are shared by all tests, so they must not be made inside a bubble.
		opts := armpolicy.Options{MaxAge: time.Hour, NoSnapshots: true}
		w := worldOn(t, armtest.New(armtest.Options{OperationTime: -1, RetryAfter: -1}), false, opts)
		for range 2 {
			w.sync(widget, "a", 1)
			w.sync(widget, "a", 0)
			time.Sleep(50 * time.Minute)
			w.sync(widget, "a", 0)
			time.Sleep(10 * time.Minute)
		}
	})
}
