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

func TestConditionsTellOneSummary(t *testing.T) {
	recorded, retrying := drift.Record{Request: "digest"}, drift.Record{Retry: &drift.Retry{Failures: 1}}
	waiting := func(reason drift.Reason, record drift.Record) situation {
		return situation{result: engine.Result{Phase: engine.Waiting, Decision: drift.Decision{Reason: reason}, Record: record}}
	}
	failing := func(phase engine.Phase, code string, class arm.Class, record drift.Record, failedPasses int) situation {
		return situation{result: engine.Result{Phase: phase, Err: &arm.Error{Status: 400, Code: code, Class: class}, Record: record}, failedPasses: failedPasses}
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
		{"the adapter hiccups", situation{err: errors.New("x"), current: true, failedPasses: 1}, conditionReady, "Synced"},
		{"a new password has to wait", waiting(drift.ReasonBusy, drift.Record{}), conditionReconciling, "Busy"},
		{"refused", failing(engine.WriteRefused, "InvalidSku", arm.Permanent, retrying, 1), conditionStalled, "InvalidSku"},
		{"fixed", settled, conditionReady, "Synced"},
	} {
		step.current = step.current || !step.result.Record.Void()
		step.before = meta.FindStatusCondition(conditions, conditionReady)
		if summary, news := step.summarize(); news {
			summary.write(&conditions, 1)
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

func TestWhichFailuresStall(t *testing.T) {
	failed := func(phase engine.Phase, class arm.Class, failures int) engine.Result {
		return engine.Result{Phase: phase, Err: &arm.Error{Status: 400, Code: "X", Class: class}, Record: drift.Record{Retry: &drift.Retry{Failures: failures}}}
	}
	for name, test := range map[string]struct {
		situation
		want string
	}{
		"an invalid object":          {situation{err: Invalid("Bad", errors.New("x"))}, conditionStalled},
		"a long wait for a parent":   {situation{err: Waiting("NoParent", errors.New("x")), failedPasses: 99}, conditionReconciling},
		"a refused PUT":              {situation{result: failed(engine.WriteRefused, arm.Permanent, 1)}, conditionStalled},
		"a long outage":              {situation{result: failed(engine.WriteRefused, arm.Transient, 99)}, conditionReconciling},
		"a few failed operations":    {situation{result: failed(engine.OperationFailed, arm.Permanent, patience-1)}, conditionReconciling},
		"too many failed operations": {situation{result: failed(engine.OperationFailed, arm.Permanent, patience)}, conditionStalled},
		"a change that cannot be made": {situation{result: engine.Result{
			Phase: engine.OperationFailed, Err: &arm.Error{Class: arm.Permanent, Lasting: true}, Record: drift.Record{Retry: &drift.Retry{Failures: 1}},
		}}, conditionStalled},
		"operations that conflict": {situation{result: failed(engine.OperationFailed, arm.Conflict, 99)}, conditionReconciling},
		"deletions that fail":      {situation{result: failed(engine.OperationFailed, arm.Permanent, 99), deleting: true}, conditionReconciling},
	} {
		if got, _ := test.summarize(); got.condition != test.want || !got.failure {
			t.Errorf("%s: got %+v, want a failure that is %s", name, got, test.want)
		}
	}
}
