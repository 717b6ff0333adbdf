package weight

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]struct{ values, pathBytes int }{
		`{}`:                            {perObject, 0},
		`{"ab": "c"}`:                   {perObject + 1, len("/ab")},
		"\ufeff" + `{"ab": "c"}`:        {perObject + 1, len("/ab")},
		`{"a": {"bc": [1, {}]}, "d":2}`: {3*perObject + 3, len("/a" + "/a/bc" + "/a/bc/0" + "/a/bc/1" + "/d")},
		`{"a": 1, "b": ]`:               {perObject + 1, len("/a")},
	} {
		padded := text + strings.Repeat(" ", lightBytes)
		if got := Of([]byte(padded)); got != (Weight{len(padded), want.values, want.pathBytes}) {
			t.Errorf("%s weighs %+v, want %+v", text, got, want)
		}
	}
}

func TestHeavySyncsTakeTurns(t *testing.T) {
	type sync struct {
		namespace string
		bytes     int
	}
	const full, tenth, small = MaxRequestBytes, MaxRequestBytes / 10, 64 << 10
	for name, tc := range map[string]struct {
		inside []sync
		next   sync
		waits  bool
	}{
		"alone":                           {nil, sync{"a", MaxReplyBytes}, false},
		"behind its own namespace":        {[]sync{{"a", full}}, sync{"a", tenth}, true},
		"beside a few smaller ones":       {[]sync{{"a", tenth}, {"a", tenth}}, sync{"a", full}, false},
		"beside all that another can get": {[]sync{{"a", tenth}, {"a", tenth}, {"a", MaxReplyBytes}}, sync{"b", full}, false},
		"behind two other namespaces":     {[]sync{{"a", full}, {"b", full}}, sync{"c", tenth}, true},
		"a light one":                     {[]sync{{"a", full}, {"b", full}}, sync{"a", small}, false},
	} {
		var room Room
		ask := func(s sync) (waits bool, leave func()) {
			ctx, leave := room.Enter(t.Context(), s.namespace, new(Habit))
			return Need(ctx, Weight{Bytes: s.bytes}) > 0, leave
		}
		var leaves []func()
		for _, s := range tc.inside {
			_, leave := ask(s)
			leaves = append(leaves, leave)
		}
		waits, leave := ask(tc.next)
		if waits != tc.waits {
			t.Errorf("%s: waits is %t", name, waits)
		}
		for _, leave := range append(leaves, leave) {
			leave()
		}
		if waits, _ := ask(tc.next); waits {
			t.Errorf("%s: it waits in an empty room", name)
		}
	}
}

func TestAHeavyObjectWaitsBeforeItSpendsAnything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var room Room
		var habit Habit
		sync := func(reply Weight) time.Duration {
			ctx, leave := room.Enter(t.Context(), "a", &habit)
			defer leave()
			defer Used(ctx, reply)
			return Need(ctx, Weight{})
		}
		occupy := func() (leave func()) {
			ctx, leave := room.Enter(t.Context(), "a", new(Habit))
			Need(ctx, Request)
			return leave
		}
		sync(Reply)
		leave := occupy()
		for turn := range 10 {
			if wait := sync(Weight{}); wait != retryAfter+time.Duration(turn)*retrySpacing {
				t.Errorf("at turn %d it is told to wait for %s", turn, wait)
			}
		}
		leave()

		for range 6 {
			sync(Weight{})
		}
		defer occupy()()
		if wait := sync(Weight{}); wait != 0 {
			t.Errorf("long after it has shrunk, it waits for %s", wait)
		}
	})
}
