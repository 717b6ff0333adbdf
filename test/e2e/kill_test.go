package e2e_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	killSeed    = 1
	fleetSize   = 200
	killWorkers = 8
	// landingTime is how long a deletion waits for a PUT that a killed process may have sent.
	landingTime = 2 * time.Minute
)

// fleetTypes have one way of answering a write each.
var fleetTypes = []string{
	"Microsoft.Network/routeTables", "Microsoft.Storage/storageAccounts", "Microsoft.Cache/redis",
	"Microsoft.DBforPostgreSQL/flexibleServers", "Microsoft.ManagedIdentity/userAssignedIdentities",
}

// killer runs the real binary, and ends it with SIGKILL.
type killer struct {
	*testenv.Env
	t         *testing.T
	variables []string
	random    *rand.Rand
	kills     int
}

func (k *killer) start() (kill func()) {
	k.t.Helper()
	var output bytes.Buffer
	cmd := exec.Command(testenv.Binary(k.t), "operator", "--own-credential-namespaces=*", "--metrics-bind-address=0", "--health-probe-bind-address=0", "--read-rate=0")
	cmd.Env, cmd.Stderr = k.variables, &output
	if err := cmd.Start(); err != nil {
		k.t.Fatal(err)
	}
	return func() {
		_ = cmd.Process.Kill() // Wait tells whether it was this that ended the process.
		if err := cmd.Wait(); cmd.ProcessState.Exited() || k.t.Failed() {
			k.t.Errorf("the operator ended with %v:\n%s", err, &output)
		}
	}
}

// killAmid lets the operator send up to 30 requests of the method, and kills it at the last: while it waits for
// the reply, which ARM has acted on, or at any moment in the 50 ms that follow.
func (k *killer) killAmid(method string) {
	k.t.Helper()
	var left atomic.Int32
	left.Store(1 + k.random.Int32N(30))
	answered, delay := k.random.IntN(2) == 0, time.Duration(k.random.IntN(50))*time.Millisecond
	due, killed := make(chan struct{}), make(chan struct{})
	defer close(killed)
	defer k.Azure.Inject(armtest.Fault{Method: method, Count: armtest.Forever, After: func() {
		if left.Add(-1) != 0 {
			return
		}
		if answered {
			time.AfterFunc(delay, func() { close(due) })
			return
		}
		close(due)
		<-killed
	}})()

	defer k.start()()
	select {
	case <-due:
		k.kills++
	case <-time.After(2 * time.Minute):
		k.t.Fatalf("the operator stopped sending %ss after %+v", method, k.Azure.Counts())
	}
}

// converge lets the operator run until just the named objects are left, and all are Ready.
func (k *killer) converge(names []string) {
	k.t.Helper()
	defer k.start()()
	// The deadline starts afresh whenever there is progress.
	for pending, landed := fleetSize+1, time.Now().Add(landingTime); pending > 0; {
		k.Await(func() (string, bool) {
			var list v1alpha1.ARMResourceList
			if err := k.Client.List(k.t.Context(), &list); err != nil {
				k.t.Fatal(err)
			}
			left := slices.DeleteFunc(list.Items, func(object v1alpha1.ARMResource) bool {
				return slices.Contains(names, object.Name) && meta.IsStatusConditionTrue(object.Status.Conditions, "Ready")
			})
			if len(left) >= pending && time.Now().Before(landed) && !slices.ContainsFunc(left, func(o v1alpha1.ARMResource) bool { return o.DeletionTimestamp == nil }) {
				time.Sleep(time.Second)
				return "", true
			}
			if len(left) >= pending {
				return fmt.Sprintf("%d objects are stuck, such as %+v", len(left), left[0]), false
			}
			pending = len(left)
			return "", true
		})
	}
}

func TestOperatorKilledAtRandomLosesNothing(t *testing.T) {
	env := testenv.New(t)
	variables, err := env.Azure.Environment(filepath.Join(t.TempDir(), "ca.pem"))
	if err != nil {
		t.Fatal(err)
	}
	k := &killer{Env: env, t: t, random: rand.New(rand.NewPCG(killSeed, 0)), variables: append(variables,
		"KUBECONFIG="+testenv.Kubeconfig(), "POD_NAMESPACE="+env.Namespace, "AZURE_TARGET_NAMESPACES="+env.Namespace,
		"AZURE_SYNC_PERIOD=1h", fmt.Sprint("MAX_CONCURRENT_RECONCILES=", killWorkers))}

	var names []string
	ids := map[string]string{}
	for i := range fleetSize {
		name, kind := fmt.Sprintf("r%03d", i), fleetTypes[i%len(fleetTypes)]
		names, ids[name] = append(names, name), testenv.Group+"/providers/"+kind+"/"+name
		env.Create(name, fmt.Sprintf("%stype: %s\napiVersion: '2024-05-01'\nbody: {location: westus2, tags: {name: %s}}", inGroup, kind, name))
	}
	wantAzure := func() {
		t.Helper()
		want := []string{testenv.Group}
		for _, name := range names {
			want = append(want, ids[name])
			wantValue(t, env, ids[name], "/tags/name", name)
		}
		if got := env.Azure.IDs(); len(got) != len(want) {
			t.Fatalf("Azure has %d resources, want %d: %q", len(got), len(want), got)
		}
	}

	// After each kill some objects are deleted, at whatever stage it has left them.
	for env.Azure.Counts().Puts < fleetSize*2/3 {
		k.killAmid(http.MethodPut)
		for range 3 {
			at := k.random.IntN(len(names))
			env.Delete(names[at])
			names = slices.Delete(names, at, at+1)
		}
	}
	k.converge(names)
	wantAzure()
	for _, name := range names {
		if deletes := env.Azure.CountsFor(ids[name]).Deletes; deletes > 0 {
			t.Errorf("%s was deleted %d times on the way", name, deletes)
		}
	}
	puts, kills := env.Azure.Counts().Puts, k.kills
	if limit := fleetSize + kills*killWorkers; puts > limit {
		t.Errorf("%d PUTs, want at most %d: one a resource, and one for each worker at each kill", puts, limit)
	}

	for _, name := range names {
		env.Delete(name)
	}
	for before := env.Azure.Counts(); env.Azure.Counts().Since(before).Deletes < len(names)*2/3; {
		k.killAmid(http.MethodDelete)
	}
	names = nil
	k.converge(names)
	wantAzure()
	if after := env.Azure.Counts().Puts; after != puts {
		t.Errorf("%d PUTs during deletion", after-puts)
	}
	t.Logf("%d kills and %d PUTs while creating, and %d kills while deleting", kills, puts, k.kills-kills)
}
