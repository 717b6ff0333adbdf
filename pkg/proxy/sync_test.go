package proxy_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"

	"github.com/putless/putless/pkg/armtest"
)

const (
	routesID   = group + "/providers/Microsoft.Network/routeTables/routes"
	networkID  = group + "/providers/Microsoft.Network/virtualNetworks/net"
	storageID  = group + "/providers/Microsoft.Storage/storageAccounts/store"
	databaseID = group + "/providers/Microsoft.DBforPostgreSQL/flexibleServers/Orders"
	// A widget is written synchronously.
	widgetID = group + "/providers/Example.Things/widgets/widget"

	passwordPath = "/properties/administratorLoginPassword"
	network      = `{"location": "westus2", "properties": {"addressSpace": {"addressPrefixes": ["10.0.0.0/16"]}}}`
)

func tagged(team string) string {
	return fmt.Sprintf(`{"location": "westus2", "tags": {"team": %q}}`, team)
}

func database(password string) string {
	return fmt.Sprintf(`{"location": "westus2", "tags": {"team": "shop"}, "properties": {"administratorLoginPassword": %q}}`, password)
}

func TestAtRestNoPutReachesARM(t *testing.T) {
	for name, id := range map[string]string{
		"synchronous":     widgetID,
		"async header":    routesID,
		"location header": storageID,
		"both headers":    databaseID,
		"state only":      group + "/providers/Microsoft.Cache/redis/cache",
		"said succeeded":  group + "/providers/Microsoft.Network/loadBalancers/balancer",
		"resource group":  group + "-2",
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			r := s.start()
			r.sync(id, tagged("shop"))
			r.sync(id, tagged("shop")) // This one may take the baseline.

			before, writes := s.azure.CountsFor(id), s.writes.Load()
			for range 3 {
				r.sync(id, tagged("shop"))
			}
			if got := s.azure.CountsFor(id).Since(before); got != (armtest.Counts{Gets: 3}) {
				t.Errorf("three syncs cost %+v, want a GET each", got)
			}
			if got := s.writes.Load() - writes; got != 0 {
				t.Errorf("Kubernetes had %d writes", got)
			}
			if got := r.counter("putless_puts_saved_total"); got < 3 {
				t.Errorf("%d PUTs count as saved", got)
			}

			r.stop()
			s.start().sync(id, tagged("shop"))
			s.wantPuts(id, 1)
		})
	}
}

func TestChangesGetThrough(t *testing.T) {
	for _, store := range []string{"kubernetes", "memory"} {
		t.Run(store, func(t *testing.T) {
			s := newScene(t)
			s.config.MemoryStore = store == "memory"
			r, puts := s.start(), 0
			costsOnePut := func(body, path, want string) {
				t.Helper()
				r.sync(databaseID, body)
				r.sync(databaseID, body)
				puts++
				s.wantPuts(databaseID, puts)
				s.wantValue(databaseID, path, want)
			}
			costsOnePut(database("first"), passwordPath, "first")
			must(t, s.azure.Edit(databaseID, `{"tags": {"team": "other"}}`))
			costsOnePut(database("first"), "/tags/team", "shop")
			costsOnePut(database("second"), passwordPath, "second")
			moved := strings.Replace(database("second"), "shop", "web", 1)
			costsOnePut(moved, "/tags/team", "web")
			must(t, s.azure.Delete(databaseID))
			costsOnePut(moved, passwordPath, "second")
		})
	}
}

func TestReadsAreNoMoreThanWithoutTheProxy(t *testing.T) {
	s := newScene(t)
	direct := newCaller(s, s.azure.URL(), s.azure.Client(), armtest.Credential{})
	reads := func(c *caller, suffix string) (creating, resting int) {
		count := func(syncs int) int {
			before := s.azure.Counts()
			for range syncs {
				c.sync(widgetID+suffix, tagged("shop"))
				c.sync(routesID+suffix, tagged("shop"))
				c.sync(storageID+suffix, tagged("shop"))
				c.syncKeepingChildren(networkID+suffix, network, "subnets")
			}
			spent := s.azure.Counts().Since(before)
			return spent.Gets + spent.Polls
		}
		creating = count(1)
		c.sync(networkID+suffix+"/subnets/a", `{"properties": {"addressPrefix": "10.0.1.0/24"}}`)
		count(1)
		return creating, count(3)
	}
	aloneCreating, aloneResting := reads(direct, "1")
	creating, resting := reads(s.start().caller, "2")
	if creating > aloneCreating || resting > aloneResting {
		t.Errorf("creating took %d reads and resting %d, against %d and %d alone", creating, resting, aloneCreating, aloneResting)
	}
	s.wantPuts(networkID+"2", 2) // The new subnet changed the request, once.
	s.wantValue(networkID+"2/subnets/a", "/properties/addressPrefix", "10.0.1.0/24")
}

