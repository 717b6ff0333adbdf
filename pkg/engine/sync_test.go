package engine_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
)

var (
	badRequest = armtest.Fault{Method: http.MethodPut, Count: armtest.Forever, Status: http.StatusBadRequest, Code: "InvalidParameter"}
	timedOut   = armtest.Fault{Method: http.MethodPut, Status: http.StatusGatewayTimeout}
)

func TestAnswerThatProvesNothingDrawsNoPut(t *testing.T) {
	faults := map[string]armtest.Fault{
		"a gateway's 502":           {Status: http.StatusBadGateway, Body: page},
		"unknown JSON":              {Status: http.StatusOK, Body: `{"upstream": "starting"}`},
		"a namesake in other group": {Status: http.StatusOK, Body: `{"id": "` + groupID + "2/providers/" + widgetType + `/w", "properties": {}}`},
	}
	maps.Copy(faults, notARMs)
	for name, fault := range faults {
		fault.Method, fault.Count = http.MethodGet, armtest.Forever
		for situation, arrange := range map[string]func(*rig){
			"at rest":     func(*rig) {},
			"after edits": func(r *rig) { r.declare(widget(2, "first"), "") },
			"with no record and values to preserve": func(r *rig) {
				r.holder.annotations = nil
				r.restart()
				r.declare(widget(1, "first"), "preserve: [/properties/children]")
			},
		} {
			t.Run(name+" "+situation, func(t *testing.T) {
				r := restingRig(t)
				arrange(r)
				r.inject(fault)
				if result := r.sync(); result.Phase != engine.ReadFailed {
					t.Errorf("ended in phase %d for %s", result.Phase, result.Decision.Reason)
				}
				r.wantPuts(1)
			})
		}
	}
}

func TestUnknownJSONIsNotCarriedFrom(t *testing.T) {
	r := restingRig(t)
	r.loseRecord(true)
	r.restart()
	r.undeclared = drift.Keep
	r.declare(widget(1, "first"), "")
	r.inject(armtest.Fault{Method: http.MethodGet, Count: armtest.Forever, Status: http.StatusOK, Body: `{"upstream": "starting"}`})
	r.until(r.sync, engine.ReadFailed)
	r.wantPuts(1)
}

func TestTypeWithNoGetIsPutOnceAPeriod(t *testing.T) {
	r := restingRig(t, func(b *armtest.Behavior) { b.NoGet = true })
	r.settle()
	r.settle()
	r.wantPuts(2)
}

func TestPutThatARMDidNotAnswerIsRepeated(t *testing.T) {
	for name, fault := range notARMs {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			r.declare(widget(1, "second"), "")
			fault.Method = http.MethodPut
			r.inject(fault)
			r.settle()
			r.wantValue("/properties/password", "second")
		})
	}
}

func TestReplyToAnUnfinishedWriteExcusesNothing(t *testing.T) {
	const old = `{"id": "` + widgetID + `", "tags": {"team": "a"}, "properties": {"size": 1}}`
	for name, body := range map[string]string{"bare": `{"operation": "Upsert"}`, "with the old values": old} {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			r.declare(widget(2, "first"), "")
			r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusAccepted, Body: body})
			r.settle()
			r.wantValue("/properties/size", "2")
		})
	}
}

func TestLatePutIsOverwritten(t *testing.T) {
	for name, lose := range map[string]func(*rig){
		"a time-out": func(r *rig) { r.inject(timedOut); r.sync() },
		"a crash":    (*rig).syncAndDie,
		"a time-out, and then a 429": func(r *rig) {
			r.inject(timedOut)
			r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusTooManyRequests})
			r.pass(r.sync().After)
			r.sync()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			r.declare(widget(1, "second"), "")
			lose(r)
			r.declare(widget(1, "third"), "")
			after, puts := r.settle().After, r.azure.Counts().Puts
			r.must(r.azure.Put(widgetID, widget(1, "second")))

			if after <= 0 || after > 2*time.Minute {
				t.Fatalf("the next step is due in %s", after)
			}
			r.restart()
			r.pass(after)
			r.settle()
			r.wantValue("/properties/password", "third")
			r.wantRest(puts + 1)
		})
	}
}

