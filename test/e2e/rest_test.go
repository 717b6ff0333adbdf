package e2e_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

func TestCreateTakesOnePut(t *testing.T) {
	env := atRest(t)
	wantValue(t, env, routesID, "/tags/team", "shop")
	wantReason(t, env, "routes", "NotFound")
	if id := env.Get("routes").Status.ID; id != routesID {
		t.Errorf("status.id is %q, want %q", id, routesID)
	}
	if len(env.Writes()) == 0 {
		t.Error("the harness saw no Kubernetes write, so it could not see one at rest either")
	}
}

func TestSyncAtRestIsOneGet(t *testing.T) {
	env := atRest(t)
	env.Stop()
	before := env.Azure.Counts()
	env.Start()
	env.AwaitSyncs(routesID, 10)
	env.Stop()

	// Stopping may cut the last sync short.
	counts, syncs := env.Azure.Counts().Since(before), env.Counter("putless_puts_saved_total")
	if counts.Total() != counts.Gets || counts.Gets != syncs && counts.Gets != syncs+1 {
		t.Errorf("%d syncs sent %+v", syncs, counts)
	}
}

func TestRestDespiteWhatAzureMakesOfARequest(t *testing.T) {
	env := testenv.New(t)
	env.Azure.SetPolicyTags(map[string]string{"costCenter": "42"})
	env.Azure.Define("Microsoft.DBforPostgreSQL/flexibleServers", func(b *armtest.Behavior) {
		b.ETag, b.MovingETag = armtest.StrongETag, true
		b.Volatile = append(b.Volatile, "/systemData/lastModifiedAt")
	})
	env.SetSecret("admin", "password", "first-password")
	env.Start()
	env.Create("database", database)

	env.Await(func() (string, bool) {
		return "the etag is not known to move by itself", len(env.Get("database").Status.Unwatched) > 0
	})
	env.ExpectRest("database", 1)
	wantValue(t, env, databaseID, "/tags/costCenter", "42")
	wantValue(t, env, databaseID, "/location", "West US 2")
}

func TestEveryOperationStyleTakesOnePut(t *testing.T) {
	for name, style := range map[string]armtest.OperationStyle{
		"synchronous": armtest.Synchronous, "async header": armtest.AsyncHeader, "location": armtest.LocationHeader,
		"both headers": armtest.BothHeaders, "state only": armtest.StateOnly,
		"succeeded with a header": armtest.SucceededWithHeader, "relative location": armtest.RelativeLocation,
	} {
		t.Run(name, func(t *testing.T) {
			env := testenv.New(t)
			env.Azure.Define("Microsoft.Network/routeTables", func(b *armtest.Behavior) { b.Create, b.Delete = style, style })
			env.Start()
			env.Create("routes", routes)
			env.ExpectRest("routes", 1)

			env.Delete("routes")
			env.AwaitEmpty()
			if counts := env.Azure.Counts(); env.Azure.Exists(routesID) || counts.Deletes != 1 {
				t.Errorf("after %+v, Azure has %q", counts, env.Azure.IDs())
			}
		})
	}
}

func TestDefaultPeriodIsFifteenMinutesJittered(t *testing.T) {
	env := testenv.New(t)
	env.Config.SyncPeriod = 0
	env.Config.Logger = env.Logger(5) // where controller-runtime says when it will call again
	env.Start()
	const objects = 5
	for i := range objects {
		env.Create(fmt.Sprint("group", i), group)
	}

	var waits []time.Duration
	inMinutes := regexp.MustCompile(`requeueing after (\d+[hm][\d.][\d.hms]*)`)
	env.Await(func() (string, bool) {
		waits = nil
		for _, found := range inMinutes.FindAllStringSubmatch(env.Log(), -1) {
			wait, err := time.ParseDuration(found[1])
			if err != nil {
				t.Fatal(err)
			}
			waits = append(waits, wait)
		}
		return fmt.Sprint("syncs are due after ", waits), len(waits) >= objects
	})
	if least, most := slices.Min(waits), slices.Max(waits); least < 13*time.Minute+30*time.Second || most > 16*time.Minute+30*time.Second || least == most {
		t.Errorf("syncs are due after %v, want 15m give or take a tenth, each its own", waits)
	}
}
