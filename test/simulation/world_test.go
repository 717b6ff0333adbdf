package simulation

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/rules"
)

const (
	period       = 10 * time.Minute
	pollInterval = 5 * time.Second
	// downtime is how long a process that has crashed takes to come back.
	downtime = time.Minute
	// maxSteps in a row, with nothing else happening, mean that an operator spins.
	maxSteps = 5000
)

// world is Azure, a cluster, and one contender between them. It lives in a synctest bubble, whose clock it moves.
type world struct {
	t         *rapid.T
	setting   setting
	contender contender
	began     time.Time
	agenda    []step

	azure    *armtest.Server
	provider provider
	id       arm.ID
	cluster  cluster
	git      git
	ledger   ledger
	referee  referee
	gate     *gateLedger

	namespaces map[string]*namespace
	// flags are those that a process gets when it starts, and flagsAtWork those of the last one to begin a pass.
	flags, flagsAtWork map[string]string

	// key is the one that a process gets when it starts.
	key           *fingerprint.Key
	keys, started int
	// leader is nil until upAt. deposed is a former one that has yet to exit.
	leader, deposed *process
	upAt            time.Time

	troubles
	// hindered is the last time at which the operator could not have answered a change at once.
	hindered time.Time
	// late are the PUTs that got a 504 before they landed.
	late        []*sentPut
	lastApplied *sentPut

	// stores counts the PUTs that Azure has applied, and syncs those that ended with the resource settled.
	stores, syncs int
	wasPut        bool
	// unsettled is set between a PUT and its baseline.
	unsettled bool
	blind     blindSpots
	// overruled holds the edits of declared values since the last baseline, each with the PUT that it followed.
	overruled map[string]int
	// silentReply says that the reply to the last PUT showed nothing. maskedPuts holds, by request, the PUTs of that kind
	// whose effect on the tier was undone before the baseline. Two of them teach that no PUT sets it.
	silentReply bool
	maskedPuts  map[string][]int
	// stampSeemsToMove says that two GETs in a row have shown different stamps, because one came from a stale replica.
	stampSeemsToMove bool
	etags            etagWatch
	// seemsUnreadable says that two GETs in a row have been answered with 405, as for a type that has no GET.
	seemsUnreadable bool
}

// referee is shown all that happens, and fails the history at the step that breaks a promise.
// It learns from Azure and from the cluster, and never from putless's own records.
type referee interface {
	// carry takes a request to Azure.
	carry(network, *http.Request) (*http.Response, error)
	noteStart()
	notePass(*Widget)
	notePassEnded(*process)
	noteEvent(o *Widget, eventType, reason string)
	noteChange(before, after *Widget)
	afterStep()
}

// blindSpots say what was last edited between a PUT and its baseline, with no PUT since.
// A declared value counts only if the same edit has followed two PUTs, so that it looks like Azure's own spelling.
type blindSpots struct{ tier, password, declared bool }

// troubles are those that lie ahead. The zero value has none.
type troubles struct {
	// staleUntil is when the informers follow the cluster again.
	staleUntil time.Time
	// crashIn and freezeIn count the boundaries of reads and writes that are left before a crash and a freeze.
	crashIn, freezeIn int
	freezeFor         time.Duration
	// failWrites is how many Kubernetes writes fail, after they were applied or before.
	failWrites int
	failLate   bool
	// lateBy, if set, holds the next PUT back, and answers it with a 504.
	lateBy time.Duration
	// afterPut runs before the first GET that follows a PUT.
	afterPut func()
	// beforePuts run one before each of the next PUTs.
	beforePuts []func()
	// putOff has the settings that change after settingIn boundaries or, with readsSlowly, during the next GET.
	putOff      []func()
	settingIn   int
	readsSlowly bool
}

