package engine_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/state"
)

const (
	site     = `{"properties": {"size": 1, "siteConfig": {"minTlsVersion": "1.2"}}}`
	readWeb  = `alsoRead: [{get: config/web, at: /properties/siteConfig}]`
	tlsPath  = "/properties/siteConfig/minTlsVersion"
	weakened = `{"properties": {"siteConfig": {"minTlsVersion": "1.0"}}}`
	// createdUnseen is how many PUTs create a site with no second read, which leaves its TLS version unseen.
	createdUnseen = 2
)

func siteRig(t *testing.T, ruleText string) *rig {
	r := newRig(t, func(b *armtest.Behavior) { b.ShownByChild = map[string]string{"config/web": "/properties/siteConfig"} })
	r.declare(site, ruleText)
	r.settle()
	return r
}

func TestDriftThatOnlyASecondReadShowsIsRepaired(t *testing.T) {
	for path, patch := range map[string]string{tlsPath: weakened, "/properties/siteConfig/debug": `{"properties": {"siteConfig": {"debug": true}}}`} {
		r := siteRig(t, readWeb)
		r.wantRest(1)
		was := r.azure.Value(widgetID, path)
		r.must(r.azure.Edit(widgetID, patch))
		if paths := r.period().LastDrift.Paths; !slices.Equal(paths, []string{path}) {
			t.Errorf("the drift is at %q, want %s", paths, path)
		}
		r.wantValue(path, was)
		r.wantRest(2)
	}
}

func TestBaselineGainsASecondReadWithoutAPut(t *testing.T) {
	for _, snapshots := range []bool{true, false} {
		r := siteRig(t, "")
		r.engine.Store = state.NewStore(r.engine.Key, snapshots)
		r.goal.ForcePut = "so that the record is stored by this store"
		hash := r.period().Hash

		r.declare(site, readWeb)
		if record := r.period(); record.Hash != hash || record.WholeHash == "" || record.Known != nil {
			t.Errorf("the record is %+v", record)
		}
		r.wantRest(createdUnseen + 1)
		r.must(r.azure.Edit(widgetID, weakened))
		r.period()
		r.wantValue(tlsPath, "1.2")
	}
}

func TestNewSecondReadRepairsWhatHadDriftedUnseen(t *testing.T) {
	r := siteRig(t, "")
	r.must(r.azure.Edit(widgetID, weakened))
	r.wantRest(createdUnseen)
	r.declare(site, readWeb)
	r.period()
	r.wantValue(tlsPath, "1.2")
	r.wantRest(createdUnseen + 1)
}

func TestSecondReadThatFails(t *testing.T) {
	refusal := armtest.Fault{ID: widgetID + "/config/web", Count: armtest.Forever, Status: http.StatusForbidden}
	r := siteRig(t, "")
	allow := r.azure.Inject(refusal)
	r.declare(site, readWeb)
	r.wantRest(createdUnseen)

	allow()
	r.period()
	for _, refusal.Status = range []int{http.StatusForbidden, http.StatusNotFound, http.StatusInternalServerError} {
		allow = r.azure.Inject(refusal)
		if result := r.sync(); result.Phase != engine.ReadFailed {
			t.Errorf("after a %d, the sync ended in phase %d", refusal.Status, result.Phase)
		}
		allow()
	}
	r.wantRest(createdUnseen)

	r.azure.Inject(refusal)
	r.edit(`{"properties": {"size": %d}}`, 9)
	r.sync()
	r.wantValue("/properties/size", "1")
}
