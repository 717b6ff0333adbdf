package engine_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
)

const seenAt = "/properties/seenAt"

func volatile(b *armtest.Behavior) { b.Volatile = []string{seenAt} }
func merging(b *armtest.Behavior)  { b.Put = armtest.Merge }

// createdRig has created a widget with this password, or with none.
func createdRig(t *testing.T, password string, behaviors ...func(*armtest.Behavior)) *rig {
	r := newRig(t, behaviors...)
	r.declare(widget(1, password), "")
	r.settle()
	return r
}

// period lets one pass, syncs, and takes any early look that the sync asks for.
func (r *rig) period() drift.Record {
	r.Helper()
	r.pass(period)
	result := r.settle()
	if result.After > 0 && result.After < time.Minute {
		r.pass(result.After)
		result = r.settle()
	}
	return result.Record
}

func (r *rig) edit(format string, value int) {
	r.Helper()
	r.must(r.azure.Edit(widgetID, fmt.Sprintf(format, value)))
}

func (r *rig) wantLearned(record drift.Record, want ...string) {
	r.Helper()
	if got := record.Learned(); !slices.Equal(got, want) {
		r.Errorf("learned %q, want %q", got, want)
	}
}

func TestFieldThatMovesAtEveryReadCostsTwoPuts(t *testing.T) {
	for name, password := range map[string]string{"plain": "", "with a password": "first"} {
		for style, behavior := range map[string]func(*armtest.Behavior){"synchronous": volatile, "asynchronous": asynchronous} {
			t.Run(name+", "+style, func(t *testing.T) {
				r := createdRig(t, password, volatile, behavior)
				r.period()
				r.period()
				r.restart()
				r.wantLearned(r.period(), seenAt)
				r.holder.before = func(bool) error { t.Error("a record was stored at rest"); return nil }
				r.wantRest(3)

				r.holder.before = nil
				r.edit(`{"properties": {"size": %d}}`, 9)
				r.wantLearned(r.period(), seenAt)
				r.wantValue("/properties/size", "1")
				r.declare(widget(2, password), "")
				r.wantLearned(r.period())
			})
		}
	}
}

func thinReplies(b *armtest.Behavior) { b.ReplyOmits = []string{seenAt} }

func TestFieldThatRepliesLeaveOutIsLearned(t *testing.T) {
	t.Run("it moves at every read", func(t *testing.T) {
		r := createdRig(t, "", volatile, thinReplies)
		r.period()
		r.period()
		r.wantLearned(r.period(), seenAt)
		r.wantRest(3)
	})
	t.Run("it moves between syncs", func(t *testing.T) {
		r := createdRig(t, "", merging, thinReplies, func(b *armtest.Behavior) { b.Defaults[seenAt] = "never" })
		var record drift.Record
		for n := range 5 {
			r.edit(`{"properties": {"seenAt": %d}}`, n)
			record = r.period()
		}
		r.wantLearned(record, seenAt)
		r.wantPuts(3)
	})
}

func TestFieldThatAPutErasesIsNotLearnedBehindAQuickEditor(t *testing.T) {
	const extra = `{"properties": {"extra": %d}}`
	for name, c := range map[string]struct {
		inFirstBaseline bool
		offset          int
	}{"who restores the value": {false, 0}, "who sets another": {false, 100}, "who is in every baseline": {true, 100}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if c.inFirstBaseline {
				r.inject(armtest.Fault{Method: http.MethodPut, After: func() { r.edit(extra, -1) }})
			}
			r.declare(widget(1, ""), "")
			r.settle()
			for n := range 6 {
				r.edit(extra, n)
				r.inject(armtest.Fault{Method: http.MethodPut, After: func() { r.edit(extra, n+c.offset) }})
				r.wantLearned(r.period())
			}
			r.edit(extra, 7)
			r.period()
			r.wantValue("/properties/extra", "")
		})
	}
}

func TestWhatAMergingProviderKeepsIsLearned(t *testing.T) {
	for name, c := range map[string]struct {
		patch   func(n int) string
		learned string
		puts    int
	}{
		"in an array": {func(n int) string { return fmt.Sprintf(`[{"name": "a", "beat": %d}, {"name": "b", "beat": %[1]d}]`, n) }, "/properties/x/*/beat", 3},
		"toggling":    {func(n int) string { return fmt.Sprint(n%2 == 0) }, "/properties/x", 3},
		"reordered":   {func(n int) string { return fmt.Sprintf(`[%d, %d]`, n%2, 1-n%2) }, "/properties/x (order)", 3},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, merging)
			r.must(r.azure.Put(widgetID, `{"properties": {"x": `+c.patch(0)+`}}`))
			r.undeclared = drift.Reset
			r.declare(widget(1, ""), "")
			r.goal.Adopt = true
			record := r.settle().Record
			for n := range 6 {
				r.must(r.azure.Edit(widgetID, `{"properties": {"x": `+c.patch(n+1)+`}}`))
				record = r.period()
			}
			r.wantLearned(record, c.learned)
			if puts := r.azure.Counts().Puts - 1; puts > c.puts {
				t.Errorf("that took %d PUTs", puts)
			}

			before := r.azure.Counts().Puts
			r.edit(`{"properties": {"x": [{"other": %d}, 7]}}`, 1)
			r.period()
			r.wantPuts(before + 1)
		})
	}
}

