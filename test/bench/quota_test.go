package bench

import (
	"bytes"
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/drift"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
	"github.com/putless/putless/pkg/state"
)

const (
	hour         = time.Hour
	simulatedDay = 24 * hour
	tick         = 200 * time.Millisecond
	// The operator is down for a minute, off the hour.
	stopAt, startAt = 12*hour + 17*time.Minute, 12*hour + 18*time.Minute
	fleetBody       = `{"location": "westus2", "tags": {"team": "shop"}}`
)

type fleet struct {
	name, resourceType string
	size               int
	// otherReads and otherWrites are what another client sends each hour for that type, as the same principal.
	otherReads, otherWrites int
}

// BenchmarkQuota runs a day of hourly syncs under ARM's documented quotas, on a fake clock, with 1% of the
// resources drifting each hour. Requests take no time. It drives the real engine, store, pacer and schedule.
func BenchmarkQuota(b *testing.B) {
	const identities, accounts = "Microsoft.ManagedIdentity/userAssignedIdentities", "Microsoft.Storage/storageAccounts"
	for _, f := range []fleet{
		{"50000", identities, 50_000, 0, 0},
		{"5000-storage", accounts, 5_000, 0, 0},
		{"5000-storage-half-quota", accounts, 5_000, 800 * 12 / 2, 1200 / 2},
		{"50000-half-quota", identities, 50_000, 25 * 3600 / 2, 10 * 3600 / 2},
	} {
		b.Run(f.name+"/putless", func(b *testing.B) { newDay(b, f).run(startPutless) })
		b.Run(f.name+"/always-put", func(b *testing.B) { newDay(b, f).run(startAlwaysPut) })
	}
}

type member struct {
	id          arm.ID
	due         time.Time
	annotations map[string]string
	driftedAt   time.Time

	// These are lost in a restart.
	seen     bool
	memo     drift.Memo
	failures int
}

func (m *member) Owner() string                  { return m.id.String() }
func (m *member) Annotations() map[string]string { return m.annotations }

func (m *member) Annotate(_ context.Context, annotations map[string]string, _ bool) error {
	m.annotations = maps.Clone(annotations)
	return nil
}

// agenda is the work queue.
type agenda []*member

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].due.Before(a[j].due) }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (*agenda) Push(any)            { panic("members never come") }
func (*agenda) Pop() any            { panic("members never go") }

type day struct {
	*testing.B
	fleet
	start, now time.Time
	random     *rand.Rand
	azure      *armtest.Server
	members    []*member

	puts, requests, throttled int
	slowestRepair             time.Duration
}

func newDay(b *testing.B, f fleet) *day {
	d := &day{B: b, fleet: f, start: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), random: rand.New(rand.NewPCG(1, 2))}
	d.now = d.start
	d.azure = armtest.New(armtest.Options{Now: d.clock, Limits: append(armtest.FrontDoorLimits(), armtest.ProviderLimits()...)})
	for n := range f.size {
		id, err := arm.ParseID(fmt.Sprintf("/subscriptions/%s/resourceGroups/g%d/providers/%s/r%d", armtest.Subscription, n/500, f.resourceType, n))
		check(b, err)
		check(b, d.azure.Put(id.String(), fleetBody))
		d.members = append(d.members, &member{id: id, seen: true, due: d.start.Add(hour * time.Duration(n) / time.Duration(f.size))})
	}
	return d
}

func (d *day) clock() time.Time { return d.now }

// Do is the operator's network.
func (d *day) Do(request *http.Request) (*http.Response, error) {
	response, err := d.azure.Do(request)
	if d.now.Sub(d.start) < simulatedDay && err == nil {
		d.requests++
		if response.StatusCode == http.StatusTooManyRequests {
			d.throttled++
		} else if request.Method == http.MethodPut {
			d.puts++
		}
	}
	return response, err
}

