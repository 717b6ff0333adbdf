package reconciler

import (
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
)

func TestConditionsTellOneStory(t *testing.T) {
	recorded, retrying := drift.Record{Request: "digest"}, drift.Record{Retry: &drift.Retry{Failures: 1}}
	waiting := func(reason drift.Reason, record drift.Record) situation {
		return situation{result: engine.Result{Phase: engine.Waiting, Decision: drift.Decision{Reason: reason}, Record: record}}
	}
	failing := func(phase engine.Phase, code string, class arm.Class, record drift.Record, setbacks int) situation {
		return situation{result: engine.Result{Phase: phase, Err: &arm.Error{Status: 400, Code: code, Class: class}, Record: record}, setbacks: setbacks}
	}
	settled := situation{result: engine.Result{Phase: engine.Settled, Record: recorded}}

	var conditions []metav1.Condition
	for _, step := range []struct {
		name string
		situation
		condition, reason string
	}{
		{"no Secret yet", situation{err: Waiting("SecretNotFound", errors.New("x"))}, conditionReconciling, "SecretNotFound"},
		{"a conflict", failing(engine.WriteRefused, "Conflict", arm.Conflict, retrying, 99), conditionReconciling, "Conflict"},
		{"backing off", waiting(drift.ReasonBackingOff, retrying), conditionReconciling, "Conflict"},
		{"accepted", waiting(drift.ReasonProvisioning, retrying), conditionReconciling, "Provisioning"},
		{"the operation fails", failing(engine.OperationFailed, "X", arm.Permanent, retrying, 1), conditionReconciling, reasonProvisioningFailed},
		{"the retry runs", waiting(drift.ReasonProvisioning, retrying), conditionReconciling, reasonProvisioningFailed},
		{"recovered", settled, conditionReady, "Synced"},
		{"someone else's operation", waiting(drift.ReasonBusy, recorded), conditionReady, "Synced"},
		{"a blip", failing(engine.ReadFailed, "429", arm.Throttled, recorded, 1), conditionReady, "Synced"},
		{"an outage", failing(engine.ReadFailed, "429", arm.Throttled, recorded, patience), conditionReconciling, "ReadFailed"},
		{"back", settled, conditionReady, "Synced"},
		{"the adapter hiccups", situation{err: errors.New("x"), current: true, setbacks: 1}, conditionReady, "Synced"},
		{"a new password has to wait", waiting(drift.ReasonBusy, drift.Record{}), conditionReconciling, "Busy"},
		{"refused", failing(engine.WriteRefused, "InvalidSku", arm.Permanent, retrying, 1), conditionStalled, "InvalidSku"},
		{"fixed", settled, conditionReady, "Synced"},
	} {
		step.current = step.current || !step.result.Record.Void()
		step.before = meta.FindStatusCondition(conditions, conditionReady)
		if story, news := step.tell(); news {
			story.write(&conditions, 1)
		}
		for _, name := range []string{conditionReady, conditionReconciling, conditionStalled} {
			if meta.IsStatusConditionTrue(conditions, name) != (name == step.condition) {
				t.Fatalf("%s: want only %s to be true in %+v", step.name, step.condition, conditions)
			}
		}
		if got := meta.FindStatusCondition(conditions, conditionReady).Reason; got != step.reason {
			t.Fatalf("%s: the reason is %s, want %s", step.name, got, step.reason)
		}
		if errs := validation.ValidateConditions(conditions, nil); len(errs) > 0 {
			t.Fatalf("%s: %v", step.name, errs)
		}
	}
}