func TestFieldThatAPutResetsIsRepairedEveryTime(t *testing.T) {
	const tier = `{"properties": {"tier": %d}}`
	withDefault := func(b *armtest.Behavior) { b.Defaults["/properties/tier"] = "basic" }
	bare := func(b *armtest.Behavior) { b.Update = armtest.LocationHeader }
	for name, c := range map[string]struct {
		behavior func(*armtest.Behavior)
		hinder   func(*rig)
	}{
		"plainly":        {withDefault, func(*rig) {}},
		"beside a clock": {volatile, func(*rig) {}},
		"with an editor right behind": {withDefault, func(r *rig) {
			r.inject(armtest.Fault{Method: http.MethodPut, After: func() { r.edit(tier, 99) }})
		}},
		"with stale reads and a bare reply": {bare, func(r *rig) {
			r.inject(armtest.Fault{Method: http.MethodPut, After: func() { r.inject(armtest.Fault{Stale: true}) }})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := createdRig(t, "", withDefault, c.behavior)
			for n := range 5 {
				r.edit(tier, n)
				c.hinder(r)
				r.period()
			}
			r.edit(tier, 7)
			r.period()
			r.wantValue("/properties/tier", "basic")
		})
	}
}

func TestPasswordResetIsRepairedEveryTime(t *testing.T) {
	writes := 0
	r := createdRig(t, "first", func(b *armtest.Behavior) {
		b.Normalize = func(body map[string]any) {
			writes++
			body["properties"].(map[string]any)["changedAt"] = fmt.Sprint(writes)
		}
	})
	for range 6 {
		r.must(r.azure.Put(widgetID, widget(1, "reset")))
		r.wantLearned(r.period())
		r.wantValue("/properties/password", "first")
	}
}

func TestOnlySignOfAHiddenChangeMustMoveAtThreeSyncsInARow(t *testing.T) {
	for name, c := range map[string]struct{ password, field string }{
		"a password":     {"first", "note"},
		"an incarnation": {"", "resourceGuid"},
	} {
		t.Run(name, func(t *testing.T) {
			r := createdRig(t, c.password, merging)
			var record drift.Record
			for n := range 4 {
				r.edit(`{"properties": {"`+c.field+`": %d}}`, n)
				r.wantLearned(r.period())
				r.period()
			}
			for n := range 3 {
				r.edit(`{"properties": {"`+c.field+`": 1%d}}`, n)
				record = r.period()
			}
			r.wantLearned(record, "/properties/"+c.field)
			r.wantPuts(1 + 4 + 2)
		})
	}
}

func TestDeclaredValueIsNeverLearned(t *testing.T) {
	r := createdRig(t, "")
	for n := range 5 {
		r.azure.Define(widgetType, func(b *armtest.Behavior) {
			b.Normalize = func(body map[string]any) { body["properties"].(map[string]any)["size"] = 10 + n }
		})
		r.edit(`{"properties": {"size": %d}}`, 10+n)
		r.wantLearned(r.period())
	}
	r.wantPuts(6)
}

func TestLearnedFieldIsRetestedEachWeek(t *testing.T) {
	r := createdRig(t, "", merging)
	for n := range 3 {
		r.edit(`{"properties": {"tier": %d}}`, n)
		r.period()
	}
	r.wantPuts(3)
	r.azure.Define(widgetType, func(b *armtest.Behavior) { b.Put = armtest.Replace })
	r.pass(7 * 24 * time.Hour)
	record := r.period()
	if r.wantLearned(record); record.LastPut.Reason != drift.ReasonRetest {
		t.Errorf("the last PUT was for %s", record.LastPut.Reason)
	}
	r.wantValue("/properties/tier", "")
}

func TestLearningCanBeTurnedOff(t *testing.T) {
	r := createdRig(t, "", volatile)
	r.period()
	r.wantLearned(r.period(), seenAt)
	r.engine.NoLearning = true
	r.wantLearned(r.period())
	r.period()
	r.period()
	r.wantPuts(6)
}