func TestRetryOfTheSameRequestNeedsNoResend(t *testing.T) {
	r := newRig(t)
	r.inject(timedOut)
	r.settle()
	r.wantRest(2)
}

func TestValueThatAzureKeepsIsReported(t *testing.T) {
	for name, style := range map[string]func(*armtest.Behavior){"synchronous": func(*armtest.Behavior) {}, "asynchronous": asynchronous} {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t, style, func(b *armtest.Behavior) {
				b.Normalize = func(body map[string]any) { body["properties"].(map[string]any)["size"] = 1 }
			})
			r.declare(widget(2, "first"), "")
			if result := r.settle(); !result.Decision.NotApplied || !slices.Equal(result.Record.NotApplied(), []string{"/properties/size"}) {
				t.Errorf("not applied: %v", result.Record.NotApplied())
			}
			r.wantRest(r.azure.Counts().Puts)

			r.declare(widget(2, "second"), "")
			if result := r.settle(); result.Decision.NotApplied || len(result.Record.NotApplied()) != 1 {
				t.Errorf("after another PUT, %v is news and %v is on record", result.Decision.NotApplied, result.Record.NotApplied())
			}
			r.declare(widget(1, "second"), "")
			if record := r.settle().Record; record.NotApplied() != nil {
				t.Errorf("still not applied: %v", record.NotApplied())
			}
		})
	}
}

func TestStaleReadsDoNotBecomeTheBaseline(t *testing.T) {
	r := restingRig(t)
	r.declare(widget(2, "first"), "")
	var fresh func()
	r.inject(armtest.Fault{Method: http.MethodPut, After: func() { fresh = r.inject(armtest.Fault{Stale: true, Count: armtest.Forever}) }})
	for until := r.now.Add(25 * time.Second); r.now.Before(until); {
		r.pass(max(r.sync().After, time.Second))
	}
	fresh()
	r.settle()
	r.wantRest(2)
}

func TestRefusedRepairEndsWithTheDrift(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"undone":  func(r *rig) { r.must(r.azure.Edit(widgetID, `{"tags": {"owner": null}}`)) },
		"excused": func(r *rig) { r.declare(widget(1, "first"), "ignore: [/tags/owner]") },
	} {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			r.must(r.azure.Edit(widgetID, `{"tags": {"owner": "b"}}`))
			r.inject(badRequest)
			r.pass(r.until(r.sync, engine.WriteRefused).After)
			r.until(r.sync, engine.WriteRefused)
			if result := r.sync(); result.Decision.Reason != drift.ReasonBackingOff {
				t.Errorf("right after a refusal, the reason is %s", result.Decision.Reason)
			}
			end(r)
			r.restart()
			r.settle()
			r.wantRest(3)
		})
	}
}

func TestAStepThatOutlastsItsBackoffStillAsksForAnother(t *testing.T) {
	r := restingRig(t)
	r.must(r.azure.Edit(widgetID, `{"tags": {"owner": "b"}}`))
	r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusConflict, Code: "Conflict", After: func() {
		r.engine.Now = func() time.Time {
			r.now = r.now.Add(time.Minute)
			return r.now
		}
	}})
	if after := r.until(r.sync, engine.WriteRefused).After; after <= 0 {
		t.Errorf("the next step is to come after %s", after)
	}
}

func TestLostCreateOfATypeThatTakesOnePut(t *testing.T) {
	for name, refusal := range map[string]armtest.Fault{
		"400": badRequest,
		"409": {Method: http.MethodPut, Count: armtest.Forever, Status: http.StatusConflict, Code: "Conflict"},
	} {
		lost := func(t *testing.T, body string) *rig {
			r := newRig(t)
			r.declare(body, "")
			r.syncAndDie()
			r.inject(refusal)
			return r
		}
		t.Run(name, func(t *testing.T) {
			r := lost(t, widget(1, ""))
			r.settle()
			r.wantRest(r.azure.Counts().Puts)
		})
		t.Run(name+" with a hidden value", func(t *testing.T) {
			r := lost(t, widget(1, "first"))
			for range 10 {
				result := r.sync()
				if r.pass(result.After); result.Phase == engine.Settled {
					t.Fatal("settled, though nothing shows that the password arrived")
				}
			}
		})
	}
}

