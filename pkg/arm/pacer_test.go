package arm_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
)

// paced is a client with a Pacer, and an emulator with ARM's quotas, on one fake clock.
type paced struct {
	*testing.T
	*arm.Client
	azure *armtest.Server
	now   time.Time
}

func newPaced(t *testing.T, limits []armtest.Limit) *paced {
	p := &paced{T: t, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	now := func() time.Time { return p.now }
	p.azure = armtest.New(armtest.Options{Now: now, Limits: limits})
	var err error
	p.Client, err = arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: p.azure.URL(), Transport: p.azure, Pacer: arm.NewPacer(arm.PacerOptions{Now: now})})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *paced) id(subscription, resourceType string, n int) arm.ID {
	id, err := arm.ParseID(fmt.Sprintf("/subscriptions/%s/resourceGroups/g/providers/%s/r%d", subscription, resourceType, n))
	if err != nil {
		p.Fatal(err)
	}
	return id
}

func (p *paced) widget(n int) arm.ID { return p.id(armtest.Subscription, "Example.Widgets/widgets", n) }

// read sends a GET whatever comes of it: the emulator counts it, and the Pacer sees the headers.
func (p *paced) read(id arm.ID) { _, _ = p.Get(p.Context(), id, "2024-01-01") }

// drain reads each resource once, coming back exactly when told to, and returns them in the order served.
func (p *paced) drain(count int, idOf func(int) arm.ID, everySecond func()) (order []int) {
	due, tick := make([]time.Time, count), p.now
	for done := make([]bool, count); len(order) < count; p.now = p.now.Add(50 * time.Millisecond) {
		if !p.now.Before(tick) {
			everySecond()
			tick = tick.Add(time.Second)
		}
		for n := range count {
			if done[n] || due[n].After(p.now) {
				continue
			}
			wait := p.Admit(idOf(n), arm.Reads, arm.Routine)
			if due[n], done[n] = p.now.Add(wait), wait == 0; done[n] {
				p.read(idOf(n))
				order = append(order, n)
			}
		}
	}
	return order
}

func TestPacerServesABacklogInOrderAndUnthrottled(t *testing.T) {
	for name, c := range map[string]struct {
		resourceType string
		limits       []armtest.Limit
		others       int
		within       time.Duration
	}{
		"alone":                 {"Example.Widgets/widgets", armtest.FrontDoorLimits(), 0, 50 * time.Second},
		"beside another client": {"Example.Widgets/widgets", armtest.FrontDoorLimits(), 12, 80 * time.Second},
		"a trial subscription":  {"Example.Widgets/widgets", []armtest.Limit{{Traffic: armtest.Reads, Burst: 40, PerSecond: 5}}, 0, 220 * time.Second},
		"storage":               {"Microsoft.Storage/storageAccounts", append(armtest.FrontDoorLimits(), armtest.ProviderLimits()...), 0, 8 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPaced(t, c.limits)
			start := p.now
			other, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: p.azure.URL(), Transport: p.azure})
			if err != nil {
				t.Fatal(err)
			}
			order := p.drain(1000, func(n int) arm.ID { return p.id(armtest.Subscription, c.resourceType, n) }, func() {
				for range c.others {
					_, _ = other.Get(t.Context(), p.widget(0), "2024-01-01") // Only the count matters.
				}
			})
			if throttled, took := p.azure.Counts().Throttled, p.now.Sub(start); throttled > 0 || took > c.within {
				t.Errorf("%d requests were throttled, and the backlog took %s", throttled, took)
			}
			for position, n := range order {
				if position > n+100 {
					t.Fatalf("number %d was served at position %d", n, position)
				}
			}
		})
	}
}

func TestBacklogHoldsUpNothingElse(t *testing.T) {
	p := newPaced(t, nil)
	account := func(n int) arm.ID { return p.id(armtest.Subscription, "Microsoft.Storage/storageAccounts", n) }
	var last time.Duration
	for n := range 10_000 {
		last = p.Admit(account(n), arm.Reads, arm.Routine)
	}
	if last < time.Hour {
		t.Errorf("the last account waits %s", last)
	}
	for name, wait := range map[string]time.Duration{
		"an urgent read":       p.Admit(account(9_999), arm.Reads, arm.Urgent),
		"a write":              p.Admit(account(1), arm.Writes, arm.Urgent),
		"another provider":     p.Admit(p.widget(0), arm.Reads, arm.Routine),
		"another subscription": p.Admit(p.id("11111111-1111-1111-1111-111111111111", "Microsoft.Storage/storageAccounts", 0), arm.Reads, arm.Routine),
	} {
		if wait > 0 {
			t.Errorf("%s waits %s", name, wait)
		}
	}
}

func TestAbandonedPlacesArePassedOver(t *testing.T) {
	p := newPaced(t, nil)
	var wait time.Duration
	for n := range 2000 {
		wait = p.Admit(p.widget(n), arm.Writes, arm.Urgent)
	}
	if urgency, again := p.Queued(p.widget(1999), arm.Writes); urgency != arm.Urgent || again != wait {
		t.Errorf("told to wait %s, and then %s with urgency %d", wait, again, urgency)
	}
	p.now = p.now.Add(wait + time.Millisecond)
	if wait := p.Admit(p.widget(1999), arm.Writes, arm.Urgent); wait > 0 {
		t.Errorf("still waits %s for those who never came", wait)
	}
}