// run goes on for three more hours with no new drift, so that late repairs are seen.
func (d *day) run(start func(*day) func(*member) time.Duration) {
	queue, sync := agenda(append([]*member(nil), d.members...)), start(d)
	driftEvery := hour / time.Duration(d.size/100)
	for elapsed := time.Duration(0); elapsed < simulatedDay+3*hour; elapsed += tick {
		d.now = d.start.Add(elapsed)
		d.otherClient(http.MethodGet, d.otherReads, elapsed)
		d.otherClient(http.MethodPut, d.otherWrites, elapsed)
		// The first hour is for adopting the resources.
		if elapsed%driftEvery == 0 && elapsed > hour && elapsed < simulatedDay {
			d.drift()
		}
		if elapsed == startAt {
			d.ReportMetric(d.slowestRepair.Hours(), "periods-before-restart")
			for _, m := range d.members {
				*m = member{id: m.id, annotations: m.annotations, driftedAt: m.driftedAt, due: d.now}
			}
			sync = start(d)
		}
		for (elapsed < stopAt || elapsed >= startAt) && !queue[0].due.After(d.now) {
			m := queue[0]
			m.due = d.now.Add(sync(m))
			heap.Fix(&queue, 0)
			if !m.driftedAt.IsZero() && d.azure.Value(m.id.String(), "/tags/team") == "shop" {
				d.slowestRepair, m.driftedAt = max(d.slowestRepair, d.now.Sub(m.driftedAt)), time.Time{}
			}
		}
	}
	d.report()
}

func (d *day) report() {
	unrepaired := 0
	for _, m := range d.members {
		if !m.driftedAt.IsZero() {
			unrepaired++
		}
	}
	d.ReportMetric(float64(d.puts), "accepted-PUTs")
	d.ReportMetric(float64(d.requests), "requests")
	d.ReportMetric(float64(d.throttled), "429s")
	d.ReportMetric(d.slowestRepair.Hours(), "periods-to-repair")
	d.ReportMetric(float64(unrepaired), "unrepaired")
}

func (d *day) drift() {
	m := d.members[d.random.IntN(len(d.members))]
	check(d.B, d.azure.Edit(m.id.String(), `{"tags": {"team": "edited"}}`))
	m.driftedAt = cmp.Or(m.driftedAt, d.now)
}

// otherClient sends this tick's part of so many requests an hour, and pays no heed to a 429.
func (d *day) otherClient(method string, hourly int, elapsed time.Duration) {
	sentBy := func(t time.Duration) int { return hourly * int(t/tick) / int(hour/tick) }
	for range sentBy(elapsed+tick) - sentBy(elapsed) {
		d.send(d.azure, method, "/subscriptions/"+armtest.Subscription+"/resourceGroups/g0/providers/"+d.resourceType+"/other")
	}
}

var plainHeader = http.Header{"Authorization": {"Bearer " + armtest.Credential{}.Token()}, "Content-Type": {"application/json"}}

// send returns the status of a bare request. Millions go this way, so it does without an SDK.
func (d *day) send(network policy.Transporter, method, id string) int {
	request, err := http.NewRequest(method, d.azure.URL()+id+"?api-version=2024-01-01", strings.NewReader(fleetBody))
	check(d.B, err)
	request.Header = plainHeader
	response, err := network.Do(request)
	check(d.B, err)
	check(d.B, response.Body.Close())
	return response.StatusCode
}

func startPutless(d *day) func(*member) time.Duration {
	key, err := fingerprint.NewKey(bytes.Repeat([]byte{1}, fingerprint.KeySize))
	check(d.B, err)
	e := &engine.Engine{Key: key, Store: state.NewStore(key, true), Now: d.clock}
	client, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: d.azure.URL(), Transport: d, Pacer: arm.NewPacer(arm.PacerOptions{Now: d.clock})})
	check(d.B, err)
	set := rules.Builtin().For(d.resourceType, "2024-01-01")
	return func(m *member) time.Duration {
		request, err := m.memo.NewRequest(key, set, drift.Desired{ID: m.id.String(), APIVersion: "2024-01-01", Body: []byte(fleetBody)})
		check(d.B, err)
		goal := engine.Goal{Request: request, Period: hour, Adopt: true, Occasion: engine.Due}
		if !m.seen {
			goal.Occasion, m.seen = engine.Startup, true
		}
		result := e.Sync(d.Context(), engine.Target{Client: client, ID: m.id, APIVersion: "2024-01-01", Holder: m}, goal)
		switch {
		case result.Err != nil:
			return max(result.After, time.Second)
		case result.Phase == engine.Settled:
			return engine.NextSync(m.id, d.now, hour)
		}
		return result.After
	}
}

// startAlwaysPut gives a polite operator of the usual kind: it jitters its period, and after a 429 it waits a minute,
// doubling up to the period. It is spared its polls and GETs.
func startAlwaysPut(d *day) func(*member) time.Duration {
	return func(m *member) time.Duration {
		wait := hour
		if d.send(d, http.MethodPut, m.id.String()) == http.StatusTooManyRequests {
			wait = min(time.Minute<<min(m.failures, 10), hour)
			m.failures++
		} else {
			m.failures = 0
		}
		return time.Duration(float64(wait) * (0.9 + 0.2*d.random.Float64()))
	}
}