func newWorld(t *rapid.T, s setting, c contender) *world {
	w := &world{t: t, setting: s, contender: c, began: time.Now(), maskedPuts: map[string][]int{}, overruled: map[string]int{}}
	w.logf("%s begins", c.name)
	w.ledger = ledger{world: w, accounts: map[types.UID]*account{}}
	w.referee, w.gate = &w.ledger, newGateLedger(w)
	w.namespaces, w.flags = newNamespaces(), map[string]string{}
	w.cluster.password, w.cluster.changed = "password-0", func(before, after *Widget) { w.referee.noteChange(before, after) }
	if s.NoPassword {
		w.cluster.password = ""
	}
	w.git = git{size: 1, annotations: map[string]string{}}
	w.newKey()

	w.azure = armtest.New(armtest.Options{OperationTime: s.OperationTime, RetryAfter: pollInterval, ShortPollURLs: true})
	w.azure.Define(widgetType, func(b *armtest.Behavior) {
		b.Create, b.Update, b.Delete, b.ETag, b.DisplayLocation = s.Style, s.Style, s.Style, s.ETag, true
		b.Defaults["/properties/tier"] = "default"
		b.WriteOnly = []string{"/properties/password"}
		b.Volatile = []string{"/properties/seenAt"}
		b.ReadOnly["/properties/resourceGuid"] = "{guid}"
		b.Normalize = w.normalize
	})
	if s.PolicyTags {
		w.azure.SetPolicyTags(map[string]string{"policy": "on"})
	}
	w.check(w.azure.Put(groupID, `{"location": "westus2"}`))

	var err error
	w.id, err = arm.ParseID(widgetID)
	w.check(err)
	return w
}

// The rules are loaded once: parsing them for each process would show in the profile.
var (
	plainRules      = sync.OnceValues(func() (*rules.Catalog, error) { return rules.Load("testdata/plain") })
	preservingRules = sync.OnceValues(func() (*rules.Catalog, error) { return rules.Load("testdata/preserving") })
)

func (w *world) rules() *rules.Catalog {
	load := plainRules
	if w.setting.Preserves {
		load = preservingRules
	}
	catalog, err := load()
	w.check(err)
	return catalog
}

func (w *world) newKey() {
	w.keys++
	var err error
	w.key, err = fingerprint.NewKey(bytes.Repeat([]byte{byte(w.keys)}, fingerprint.KeySize))
	w.check(err)
}

func (w *world) check(err error) {
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s %s", w.contender.name, fmt.Sprintf(format, args...))
}

// logf costs little until a history has failed, which rapid then plays once more with its log.
func (w *world) logf(format string, args ...any) {
	w.t.Logf("%v "+format, append([]any{time.Since(w.began)}, args...)...)
}

// step is something that is due. The zero value is nothing.
type step struct {
	due time.Time
	do  func()
}

// earliest prefers the first of the steps that are due now.
func earliest(steps ...step) (first step) {
	now := time.Now()
	for _, s := range steps {
		if s.do != nil && (first.do == nil || s.due.Before(first.due) && first.due.After(now)) {
			first = s
		}
	}
	return first
}

func (w *world) after(wait time.Duration, do func()) {
	w.agenda = append(w.agenda, step{time.Now().Add(wait), do})
	slices.SortStableFunc(w.agenda, func(a, b step) int { return a.due.Compare(b.due) })
}

// run lets time pass. A process that freezes calls it too, from within a step.
func (w *world) run(d time.Duration) {
	end := time.Now().Add(d)
	for steps := 0; ; steps++ {
		if steps > maxSteps {
			w.fail("spins")
		}
		w.applyManifests()
		next := earliest(w.deposed.next(), w.leader.next())
		if w.leader == nil {
			next = earliest(next, step{w.upAt, func() { w.leader = w.startProcess() }})
		}
		if len(w.agenda) > 0 {
			next = earliest(next, step{w.agenda[0].due, func() {
				do := w.agenda[0].do
				w.agenda, steps = w.agenda[1:], 0
				do()
			}})
		}
		if next.do == nil || next.due.After(end) {
			w.sleepUntil(end)
			return
		}
		w.sleepUntil(next.due)
		next.do()
		w.referee.afterStep()
	}
}

func (w *world) sleepUntil(then time.Time) {
	if w.leader == nil || w.leader.waiting || w.deposed != nil || w.failWrites > 0 || time.Now().Before(w.staleUntil) {
		defer func() { w.hindered = time.Now() }()
	}
	if wait := time.Until(then); wait > 0 {
		time.Sleep(wait)
		if w.deposed != nil {
			synctest.Wait() // The deadlines of a frozen process must have passed before it wakes.
		}
	}
}