func TestDeclaredValueThatNeverHoldsStill(t *testing.T) {
	const body = `{"properties": {"size": 1, "start": "2026-01-01T00:00:00Z"}}`
	r := newRig(t, func(b *armtest.Behavior) { b.Volatile = []string{"/properties/start"} })
	r.declare(body, "")
	record := r.settle().Record
	if futile := record.LastDrift.Futile(r.now); !slices.Equal(futile, []string{"/properties/start"}) || record.LastDrift.Rule == "" {
		t.Fatalf("futile: %v, with the rule %q", futile, record.LastDrift.Rule)
	}

	puts := r.azure.Counts().Puts
	for range 12 {
		r.pass(period / 4)
		if result := r.sync(); result.Phase != engine.Settled {
			t.Fatalf("ended in phase %d for %s", result.Phase, result.Decision.Reason)
		}
	}
	r.declare(body, record.LastDrift.Rule)
	r.wantRest(puts + 3)
}

func TestOperationThatCannotBeFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		fault armtest.Fault
		puts  int
	}{
		"forbidden": {armtest.Fault{Poll: true, Status: http.StatusForbidden, Code: "AuthorizationFailed"}, 1},
		"dead":      {armtest.Fault{DeadPollURL: true}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, asynchronous)
			c.fault.Count = armtest.Forever
			r.inject(c.fault)
			r.settle()
			r.wantRest(c.puts)
			r.until(r.remove, engine.Deleted)
			r.wantExists(false)
		})
	}
}

func TestMissingRoleIsRetriedWithBackoffFirst(t *testing.T) {
	for _, code := range []string{"AuthorizationFailed", "LinkedAuthorizationFailed"} {
		r := newRig(t)
		r.inject(armtest.Fault{Method: http.MethodPut, Count: armtest.Forever, Status: http.StatusForbidden, Code: code})
		for attempt := 1; attempt <= drift.UnauthorizedAttempts; attempt++ {
			after := r.sync().After
			if r.pass(after); (after >= period) != (attempt == drift.UnauthorizedAttempts) {
				t.Errorf("%s: attempt %d is followed by a wait of %s", code, attempt, after)
			}
		}
	}
}

func TestRecordFromTheFutureHoldsNothingUp(t *testing.T) {
	for name, harm := range map[string]func(*rig){
		"deleted": func(r *rig) { r.must(r.azure.Delete(widgetID)) },
		"edited":  func(r *rig) { r.must(r.azure.Edit(widgetID, `{"properties": {"size": 9}}`)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := restingRig(t)
			harm(r)
			r.settle()
			r.pass(-1000 * period)
			harm(r)
			began := r.now
			if r.settle(); r.now.Sub(began) > time.Minute {
				t.Errorf("the repair took %s", r.now.Sub(began))
			}
			r.wantValue("/properties/size", "1")
		})
	}
}

func TestPollsAreASecondApart(t *testing.T) {
	r := newRig(t, asynchronous)
	r.rewrite = func(_ *http.Request, response *http.Response) { response.Header.Set("Retry-After", "0.001") }
	for range 2 {
		if after := r.sync().After; after < time.Second {
			t.Errorf("the next poll is due in %s", after)
		}
	}
}

func TestEditThatIsTakenBackAfterItsOperationFailed(t *testing.T) {
	for applied, want := range map[bool]string{false: "theirs", true: ""} {
		r := newRig(t, asynchronous)
		r.undeclared = drift.Keep
		r.declare(`{"properties": {"size": 1}}`, "")
		r.settle()
		r.must(r.azure.Edit(widgetID, `{"properties": {"acl": "theirs"}}`))

		r.declare(`{"properties": {"size": 1, "acl": "invalid"}}`, "")
		r.inject(armtest.Fault{Method: http.MethodPut, FailOperation: true, Applied: applied, Count: 2})
		r.until(r.sync, engine.OperationFailed)
		r.until(r.sync, engine.OperationFailed)
		r.declare(`{"properties": {"size": 1}}`, "")
		r.inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusConflict})
		r.settle()
		r.wantValue("/properties/acl", want)
	}
}
