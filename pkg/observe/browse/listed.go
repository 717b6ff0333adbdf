package browse

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/rules"
)

const (
	// WorthAList is how many resources of a type it takes for a list to save more than it risks.
	WorthAList = 20
	// auditEvery is as in the operator.
	auditEvery = 20
	// perPage is how many resources a page must be expected to serve, at least, since a provider may allow fewer lists than GETs.
	perPage = 4
	listers = 8
)

// Wanted is a resource that is to be read.
type Wanted struct {
	ID         arm.ID
	APIVersion string
}

// Item is what a list has shown of a resource. It may be stale, or hold less than a GET does.
type Item struct {
	Body  []byte
	Began time.Time
	// Audit says that the resource is to be read by its GET all the same, as a check on the list.
	Audit bool
}

// CanList reports whether the rules let an item stand in for a GET.
func CanList(set *rules.Set) bool {
	return !set.ThinList() && !set.AlwaysPut() && len(set.SecondReads()) == 0
}

// Listed returns the items of as many resources as lists can show for fewer requests than their GETs would take, by the key of each ID.
// A list that fails shows fewer, and is no error.
func (r Reader) Listed(ctx context.Context, wanted []Wanted) map[string]Item {
	type family struct{ resourceType, apiVersion, subscription string }
	families := map[family][]arm.ID{}
	for _, w := range wanted {
		f := family{strings.ToLower(w.ID.Type()), w.APIVersion, strings.ToLower(w.ID.Subscription())}
		families[f] = append(families[f], w.ID)
	}
	all := map[string]Item{}
	for f, members := range families {
		if len(members) >= WorthAList && !r.GetsOnly {
			maps.Copy(all, WithAudits(r.listFamily(ctx, members, f.apiVersion)))
		}
	}
	return all
}

// WithAudits marks one item in 20 at random, and at least two.
func WithAudits(items map[string]Item) map[string]Item {
	keys := slices.Collect(maps.Keys(items))
	for _, i := range rand.Perm(len(keys))[:min(max(len(keys)/auditEvery, 2), len(keys))] { //nolint:gosec // Nobody gains by guessing it.
		items[keys[i]] = Item{items[keys[i]].Body, items[keys[i]].Began, true}
	}
	return items
}

// listFamily lists the whole subscription first if the members are spread thinly over many groups.
func (r Reader) listFamily(ctx context.Context, members []arm.ID, apiVersion string) map[string]Item {
	type shelf struct {
		arm.Collection
		keys map[string]bool
	}
	shelves, all := map[string]shelf{}, map[string]bool{}
	var wider arm.Collection
	var hasWider bool
	for _, id := range members {
		if siblings, ok := id.Siblings(); ok {
			if _, known := shelves[siblings.Key()]; !known {
				shelves[siblings.Key()] = shelf{siblings, map[string]bool{}}
			}
			shelves[siblings.Key()].keys[id.Key()], all[id.Key()] = true, true
			wider, hasWider = siblings.InSubscription()
		}
	}
	items := map[string]Item{}
	if hasWider && len(shelves) > len(all)/WorthAList {
		items = r.listFor(ctx, wider, apiVersion, all, min(len(shelves), len(all)/perPage))
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(listers)
	found := maps.Clone(items)
	for _, s := range shelves {
		maps.DeleteFunc(s.keys, func(key string, _ bool) bool { return found[key].Body != nil })
		group.Go(func() error {
			shown := r.listFor(ctx, s.Collection, apiVersion, s.keys, len(s.keys)/perPage)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(items, shown)
			return nil
		})
	}
	_ = group.Wait() // None fails.
	return items
}

// listFor reads at most so many pages, and stops once it has seen all the keys.
func (r Reader) listFor(ctx context.Context, of arm.Collection, apiVersion string, keys map[string]bool, pages int) map[string]Item {
	items, began := map[string]Item{}, time.Now()
	var page arm.Page
	for range pages {
		next := page.Next
		if r.patiently(ctx, func() time.Duration { return r.Azure.AdmitPage(of, arm.Urgent) }, func() (err error) {
			page, err = r.Azure.ReadPage(ctx, of, apiVersion, next)
			return err
		}) != nil {
			break
		}
		for i, id := range page.IDs {
			if key := strings.ToLower(id); keys[key] && items[key].Body == nil {
				items[key] = Item{Body: page.Items[i], Began: began}
			}
		}
		if page.Next == "" || len(items) == len(keys) {
			break
		}
	}
	return items
}