func TestRetryAfterHoldsBackWhatWasThrottled(t *testing.T) {
	for code, want := range map[string]struct{ provider, others bool }{
		"RetryableError":                {},
		"TooManyRequests":               {provider: true},
		"SubscriptionRequestsThrottled": {provider: true, others: true},
	} {
		t.Run(code, func(t *testing.T) {
			p := newPaced(t, nil)
			p.azure.Inject(armtest.Fault{Status: http.StatusTooManyRequests, Code: code, RetryAfter: time.Minute})
			p.read(p.widget(0))
			sibling, stranger := p.widget(1), p.id(armtest.Subscription, "Example.Gadgets/gadgets", 0)
			if got := p.Admit(sibling, arm.Reads, arm.Urgent); (got == time.Minute) != want.provider {
				t.Errorf("the same provider waits %s", got)
			}
			if got := p.Admit(stranger, arm.Reads, arm.Urgent); (got == time.Minute) != want.others {
				t.Errorf("another provider waits %s", got)
			}
			p.now = p.now.Add(time.Minute + time.Second)
			if got := p.Admit(sibling, arm.Reads, arm.Urgent); got > 0 {
				t.Errorf("waits %s more after Retry-After", got)
			}
		})
	}
}

func TestSomeQuotasArePerResource(t *testing.T) {
	p := newPaced(t, nil)
	pool := func(cluster string, n int) arm.ID {
		return p.id(armtest.Subscription, "Microsoft.ContainerService/managedClusters/"+cluster+"/agentPools", n)
	}
	for n := range 20 {
		p.Admit(pool("a", n), arm.Writes, arm.Immediate)
	}
	if same, other := p.Admit(pool("a", 0), arm.Writes, arm.Urgent), p.Admit(pool("b", 0), arm.Writes, arm.Urgent); same < time.Minute || other > 0 {
		t.Errorf("the busy cluster waits %s, and another %s", same, other)
	}
}

func TestAPrincipalWithNoRoleUsesUpNoProvidersQuota(t *testing.T) {
	p := newPaced(t, nil)
	p.azure.Assign(armtest.Credential{}, armtest.Contributor, "/subscriptions/another")
	machine := p.id(armtest.Subscription, "Microsoft.Compute/virtualMachines", 0)
	for n := range 100 { // The machine's own quota has room for 36.
		if wait := p.Admit(machine, arm.Reads, arm.Urgent); wait > 0 {
			t.Fatalf("after %d refusals, a read has to wait %s", n, wait)
		}
		p.read(machine)
	}
}

func TestRepairsGoBetweenEditsAndRoutine(t *testing.T) {
	p := newPaced(t, nil)
	for n := range 2000 {
		p.Admit(p.widget(n), arm.Writes, arm.Routine)
	}
	first := p.Admit(p.widget(2000), arm.Writes, arm.Repair)
	for n := range 2000 {
		p.Admit(p.widget(2001+n), arm.Writes, arm.Repair)
	}
	if edit := p.Admit(p.widget(2500), arm.Writes, arm.Urgent); first > time.Second || edit > 0 {
		t.Errorf("the first repair waits %s, and an edit %s", first, edit)
	}
}

func TestLatecomersLineUpAgain(t *testing.T) {
	p := newPaced(t, nil)
	for n := range 5000 {
		p.Admit(p.widget(n), arm.Reads, arm.Routine)
	}
	p.now = p.now.Add(time.Minute)
	var last time.Duration
	for n := 150; n < 1100; n++ {
		last = p.Admit(p.widget(n), arm.Reads, arm.Routine)
	}
	// 150 find a token. The other 800 take 40 s, and do not go behind the thousands who came after them.
	if last < 35*time.Second || last > 45*time.Second {
		t.Errorf("the last latecomer is told to wait %s", last)
	}
}

func TestATypesQuotaHoldsUpNoOtherType(t *testing.T) {
	const profiles, routeTables = "Microsoft.Network/trafficManagerProfiles", "Microsoft.Network/routeTables"
	for name, c := range map[string]struct {
		scarce      string
		burst, used int
	}{
		"a small quota":         {"Microsoft.Network/dnsZones", 500, 1},
		"a quota that runs low": {"Microsoft.Network/publicIPAddresses", 500, 480},
		"a quota that runs out": {"Microsoft.Network/publicIPAddresses", 5, 6},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPaced(t, []armtest.Limit{
				{Scope: profiles, Traffic: armtest.Reads, Burst: 2000, PerSecond: 1},
				{Scope: c.scarce, Traffic: armtest.Reads, Burst: c.burst, PerSecond: 1},
			})
			id := func(resourceType string) arm.ID { return p.id(armtest.Subscription, resourceType, 0) }
			p.read(id(profiles))
			for range c.used {
				p.read(id(c.scarce))
			}
			for _, other := range []string{routeTables, profiles} {
				if wait := p.Admit(id(other), arm.Reads, arm.Routine); wait > 0 {
					t.Errorf("%s waits %s", other, wait)
				}
			}
			if wait := p.Admit(id(c.scarce), arm.Reads, arm.Routine); (wait > 0) != (c.used > 1) {
				t.Errorf("after %d of %d requests, the type itself waits %s", c.used, c.burst, wait)
			}
		})
	}
}

func TestAZonesQuotaHoldsUpNoOtherZone(t *testing.T) {
	const zones = "Microsoft.Network/dnsZones"
	p := newPaced(t, []armtest.Limit{{Scope: zones, Traffic: armtest.Reads, Burst: 5, PerSecond: 1}})
	busy, quiet := p.id(armtest.Subscription, zones, 0), p.id(armtest.Subscription, zones, 1)
	for range 6 {
		p.read(busy)
	}
	if same, other := p.Admit(busy, arm.Reads, arm.Urgent), p.Admit(quiet, arm.Reads, arm.Routine); same == 0 || other > 0 {
		t.Errorf("the busy zone waits %s, and another %s", same, other)
	}
}
