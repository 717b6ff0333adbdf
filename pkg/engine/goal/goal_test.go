package goal_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/engine/goal"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/gate"
	"github.com/putless/putless/pkg/internal/weight"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

type annotations = map[string]string

// goalOf gives the object an address, and a body if it has none.
func goalOf(t *testing.T, obj goal.Object) (goal.Goal, error) {
	t.Helper()
	key, keyErr := fingerprint.NewKey(make([]byte, fingerprint.KeySize))
	id, err := arm.ParseID("/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg")
	if err := errors.Join(keyErr, err); err != nil {
		t.Fatal(err)
	}
	obj.ID, obj.APIVersion = id, "2021-04-01"
	if obj.Body == nil {
		obj.Body = []byte(`{"location": "westus2"}`)
	}
	return goal.New(key, rules.Builtin(), obj)
}

func TestSettingsReachTheGoal(t *testing.T) {
	for name, test := range map[string]struct {
		object goal.Object
		want   engine.Goal
	}{
		"durations":      {goal.Object{Period: time.Minute, MaxAge: time.Hour}, engine.Goal{Period: time.Minute, MaxAge: time.Hour}},
		"negative is 0":  {goal.Object{Period: -1, MaxAge: -1}, engine.Goal{}},
		"permissions":    {goal.Object{Adopt: true, Restraints: gate.Restraints{AdoptOnly: true}}, engine.Goal{Adopt: true, Restraints: gate.Restraints{AdoptOnly: true}}},
		"a forced write": {goal.Object{Annotations: annotations{"putless.dev/force-put": "1"}}, engine.Goal{ForcePut: "1"}},
	} {
		got, err := goalOf(t, test.object)
		if test.want.Request = got.Request; err != nil || got.Request == nil || got.Goal != test.want {
			t.Errorf("%s: got %+v and %v, want %+v", name, got.Goal, err, test.want)
		}
	}
}

func TestFaultsHaveReasons(t *testing.T) {
	for name, test := range map[string]struct {
		object goal.Object
		reason string
	}{
		"rules in the spec":       {goal.Object{Rules: []byte("ignor: [/a]")}, "InvalidRules"},
		"rules in the annotation": {goal.Object{Annotations: annotations{"putless.dev/rules": "ignor: [/a]"}}, "InvalidRules"},
		"a body that is cut off":  {goal.Object{Body: []byte("{")}, "InvalidBody"},
		"a body that is too long": {goal.Object{Body: fmt.Appendf(nil, `{"a": "%s"}`, strings.Repeat("a", arm.MaxRequestBytes))}, "InvalidBody"},
	} {
		_, err := goalOf(t, test.object)
		if fault, ok := errors.AsType[*goal.Error](err); !ok || fault.Reason != test.reason {
			t.Errorf("%s: got %#v, want the reason %s", name, err, test.reason)
		}
	}
}

func TestMemoFollowsTheRules(t *testing.T) {
	var memo goal.Memo
	seen := map[string]bool{}
	for i, obj := range []goal.Object{
		{},
		{Rules: []byte("ignore: [/a]")},
		{Rules: []byte("ignore: [/a]"), Annotations: annotations{"putless.dev/rules": "ignore: [/b]"}},
		{Annotations: annotations{"putless.dev/rules": "ignore: [/b]"}},
	} {
		obj.Memo = &memo
		first, err := goalOf(t, obj)
		again, againErr := goalOf(t, obj)
		if err := errors.Join(err, againErr); err != nil {
			t.Fatal(err)
		}
		if seen[first.Rules.Digest()] {
			t.Errorf("object %d got the rules of an earlier one", i)
		}
		if again.Rules != first.Rules {
			t.Errorf("the rules of object %d were merged twice", i)
		}
		seen[first.Rules.Digest()] = true
	}
}

func TestRelevantAnnotations(t *testing.T) {
	want := annotations{"putless.dev/adopt": "true", "serviceoperator.azure.com/reconcile-policy": "skip"}
	all := annotations{state.SnapshotAnnotation: "bulk", "example.com/note": "x", "putless.dev.example.com/a": "x"}
	maps.Copy(all, want)
	if got := goal.Relevant(all); !maps.Equal(got, want) || len(all) != 5 {
		t.Errorf("kept %v of %v, want %v", got, all, want)
	}
}

func TestRulesPastTheirLimitStillHoldADeletionBack(t *testing.T) {
	own := []byte("{noDelete: true, ignore: " + strings.Repeat("/a", 8193) + "}")
	if set := goal.DeletionRules(rules.Builtin(), goal.Object{Rules: own}); !set.NoDelete() {
		t.Error("noDelete is lost")
	}
}

func TestLimits(t *testing.T) {
	for want, obj := range map[string]goal.Object{
		"limit of 8192 path segments": {Rules: []byte("ignore: " + strings.Repeat("/a", 8193))},
		"limit of 16 entries":         {Annotations: annotations{"putless.dev/rules": "alsoRead: [" + strings.Repeat("{get: a/b, at: /a},", 17) + "]"}},
		"limit of 250000 values":      {Body: []byte(`{"a": [` + strings.Repeat("0,", 250_000) + "0]}")},
		"limit of 32 MiB":             {Body: []byte(`{"` + strings.Repeat("a", 100_000) + `": [` + strings.Repeat("0,", 400) + "0]}")},
	} {
		if _, err := goalOf(t, obj); err != nil {
			t.Errorf("the interception is held to the %s: %v", want, err)
		}
		obj.Limited = true
		if _, err := goalOf(t, obj); !errors.Is(err, weight.ErrLimit) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want the %s", err, want)
		}
	}
}
