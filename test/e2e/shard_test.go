package e2e_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

// shards is a scene with two operators that wait for start: one for objects without the label, and one for shard=b.
type shards struct {
	*scene
	rest, b *testenv.Env
}

func newShards(t *testing.T) *shards {
	t.Helper()
	s := newScene(t)
	return &shards{scene: s, rest: s.Shard("!shard"), b: s.Shard("shard=b")}
}

func (s *shards) start() {
	s.rest.Start()
	s.b.Start()
}

func (s *shards) move(name, label string) {
	s.t.Helper()
	s.Patch(name, "metadata: {labels: {shard: "+label+"}}")
}

var (
	trackedResources = regexp.MustCompile(`name:\s*"putless_resources".*?(name:\s*"putless_|$)`)
	aboveZero        = regexp.MustCompile(`value:\s*[1-9]`)
)

func tracks(shard *testenv.Env) bool {
	return aboveZero.MatchString(trackedResources.FindString(shard.Metrics()))
}

// awaitServed waits until one shard has synced a few times, and the other tracks no object.
func (s *shards) awaitServed(by, notBy *testenv.Env) {
	s.t.Helper()
	before := by.Counter("putless_puts_saved_total")
	s.Await(func() (string, bool) {
		synced := by.Counter("putless_puts_saved_total") - before
		return fmt.Sprintf("%s has synced %d times; tracking: %t, and the other %t", by.Config.ShardSelector, synced, tracks(by), tracks(notBy)),
			synced >= 3 && tracks(by) && !tracks(notBy)
	})
}

func TestShardsHoldTheirOwnLeasesAndMoveWithoutAPut(t *testing.T) {
	s := newShards(t)
	s.rest.Config.LeaderElect, s.b.Config.LeaderElect = true, true
	s.start()
	s.Create("routes", routes)
	s.AwaitReady("routes")
	s.move("routes", "b")
	s.awaitServed(s.b, s.rest)
	s.move("routes", "null")
	s.awaitServed(s.rest, s.b)
	s.wantPuts(routesID, 1)
	s.wantStory("routes", "InProgress Provisioning", "Current Synced")

	// What one shard writes is no news to the other, which once had an older record.
	s.move("routes", "b")
	s.Patch("routes", "spec: {body: {tags: {team: new}}}")
	s.AwaitReady("routes")
	s.move("routes", "null")
	s.awaitServed(s.rest, s.b)
	s.wantPuts(routesID, 2)

	var leases coordinationv1.LeaseList
	s.must(s.Client.List(t.Context(), &leases))
	if len(leases.Items) != 2 {
		t.Errorf("the leases are %+v, want one for each shard", leases.Items)
	}
}

func TestShardTakesOverAWriteInFlight(t *testing.T) {
	s := newShards(t)
	s.start()
	finish := s.Azure.Hold(routesID)
	held, reply := make(chan struct{}), make(chan struct{})
	answer := sync.OnceFunc(func() { close(reply) })
	t.Cleanup(answer)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: routesID, After: func() { close(held); <-reply }})
	s.Create("routes", routes)

	// Once while Azure has yet to answer the PUT.
	s.Await(func() (string, bool) {
		select {
		case <-held:
			return "", true
		default:
			return "the PUT should be sent", false
		}
	})
	s.move("routes", "b")
	s.awaitReason("routes", "Reconciling", "Handover")
	answer()
	s.awaitMore(routesID, 1, pollCount)
	s.awaitReason("routes", "Reconciling", "Provisioning")

	// And back while the operation runs.
	s.move("routes", "null")
	s.awaitReason("routes", "Reconciling", "Handover")
	finish()
	s.AwaitReady("routes")
	s.awaitServed(s.rest, s.b)
	s.wantPuts(routesID, 1)
}

const copyOfTeam = "valuesFrom: [{path: /tags/copy, resourceRef: {name: routes, path: /tags/team}}]"

// With no sync by the clock, only the watch of the other shards can bring a change across.
func TestShardsWakeEachOther(t *testing.T) {
	s := newShards(t)
	s.b.Config.SyncPeriod = reconciler.Never
	s.Create("network", network)
	s.Create("profile", profileSpec+copyOfTeam)
	s.move("network", "b")
	s.move("profile", "b")
	s.start()
	s.awaitReason("network", "Reconciling", "WaitingForParent", "does not exist")
	s.Create("group", group)
	s.Create("routes", routes)
	s.AwaitReady("network")
	s.AwaitReady("profile")

	s.Patch("routes", "spec: {body: {tags: {team: new}}}")
	s.awaitValue(profileID, "/tags/copy", "new")
}

func TestShardFollowsOthersWithoutAPICallsAtRest(t *testing.T) {
	s := newShards(t)
	reads := countReads(&s.b.Config, "armresources")
	s.must(s.Azure.Put(routesID, `{"location": "westus2", "tags": {"team": "shop"}}`))
	s.Create("group", group)
	// A change to a declared value would be drift, which is not passed on.
	s.Create("routes", strings.Replace(routes, ", tags: {team: shop}", "", 1), "putless.dev/reconcile-policy: skip")
	s.Create("network", network+copyOfTeam)
	s.move("network", "b")
	s.rest.Config.SyncPeriod = reconciler.Never
	s.start()
	s.b.ExpectRest("network", 1)
	before := reads.Load()
	s.b.ExpectRest("network", 1)
	if extra := reads.Load() - before; before == 0 || extra != 0 {
		t.Errorf("ARMResources were read %d times until rest and %d times at rest, want some and none", before, extra)
	}

	// No object changes with this, so only the referrer's own GET can find it.
	s.Edit(routesID, `{"tags": {"team": "new"}}`)
	s.awaitValue(s.AwaitReady("network"), "/tags/copy", "new")
}

func TestShardsFindADuplicate(t *testing.T) {
	s := newShards(t)
	s.Create("routes", routes)
	s.Create("second", routes+"name: ROUTES", adoptIt)
	s.move("second", "b")
	s.rest.Start()
	s.AwaitReady("routes")
	s.b.Start()
	s.awaitReason("second", "Stalled", "DuplicateResource", "/routes already manages")
	s.wantPuts(routesID, 1)

	// Both have written, which is how a race between the shards ends.
	s.Patch("routes", "metadata: {annotations: {putless.dev/reconcile-policy: skip}}")
	s.AwaitReady("second")
	s.Patch("second", "metadata: {annotations: {putless.dev/force-put: now}}")
	s.AwaitPuts(routesID, 2)
	s.AwaitSyncs(routesID, 4)
	s.AwaitReady("second")
	s.Patch("routes", "metadata: {annotations: {putless.dev/reconcile-policy: null}}")
	first, second := s.Get("routes"), s.Get("second")
	if first.CreationTimestamp.Equal(&second.CreationTimestamp) && first.UID > second.UID {
		first, second = second, first
	}
	s.awaitReason(second.Name, "Stalled", "DuplicateResource", "/"+first.Name+" already manages")
	s.Delete(second.Name)
	s.awaitObjectGone(second.Name)
	s.AwaitReady(first.Name)
	if counts := s.Azure.CountsFor(routesID); counts.Deletes != 0 {
		t.Errorf("the duplicate deleted the resource: %+v", counts)
	}
}
