package dropin_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
	"github.com/putless/putless/test/dropin/plain"
	"github.com/putless/putless/test/dropin/policy"
	"github.com/putless/putless/test/dropin/syncer"
)

var versions = map[string]version{
	"plain": func(w *world, mgr manager.Manager) error {
		return plain.Setup(mgr, armtest.Credential{}, w.azure.ClientOptions(), testenv.SyncPeriod)
	},
	"policy": func(w *world, mgr manager.Manager) error {
		return policy.Setup(mgr, armtest.Credential{}, w.azure.ClientOptions(), testenv.SyncPeriod, w.key())
	},
	"syncer": func(w *world, mgr manager.Manager) error {
		return syncer.Setup(mgr, armtest.Credential{}, w.azure.ClientOptions(), testenv.SyncPeriod, w.key())
	},
}

const (
	tier       = "/properties/accessTier"
	port       = "/properties/destinationPortRange"
	ourRule    = securityGroup + "/securityRules/api"
	theirRule  = securityGroup + "/securityRules/balancer"
	theirNodes = network + "/subnets/nodes"
)

func provisioned(t *testing.T, name string) (w *world, stop func()) {
	w = newWorld(t)
	stop = w.start(versions[name])
	w.create()
	w.awaitReady(metav1.ConditionTrue)
	return w, stop
}

func (w *world) addTheirs() {
	w.must(w.azure.Put(theirNodes, `{"properties": {"addressPrefix": "10.0.1.0/24"}}`))
	w.must(w.azure.Put(theirRule, `{"properties": {"priority": 500, "destinationPortRange": "80"}}`))
}

func TestAllVersionsBehaveAlike(t *testing.T) {
	t.Parallel()
	behaviors := map[string]func(w *world, restart func(between func())){
		"shows what Azure has": func(w *world, _ func(func())) {
			if got := w.get().Status.BlobEndpoint; got != "https://shop.blob.core.windows.net/" {
				w.Errorf("the endpoint is %q", got)
			}
		},
		"applies an edit, and keeps what others have added": func(w *world, restart func(func())) {
			restart(w.addTheirs)
			w.patch(`{"spec": {"accessTier": "Hot", "apiPort": "6443", "addressSpace": "10.0.0.0/8"}}`)
			w.awaitValue(account, tier, "Hot")
			w.awaitValue(ourRule, port, "6443")
			w.awaitValue(network, "/properties/addressSpace/addressPrefixes/0", "10.0.0.0/8")
			if !w.azure.Exists(theirNodes) || !w.azure.Exists(theirRule) {
				w.Errorf("Azure has only %q", w.azure.IDs())
			}
		},
		"repairs drift": func(w *world, restart func(func())) {
			restart(func() {
				w.env.Edit(account, `{"properties": {"accessTier": "Hot"}}`)
				w.must(w.azure.Delete(ourRule))
			})
			w.awaitValue(account, tier, "Cool")
			w.awaitValue(ourRule, port, "443")
		},
		"makes again what was deleted": func(w *world, restart func(func())) {
			restart(func() { w.must(w.azure.Delete(group)) })
			w.awaitValue(account, tier, "Cool")
			w.awaitValue(ourRule, port, "443")
		},
		"reports a refusal, and recovers": func(w *world, _ func(func())) {
			relent := w.azure.Inject(armtest.Fault{Method: http.MethodPut, ID: account, Status: http.StatusBadRequest, Code: "Refused", Count: armtest.Forever})
			w.patch(`{"spec": {"accessTier": "Hot"}}`)
			w.awaitReady(metav1.ConditionFalse)
			relent()
			w.awaitValue(account, tier, "Hot")
		},
		"deletes": func(w *world, _ func(func())) {
			c := w.get()
			w.must(w.client.Delete(w.Context(), c))
			if w.awaitGone(); w.azure.Exists(group) {
				w.Error("the group was left in Azure")
			}
		},
	}
	for versionName := range versions {
		for name, behavior := range behaviors {
			t.Run(versionName+" "+name, func(t *testing.T) {
				w, stop := provisioned(t, versionName)
				behavior(w, func(between func()) {
					stop()
					between()
					w.start(versions[versionName])
				})
			})
		}
	}
}

// wantRest fails if some syncs, from now on, cost anything but GETs.
func (w *world) wantRest(when string) {
	w.Helper()
	before, writes := w.azure.Counts(), w.writes.Load()
	w.env.AwaitSyncs(account, 4)
	if cost, writes := w.azure.Counts().Since(before), w.writes.Load()-writes; cost.Total() != cost.Gets || writes != 0 {
		w.Errorf("%s, syncs cost %+v and %d Kubernetes writes", when, cost, writes)
	}
}

func TestNoPutAndNoWriteAtRest(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"policy", "syncer"} {
		t.Run(name, func(t *testing.T) {
			w, stop := provisioned(t, name)
			stop()
			w.addTheirs()
			stop = w.start(versions[name])
			w.env.AwaitSyncs(account, 3) // What the policy's caller reads now differs from the body that it last sent.
			w.wantRest("at rest")
			stop()
			before, writes := w.azure.Counts(), w.writes.Load()
			w.start(versions[name])
			w.wantRest("after a restart")
			if cost := w.azure.Counts().Since(before); cost.Puts > 0 || w.writes.Load() != writes {
				t.Errorf("the restart cost %+v and %d Kubernetes writes", cost, w.writes.Load()-writes)
			}
		})
	}
}

func TestTheSyncerTakesOverWithNoPut(t *testing.T) {
	t.Parallel()
	for _, from := range []string{"plain", "policy"} {
		t.Run(from, func(t *testing.T) {
			w, stop := provisioned(t, from)
			stop()
			before := w.azure.Counts()
			w.start(versions["syncer"])
			w.env.Await(func() (string, bool) {
				return "not all are owned", strings.Contains(w.get().Status.Ownership[account], "dopted")
			})
			w.env.AwaitSyncs(account, 2)
			if w.wantRest("afterwards"); w.azure.Counts().Since(before).Puts > 0 {
				t.Errorf("the takeover cost %+v", w.azure.Counts().Since(before))
			}
			c := w.get()
			w.must(w.client.Delete(t.Context(), c))
			if w.awaitGone(); w.azure.Exists(group) {
				t.Error("the group was left in Azure")
			}
		})
	}
}

func TestTheManualShowsEachDiff(t *testing.T) {
	afterImports := func(version string) []string {
		source, err := os.ReadFile(version + "/reconciler.go")
		if err != nil {
			t.Fatal(err)
		}
		_, code, _ := strings.Cut(string(source), "\n)\n\n")
		return difflib.SplitLines(strings.TrimSpace(code))
	}
	manual, err := os.ReadFile("../../docs/guides/own-operator.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, version := range []string{"policy", "syncer"} {
		diff, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: afterImports("plain"), B: afterImports(version), Context: 1})
		if err != nil || diff == "" || !strings.Contains(string(manual), "```diff\n"+diff+"```\n") {
			t.Errorf("docs/guides/own-operator.md does not show the diff for the %s (%v):\n%s", version, err, diff)
		}
	}
}
