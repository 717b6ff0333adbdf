package drift

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/internal/corpus"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/rules/knowntypes"
)

// skipsByItem also holds DecideByItem to its word: it skips only where Decide skips the same body and stores nothing.
func (h *history) skipsByItem(body string, began time.Time) bool {
	h.Helper()
	h.Observed = Observation{}
	decision := DecideByItem(h.Input, h.Request.ItemHasher(nil).Hash([]byte(body)), began)
	if decision.Action == Read {
		return false
	}
	if byGet := h.expect(found(body), decision.Action, ReasonUnchanged); decision.Action != Skip || byGet.Record != nil || decision.Record != nil || byGet.After != decision.After {
		h.Fatalf("by its item the decision is %+v, and by its GET %+v", decision, byGet)
	}
	return true
}

// takeRules lets a GET bring the record up to new rules.
func (h *history) takeRules(text string) {
	h.want(declared, text)
	h.expect(found(resting), Skip, ReasonUnchanged)
	h.pass(time.Minute)
}

func TestAnItemOnlySaysUnchanged(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*history)
		item    string
		age     time.Duration
		skips   bool
	}{
		"unchanged":                  {item: resting, skips: true},
		"a declared value moved":     {item: resized},
		"an undeclared value moved":  {item: retiered},
		"busy":                       {item: updating},
		"failed":                     {item: failed},
		"thin":                       {item: `{"properties": {"size": 1}}`},
		"not JSON":                   {item: `<html>`},
		"listed before the baseline": {item: resting, age: time.Minute},
		"listed a period ago":        {item: resting, age: time.Hour, prepare: func(h *history) { h.pass(time.Hour) }},
		"an edited request":          {item: resting, prepare: func(h *history) { h.want(strings.Replace(declared, "hunter2", "other", 1), "") }},
		"a forced PUT":               {item: resting, prepare: func(h *history) { h.ForcePut = "now" }},
		"maxAge has passed":          {item: resting, prepare: func(h *history) { h.MaxAge = time.Second }},
		"maxAge lies ahead":          {item: resting, skips: true, prepare: func(h *history) { h.MaxAge = time.Hour }},
		"new rules":                  {item: resting, prepare: func(h *history) { h.want(declared, "ignore: [/properties/other]") }},
		"the rule thinList":          {item: resting, prepare: func(h *history) { h.takeRules("thinList: true") }},
		"that rule set to false":     {item: resting, skips: true, prepare: func(h *history) { h.takeRules("thinList: false") }},
		"a repair under way":         {item: resting, prepare: func(h *history) { h.expect(found(resized), Put, ReasonDrift); h.pass(time.Minute) }},
	} {
		t.Run(name, func(t *testing.T) {
			h := atRest(t)
			if c.prepare != nil {
				c.prepare(h)
			}
			if got := h.skipsByItem(c.item, h.Now.Add(-c.age)); got != c.skips {
				t.Errorf("skipped: %t, want %t", got, c.skips)
			}
		})
	}
}

func TestAnItemHashedForAnotherRequestSaysNothing(t *testing.T) {
	h := atRest(t)
	request := h.Request
	h.want(`{"properties": {"size": 1}}`, "")
	item := h.Request.ItemHasher(nil).Hash([]byte(resting))
	if h.Request = request; DecideByItem(h.Input, item, h.Now).Action != Read {
		t.Error("it was skipped")
	}
}

func hashAlike(t *testing.T, set *rules.Set, get, item []byte) bool {
	hasher := ItemHasher{key: newHistory(t).Request.key, rules: set, body: []byte(`{}`)}
	return hasher.Hash(item).Shows(hasher.Hash(get))
}

// Each recorded resource is adopted from its GET. One of a type that Azure's schemas have is held to more: it has the rule
// thinList if and only if an item was unlike its GET, and it is also adopted from its item, as if it had drifted to the GET since.
func TestCorpusListsDecideAsGets(t *testing.T) {
	type pair struct {
		Name, ID, APIVersion, Kind string
		Get, Item                  json.RawMessage
	}
	pairs, served := corpus.Read[pair](t, "lists.jsonl.gz"), 0
	thin, ruled := map[string]bool{}, map[string]bool{}
	for _, p := range pairs {
		id, err := arm.ParseID(p.ID)
		if err != nil {
			continue // putless cannot manage such a resource.
		}
		set, name := rules.Builtin().For(id.Type(), p.APIVersion), strings.ToLower(id.Type())
		baselines := []json.RawMessage{p.Get}
		if knowntypes.Has(name) {
			thin[name], ruled[name] = thin[name] || p.Kind != "same" || !hashAlike(t, set, p.Get, p.Item), set.ThinList()
			baselines = append(baselines, p.Item)
		}
		for i, baseline := range baselines {
			h := newHistory(t)
			h.Request, err = NewRequest(h.Request.key, set, Desired{ID: p.ID, APIVersion: p.APIVersion, Body: []byte(`{}`)})
			h.check(err)
			h.Adopt, h.Observed = true, found(string(baseline))
			if adopted, err := Decide(h.Input); err != nil || adopted.Reason != ReasonAdopted {
				continue // It is busy or has failed, and so has no baseline for an item to match.
			}
			h.expect(h.Observed, Skip, ReasonAdopted)
			if h.pass(time.Hour); !h.skipsByItem(string(p.Item), h.Now) {
				continue
			}
			h.Observed = found(string(p.Get))
			if byGet, err := Decide(h.Input); err != nil || byGet.Action != Skip {
				t.Errorf("%s: the item skips, and the GET gives %s for %s at %v, with %v", p.Name, byGet.Action, byGet.Reason, byGet.Paths, err)
			} else if i == 0 {
				served++
			}
		}
	}
	for name := range thin {
		if thin[name] != ruled[name] {
			t.Errorf("%s has a thin or different item: %t, and the rule thinList: %t", name, thin[name], ruled[name])
		}
	}
	t.Logf("the item stands in for the GET in %d of %d pairs, and the rest fall back to the GET", served, len(pairs))
	if served < len(pairs)*3/4 {
		t.Error("that is too few")
	}
}