func TestAReadIsSharedWithItsOwnCallerOnly(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(widgetID, tagged("shop"))
	s.pass(syncPeriod)
	r.do(http.MethodPut, widgetID, tagged("shop"))

	for _, method := range []string{http.MethodGet, http.MethodPut} {
		req := newRequest(t, method, endpoint+widgetID+version, map[string]string{http.MethodPut: tagged("shop")}[method])
		req.Header.Set("Authorization", "Bearer stranger")
		if got := send(t, r.client, req); got.status != http.StatusUnauthorized || strings.Contains(got.body, "shop") {
			t.Errorf("a stranger's %s got %d: %s", method, got.status, got.body)
		}
	}
}

func TestAFailedOperationIsNeverRecorded(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(databaseID, database("first"))
	s.azure.Inject(armtest.Fault{Method: http.MethodPut, ID: databaseID, FailOperation: true, Code: "InternalError"})
	if err := r.write(databaseID, database("second")); err == nil {
		t.Fatal("the operation did not fail")
	}
	s.wantValue(databaseID, passwordPath, "first")
	r.sync(databaseID, database("second"))
	r.sync(databaseID, database("second"))
	s.wantValue(databaseID, passwordPath, "second")
	s.wantPuts(databaseID, 3)
}

func TestTwoReplicas(t *testing.T) {
	s := newScene(t)
	a, b := s.start(), s.start()
	a.sync(databaseID, database("first"))
	b.sync(databaseID, database("first"))
	s.wantPuts(databaseID, 1)

	a.sync(databaseID, database("second"))
	s.wantValue(databaseID, passwordPath, "second")
	b.sync(databaseID, database("first"))
	s.wantValue(databaseID, passwordPath, "first")
	a.sync(databaseID, database("first"))
	s.wantPuts(databaseID, 3)
}

func TestAnotherReplicaResumesTheOperation(t *testing.T) {
	s := newScene(t)
	a := s.start()
	token, err := a.begin(databaseID, database("first"))
	must(t, err)
	if !strings.Contains(token, endpoint) || strings.Contains(token, s.azure.URL()) {
		t.Fatalf("the token should name the proxy alone: %s", token)
	}
	a.stop()

	b := s.start()
	must(t, b.finish(databaseID, token))
	b.sync(databaseID, database("first"))
	b.sync(databaseID, database("first"))
	s.wantPuts(databaseID, 1)
}

func TestWhenInDoubtThePutIsForwarded(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*scene)
		body    string
		header  http.Header
	}{
		"the GET fails": {arrange: func(s *scene) {
			s.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusInternalServerError})
		}},
		"the GET is not JSON": {arrange: func(s *scene) {
			s.azure.Inject(armtest.Fault{Method: http.MethodGet, Status: http.StatusOK, Body: "<html>"})
		}},
		"the rules fail":           {arrange: func(s *scene) { s.annotate(widgetID, "putless.dev/rules", "ignore: 7") }},
		"the record is unreadable": {arrange: func(s *scene) { s.annotate(widgetID, "putless.dev/record", "{") }},
		"a PUT is forced":          {arrange: func(s *scene) { s.annotate(widgetID, "putless.dev/force-put", "now") }},
		"the baseline is too old":  {arrange: func(s *scene) { s.config.MaxAge = time.Minute }},
		"the body is not JSON":     {body: "location=westus2"},
		"the PUT is conditional":   {header: http.Header{"If-Match": {"*"}}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			first := s.start()
			first.sync(widgetID, tagged("shop"))
			first.stop()
			if c.arrange != nil {
				c.arrange(s)
			}
			if c.body == "" {
				c.body = tagged("shop")
			}
			s.pass(syncPeriod)
			req := newRequest(t, http.MethodPut, endpoint+widgetID+version, c.body)
			for name, values := range c.header {
				req.Header[name] = values
			}
			send(t, s.start().client, req)
			s.wantPuts(widgetID, 2)
			if put, _ := s.azure.LastPut(widgetID); put.Body != c.body {
				t.Errorf("Azure got %q, want %q", put.Body, c.body)
			}
		})
	}
}

func (s *scene) annotate(id, name, value string) {
	s.t.Helper()
	object := s.baseline(id)
	object.Annotations[name] = value
	must(s.t, s.api.Update(s.t.Context(), object))
}

func TestWithoutTheAPIServer(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(databaseID, database("first"))
	r.sync(routesID, tagged("shop"))
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPatch} {
		s.kubernetesFails.Store(method, true)
	}

	r.sync(routesID, tagged("shop"))
	s.wantPuts(routesID, 1)
	r.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 1)
	// Another replica may have changed the password.
	r.wantAnswer(http.MethodPut, databaseID, database("first"), http.StatusServiceUnavailable)
	got := send(t, r.client, newRequest(t, http.MethodPut, endpoint+databaseID+version, database("second")))
	if got.status != http.StatusServiceUnavailable || got.header.Get("Retry-After") == "" {
		t.Errorf("a changed PUT got %d with %v, want a 503 to retry", got.status, got.header)
	}
	wantText(t, got.body, `"code"`, "could not mark its record", "the API server is away")
	s.wantPuts(databaseID, 1)

	s.kubernetesFails.Clear()
	r.sync(databaseID, database("second"))
	s.wantValue(databaseID, passwordPath, "second")
}

