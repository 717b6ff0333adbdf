package bulk_test

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine/internal/bulk"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/test/fleet"
)

// direct is a Reader with no engine around it, on a fake clock that any goroutine may move.
type direct struct {
	*bulk.Reader
	t         *testing.T
	azure     *armtest.Server
	elapsed   atomic.Int64
	resources []bulk.Resource
}

func newDirect(t *testing.T, size int) *direct {
	d := &direct{t: t, azure: armtest.New(armtest.Options{PageSize: 10})}
	d.Reader = bulk.NewReader(true, d.now)
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{1}, fingerprint.KeySize))
	d.check(err)
	client := d.newClient()
	for n := range size {
		id, err := arm.ParseID(idOf(widgets, 0, n))
		d.check(err)
		d.check(d.azure.Put(id.String(), fleet.Body))
		desired := drift.Desired{ID: id.String(), APIVersion: fleet.APIVersion, Body: []byte(fleet.Body)}
		request, err := drift.NewRequest(key, rules.Builtin().For(widgets, fleet.APIVersion), desired)
		d.check(err)
		d.resources = append(d.resources, bulk.Resource{
			Owner: id.String(), Client: client, ID: id, APIVersion: fleet.APIVersion, Period: fleet.Period, Request: request,
		})
	}
	return d
}

func (d *direct) check(err error) {
	if err != nil {
		d.t.Helper()
		d.t.Fatal(err)
	}
}

func (d *direct) newClient() *arm.Client {
	client, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: d.azure.URL(), Transport: d.azure, Unpaced: true})
	d.check(err)
	return client
}

func (d *direct) now() time.Time {
	return time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(d.elapsed.Load()))
}

func (d *direct) pass(span time.Duration) { d.elapsed.Add(int64(span)) }

// settle schedules the resources as after their GETs, and lets the time pass until the last is due.
func (d *direct) settle(resources ...bulk.Resource) {
	var wait time.Duration
	for range 2 { // The first to come know of no siblings.
		for _, res := range resources {
			wait = d.Schedule(res, false)
		}
	}
	d.pass(wait)
}

// look waits for as long as it is told to.
func (d *direct) look(res bulk.Resource) bulk.Answer {
	for {
		answer := d.Look(d.t.Context(), res)
		if answer.Wait == 0 {
			return answer
		}
		d.pass(answer.Wait)
	}
}

func TestAResourceMayBeForgottenWhileItReadsAPage(t *testing.T) {
	d := newDirect(t, 10)
	d.settle(d.resources...)
	res := d.resources[0]
	d.azure.Inject(armtest.Fault{ListOf: widgets, After: func() { d.Forget(res.Owner) }})
	if answer := d.look(res); answer.Pages != 1 || !answer.Began.IsZero() {
		t.Errorf("the answer is %+v", answer)
	}
}

func TestAnObjectThatOnlyWatchesTakesNoItemFromTheOneThatManages(t *testing.T) {
	d := newDirect(t, 10)
	manager, watcher := d.resources[0], d.resources[0]
	watcher.Owner, watcher.Request = "watcher", nil
	d.settle(d.resources...)
	d.Schedule(watcher, false)
	if d.look(manager).Began.IsZero() {
		t.Error("no list has answered")
	}
}

// The race detector is the main judge of this.
func TestMembersComeGoAndMoveWhileOthersReadPages(t *testing.T) {
	const workers, each = 8, 10
	d := newDirect(t, workers*each)
	d.settle(d.resources...)
	clients := []*arm.Client{d.resources[0].Client, d.newClient()}
	var answered, forgotten atomic.Int64
	d.azure.Inject(armtest.Fault{ListOf: widgets, Count: armtest.Forever, Before: func() {
		d.Forget(d.resources[forgotten.Add(7)%(workers*each)].Owner)
	}})

	step := func(res *bulk.Resource, random *rand.Rand) {
		switch random.IntN(40) {
		case 0:
			res.Client = clients[random.IntN(len(clients))]
		case 1:
			d.Void(res.Owner)
		case 2:
			d.Forget(res.Owner)
			d.Count(*res)
		}
		answer := d.look(*res)
		listed := !answer.Began.IsZero()
		if listed {
			answered.Add(1)
			live, err := res.Client.Get(t.Context(), res.ID, res.APIVersion)
			if err != nil || !answer.Item.Shows(res.Request.ItemHasher(nil).Hash(live.Body)) {
				t.Errorf("%s was shown an item that is not its own (%v)", res.ID, err)
			}
		}
		if listed && answer.Audit {
			// No page shows this item, so the audit reads the page again and clears the list.
			d.Compare(t.Context(), *res, res.Request.ItemHasher(nil).Hash([]byte(`{}`)), true, nil)
		}
		d.Schedule(*res, listed)
	}
	for period := range uint64(12) {
		if period == 10 { // Any earlier, an audit whose page failed would end the lists too soon.
			d.azure.Inject(armtest.Fault{ListOf: widgets, Page: 3, Count: 5, Status: http.StatusServiceUnavailable})
		}
		var all sync.WaitGroup
		for worker := range workers {
			all.Go(func() {
				random := rand.New(rand.NewPCG(period, uint64(worker))) //nolint:gosec // The test is seeded.
				for n := range each {
					step(&d.resources[n*workers+worker], random)
				}
			})
		}
		all.Wait()
		d.pass(fleet.Period)
	}
	if answered.Load() == 0 {
		t.Error("no list has answered")
	}
}
