package bench

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/test/fleet"
)

const (
	hour         = time.Hour
	simulatedDay = 24 * hour
	tick         = 200 * time.Millisecond
	// The operator is down for a minute, off the hour.
	stopAt, startAt = 12*hour + 17*time.Minute, 12*hour + 18*time.Minute
	// repairTarget is in periods.
	repairTarget    = 1.25
	mostInAShortRun = 20_000
)

// BenchmarkQuota runs a day of hourly syncs under ARM's documented quotas, with 1% of the resources drifting each hour.
func BenchmarkQuota(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(200)) // Collecting took a third of the time.
	for _, e := range estates {
		var withLists, withGets *day
		b.Run(e.name+"/lists", func(b *testing.B) {
			withLists = newDay(b, e, "lists").runPutless(engine.BulkReadsAuto)
			if withLists.throttled > 0 || withLists.unrepaired > 0 || withLists.slowestRepair.Hours() > repairTarget {
				b.Errorf("the target is missed: %d 429s, %d never repaired, and the slowest repair took %v", withLists.throttled, withLists.unrepaired, withLists.slowestRepair)
			}
		})
		b.Run(e.name+"/single-gets", func(b *testing.B) {
			withGets = newDay(b, e, "single GETs").runPutless(engine.BulkReadsNever)
			// The schedules differ, and so does the number of syncs that fall within the day.
			if withLists != nil && withLists.requests > withGets.requests*101/100 {
				b.Errorf("lists took %d requests, and single GETs only %d", withLists.requests, withGets.requests)
			}
		})
		b.Run(e.name+"/always-put", func(b *testing.B) { newDay(b, e, "always PUT").run(alwaysPut) })
	}
}

type day struct {
	*testing.B
	estate
	operator string
	fleet    *fleet.Fleet
	random   *rand.Rand

	puts, requests, throttled, unrepaired int
	slowestRepair                         time.Duration
}

func newDay(b *testing.B, e estate, operator string) *day {
	if e.size() > mostInAShortRun {
		long(b)
	}
	limits := append(append(armtest.FrontDoorLimits(), armtest.ProviderLimits()...), armtest.ListLimits()...)
	d := &day{B: b, estate: e, operator: operator, fleet: fleet.New(b, armtest.Options{Limits: limits, PageSize: 50}), random: rand.New(rand.NewPCG(1, 2))}
	e.build(d.fleet)
	return d
}

func (d *day) count(request *http.Request, response *http.Response) {
	d.requests++
	if response.StatusCode == http.StatusTooManyRequests {
		d.throttled++
	} else if request.Method == http.MethodPut {
		d.puts++
	}
}

// run goes on for three more hours with no new drift, so that late repairs are seen.
func (d *day) run(newWorker func(*day) fleet.Worker) *day {
	f := d.fleet
	f.Exchanged = d.count
	for elapsed := time.Duration(0); elapsed < simulatedDay+3*hour; elapsed += tick {
		switch elapsed {
		case 0, startAt:
			f.Start(d.timed(newWorker(d)))
		case stopAt:
			f.Start(nil)
		case simulatedDay:
			f.Exchanged = nil
		}
		d.otherClient(http.MethodGet, d.otherReads, elapsed)
		d.otherClient(http.MethodPut, d.otherWrites, elapsed)
		if elapsed < simulatedDay {
			for range shareOfTick(len(f.Resources)/100, elapsed) {
				f.Edit(f.Resources[d.random.IntN(len(f.Resources))])
			}
		}
		f.Run(tick)
	}
	d.report()
	d.fleet = nil // It may take gigabytes.
	return d
}

func (d *day) timed(worker fleet.Worker) fleet.Worker {
	return func(r *fleet.Resource) time.Duration {
		wait := worker(r)
		took, _ := d.fleet.Repaired(r)
		d.slowestRepair = max(d.slowestRepair, took)
		return wait
	}
}

func (d *day) report() {
	for _, r := range d.fleet.Resources {
		if !r.DriftedAt.IsZero() {
			d.unrepaired++
		}
	}
	printRow("Under ARM's quotas", d.title, d.operator, number(d.requests), number(d.throttled), number(d.puts), fmt.Sprintf("%.2f", d.slowestRepair.Hours()), number(d.unrepaired))
}

// shareOfTick is one tick's part of so many an hour.
func shareOfTick(hourly int, elapsed time.Duration) int {
	by := func(t time.Duration) int { return hourly * int(t/tick) / int(hour/tick) }
	return by(elapsed+tick) - by(elapsed)
}

// otherClient pays no heed to a 429.
func (d *day) otherClient(method string, hourly int, elapsed time.Duration) {
	for range shareOfTick(hourly, elapsed) {
		d.send(d.fleet.Azure, method, d.fleet.Resources[0].ID.String()+"-other")
	}
}

var plainHeader = http.Header{"Authorization": {"Bearer " + armtest.Credential{}.Token()}, "Content-Type": {"application/json"}}

// send returns the status of a bare request. Millions go this way, so it does without an SDK.
func (d *day) send(network policy.Transporter, method, id string) int {
	request, err := http.NewRequest(method, d.fleet.Azure.URL()+id+"?api-version="+fleet.APIVersion, strings.NewReader(fleet.Body))
	check(d.B, err)
	request.Header = plainHeader
	response, err := network.Do(request)
	check(d.B, err)
	check(d.B, response.Body.Close())
	return response.StatusCode
}

func (d *day) runPutless(mode engine.BulkReads) *day {
	d.fleet.Adopt()
	return d.run(func(d *day) fleet.Worker { return d.fleet.Putless(mode) })
}

// alwaysPut is a polite operator of the usual kind: it spreads and jitters its syncs, and after a 429 it waits a minute,
// doubling up to the period. It is spared its polls and GETs.
func alwaysPut(d *day) fleet.Worker {
	failures := map[*fleet.Resource]int{}
	return func(r *fleet.Resource) time.Duration {
		failed, begun := failures[r]
		if failures[r] = 0; !begun {
			return time.Duration(d.random.Int64N(int64(hour)))
		}
		wait := hour
		if d.send(d.fleet, http.MethodPut, r.ID.String()) == http.StatusTooManyRequests {
			wait, failures[r] = min(time.Minute<<min(failed, 10), hour), failed+1
		}
		return time.Duration(float64(wait) * (0.9 + 0.2*d.random.Float64()))
	}
}