func TestDryRunForwardsAndCountsApart(t *testing.T) {
	s := newScene(t)
	s.config.DryRun = true
	r := s.start()
	for range 4 {
		r.sync(routesID, tagged("shop"))
	}
	s.wantPuts(routesID, 4)
	if savable, saved := r.counter("putless_dry_run_puts_saved_total"), r.counter("putless_puts_saved_total"); savable != 3 || saved != 0 {
		t.Errorf("%d PUTs count as savable and %d as saved, want 3 and 0", savable, saved)
	}
	s.kubernetesFails.Store(http.MethodPatch, true)
	r.sync(routesID, tagged("web"))
	s.wantValue(routesID, "/tags/team", "web")
}

func TestConcurrentPutsLeaveNoFalseRecord(t *testing.T) {
	s := newScene(t)
	s.azure.Define("Example.Things/widgets", func(b *armtest.Behavior) { b.WriteOnly = []string{passwordPath} })
	r := s.start()
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			if err := r.write(widgetID, database(fmt.Sprint("password", i%2))); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	for _, password := range []string{"password0", "password1"} {
		r.sync(widgetID, database(password))
		s.wantValue(widgetID, passwordPath, password)
	}
}

func TestOtherCallsPassThrough(t *testing.T) {
	s := newScene(t)
	r := s.start()
	r.sync(storageID, tagged("shop"))
	wantText(t, string(r.do(http.MethodPost, storageID+"/listKeys", "")), `"key1"`)
	r.do(http.MethodHead, storageID, "")
	if _, err := r.try(http.MethodHead, storageID+"2", ""); statusOf(err) != http.StatusNotFound {
		t.Errorf("HEAD of nothing gave %v", err)
	}
	r.sync(storageID, tagged("shop"))
	s.wantPuts(storageID, 1)

	r.do(http.MethodPatch, storageID, `{}`)
	r.sync(storageID, tagged("shop"))
	s.wantPuts(storageID, 2)
}

func TestAPagerStaysBehindTheProxy(t *testing.T) {
	s := newScene(t)
	for i := range 4 {
		must(t, s.azure.Put(fmt.Sprint(group, i), `{"location": "westus2"}`))
	}
	groups, err := armresources.NewResourceGroupsClient(armtest.Subscription, armtest.Credential{}, s.start().options)
	must(t, err)
	found := 0
	for pager := groups.NewListPager(nil); pager.More(); {
		page, err := pager.NextPage(t.Context())
		must(t, err)
		if found += len(page.Value); pager.More() && !strings.HasPrefix(*page.NextLink, endpoint+"/") {
			t.Errorf("the next page is at %s", *page.NextLink)
		}
	}
	if found != 5 {
		t.Errorf("found %d groups, want 5", found)
	}
}

func TestStoppingLetsACallFinishAndStoreItsRecord(t *testing.T) {
	s := newScene(t)
	r := s.start()
	arrived, release, written, stopped := make(chan struct{}), make(chan struct{}), make(chan error, 1), make(chan struct{})
	s.azure.Inject(armtest.Fault{Method: http.MethodPut, Before: func() { close(arrived); <-release }})
	go func() {
		_, err := r.begin(widgetID, tagged("shop"))
		written <- err
	}()
	<-arrived
	go func() { r.stop(); close(stopped) }()
	await(t, "the proxy to stop listening", func() bool {
		conn, err := net.Dial("tcp", r.address)
		if err == nil {
			must(t, conn.Close())
		}
		return err != nil
	})
	close(release)
	must(t, <-written)
	<-stopped

	s.start().sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 1)
}

func TestAPutThatMayBeOvertakenIsSentAgainAfterADeleteAndARestart(t *testing.T) {
	s := newScene(t)
	r := s.start()
	s.azure.Inject(armtest.Fault{Method: http.MethodPut, Status: http.StatusGatewayTimeout})
	if _, err := r.try(http.MethodPut, widgetID, tagged("late")); statusOf(err) != http.StatusGatewayTimeout {
		t.Fatalf("got %v, want the 504", err)
	}
	r.do(http.MethodDelete, widgetID, "")
	r.stop()

	r = s.start()
	must(t, r.write(widgetID, tagged("shop")))
	s.wantPuts(widgetID, 2)
	r.sync(widgetID, tagged("shop"))
	r.sync(widgetID, tagged("shop"))
	s.wantPuts(widgetID, 3)
}
