package simulation

import (
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/test/fleet"
)

var listBehaviors = map[string]armtest.ListBehavior{
	"full pages":            {},
	"an empty last page":    {EmptyLastPage: true, SkipToken: "$skipToken"},
	"short and empty pages": {PageSizes: []int{15, 0, 0, 5}},
	"endless":               {PageSizes: []int{0}},
	"by group only":         {Unsupported: armtest.BySubscription},
	"none":                  {Unsupported: armtest.BySubscription | armtest.ByGroup | armtest.ByParent},
	"thin":                  {Omit: []string{"/tags"}},
	"without a state":       {Omit: []string{"/properties/provisioningState"}},
	"showing a false drift": {Override: map[string]any{"/tags/team": "edited"}},
	"hiding every edit":     {Override: map[string]any{"/tags/team": "shop"}},
}

var pageFaults = []armtest.Fault{
	{Status: 500, Code: "ProviderError"},
	{Status: 403, Code: "AuthorizationFailed"},
	{Status: 404, Code: "ResourceGroupNotFound"},
	{Status: 404, Shape: armtest.HTMLError},
	{Status: 200, Shape: armtest.HTMLError},
	{Status: 200, Body: `{"value": []}`},
	{Status: 200, Body: `{"value": [null, 1, {"id": 2}]}`},
	{Disconnect: true},
}

var listEvents = map[string]func(*listWorld){
	"edits":     func(w *listWorld) { w.disturb(w.Edit) },
	"deletions": func(w *listWorld) { w.disturb(w.Delete) },
	"a prompt":  func(w *listWorld) { w.Prompt(w.pick()) },
	"a restart": func(w *listWorld) {
		w.Start(nil)
		w.Run(time.Minute)
		for _, c := range w.cases {
			c.allowed += auditBound // Its audit may have fallen into that minute.
		}
		w.start()
	},
	"stale lists, and edits": func(w *listWorld) {
		name := rapid.SampledFrom(listedTypes).Draw(w.t, "type")
		w.misled[name], w.remedies = true, append(w.remedies, w.Azure.FreezeLists(name))
		w.disturb(w.Edit)
	},
	"deleted items linger": func(w *listWorld) {
		w.disturb(func(r *fleet.Resource) {
			w.misled[r.ID.Type()], w.remedies = true, append(w.remedies, w.Azure.FreezeListItem(r.ID.String()))
			w.Delete(r)
		})
	},
	"a partial view": func(w *listWorld) { w.remedies = append(w.remedies, w.Azure.HideFromLists(w.pick().ID.String())) },
	"failing pages": func(w *listWorld) {
		fault := rapid.SampledFrom(pageFaults).Draw(w.t, "fault")
		fault.ListOf, fault.Page = rapid.SampledFrom(listedTypes).Draw(w.t, "type"), rapid.IntRange(0, 3).Draw(w.t, "page")
		fault.Count = rapid.SampledFrom([]int{1, 4, armtest.Forever}).Draw(w.t, "count")
		w.remedies = append(w.remedies, w.Azure.Inject(fault))
	},
	"lists recover": func(w *listWorld) {
		for _, remedy := range w.remedies {
			remedy()
		}
		w.remedies = nil
	},
}

var (
	listBehaviorNames = slices.Sorted(maps.Keys(listBehaviors))
	listEventNames    = slices.Sorted(maps.Keys(listEvents))
)

// pick spares the two parents, whose deletion would take their children along.
func (w *listWorld) pick() *fleet.Resource {
	return w.Resources[rapid.IntRange(2, len(w.Resources)-1).Draw(w.t, "resource")]
}

// disturb leaves out a resource that was just repaired, since its next repair has to wait for a period with or without lists.
func (w *listWorld) disturb(change func(*fleet.Resource)) {
	for range 3 {
		if r := w.pick(); !isDrifted(r) && w.Now.Sub(w.cases[r].repairedAt) > fleet.Period {
			*w.cases[r] = listCase{allowed: auditBound - 1}
			change(r)
		}
	}
}
