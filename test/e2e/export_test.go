package e2e_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	cosmosID   = testenv.Group + "/providers/Microsoft.DocumentDB/databaseAccounts/cosmos"
	cosmosSpec = inGroup + `
type: Microsoft.DocumentDB/databaseAccounts
apiVersion: "2024-11-15"
name: cosmos
body: {location: westus2}
`
	cosmosExports = `
exports:
- {configMapName: address, key: endpoint, path: /properties/documentEndpoint}
- {secretName: keys, key: primary, action: listKeys, path: /primaryMasterKey}
`
)

func (s *scene) exportedKeys() *corev1.Secret {
	s.t.Helper()
	secret := &corev1.Secret{}
	s.must(s.Client.Get(s.t.Context(), client.ObjectKey{Name: "keys"}, secret))
	return secret
}

func (s *scene) wantAbsent(name string, kind client.Object) {
	s.t.Helper()
	if err := s.Client.Get(s.t.Context(), client.ObjectKey{Name: name}, kind); !apierrors.IsNotFound(err) {
		s.t.Errorf("the %T %s should not exist, and reading it gave %v", kind, name, err)
	}
}

func TestCosmosWatcherExportsOnlyOnceTheAccountIsCreated(t *testing.T) {
	s := newScene(t)
	release := s.Azure.Hold(cosmosID)
	s.Start()
	s.Create("watcher", cosmosSpec+cosmosExports, skipPolicy)
	s.awaitReason("watcher", "Reconciling", "NotFound")

	s.Create("owner", cosmosSpec)
	s.awaitReason("watcher", "Reconciling", "Busy")
	s.AwaitSyncs(cosmosID, 3)
	if posts := s.Azure.Counts().Posts; posts > 0 {
		t.Errorf("the keys were listed %d times during creation", posts)
	}
	s.wantAbsent("keys", &corev1.Secret{})
	s.wantAbsent("address", &corev1.ConfigMap{})

	release()
	watcher := s.AwaitCondition("watcher", "Ready")
	if secret := s.exportedKeys(); len(secret.Data["primary"]) == 0 || !metav1.IsControlledBy(secret, watcher) {
		t.Errorf("the Secret should hold a key and belong to the watcher: %v", secret)
	}
	var address corev1.ConfigMap
	s.must(s.Client.Get(t.Context(), client.ObjectKey{Name: "address"}, &address))
	wantValue(t, s.Env, cosmosID, "/properties/documentEndpoint", address.Data["endpoint"])
	s.wantStory("watcher", "InProgress NotFound", "InProgress Busy", "Current Watching")
	s.wantPuts(cosmosID, 1)
}

func TestMissingOrEmptyExportKeepsReadyFalse(t *testing.T) {
	s := newScene(t)
	s.must(s.Azure.Put(cosmosID, `{"location": "westus2"}`))
	for _, reply := range []string{`{}`, `{"primaryMasterKey": null}`, `{"primaryMasterKey": ""}`} {
		s.Azure.Inject(armtest.Fault{Method: http.MethodPost, ID: cosmosID, Status: http.StatusOK, Body: reply})
	}
	remove := s.Azure.Inject(armtest.Fault{Method: http.MethodPost, ID: cosmosID, Count: armtest.Forever, Status: http.StatusOK, Body: `{}`})
	s.Start()
	s.Create("watcher", cosmosSpec+cosmosExports, skipPolicy)
	s.awaitMore(cosmosID, 4, postCount)
	s.awaitReason("watcher", "Reconciling", "WaitingForExport", "/primaryMasterKey")
	s.wantAbsent("keys", &corev1.Secret{})
	s.wantAbsent("address", &corev1.ConfigMap{})

	remove()
	s.AwaitReady("watcher")
	s.wantStory("watcher", "InProgress WaitingForExport", "Current Watching")
}

func TestRotatedKeyArrivesWithoutAPut(t *testing.T) {
	s := restingScene(t, "cosmos", cosmosSpec+cosmosExports)
	old := string(s.exportedKeys().Data["primary"])
	s.must(s.Azure.RotateKeys(cosmosID))
	s.Await(func() (string, bool) {
		key := string(s.exportedKeys().Data["primary"])
		return fmt.Sprintf("the Secret has the key %q", key), key != old && key != ""
	})
	s.wantPuts(cosmosID, 1)
	s.wantStory("cosmos", "InProgress Provisioning", "Current Synced")
}

func TestUnchangedExportsAreNotRewritten(t *testing.T) {
	s := restingScene(t, "cosmos", cosmosSpec+cosmosExports)
	s.awaitMore(cosmosID, 2, postCount)
	writes := len(s.Writes())
	s.awaitMore(cosmosID, 3, postCount)
	s.Restart()
	s.awaitMore(cosmosID, 4, postCount)
	if extra := s.Writes()[writes:]; len(extra) > 0 {
		t.Errorf("Kubernetes had the writes %q", extra)
	}
}

func TestExportNeverOverwritesAnothersSecret(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = time.Hour
	s.SetSecret("keys", "primary", "theirs")
	theirs := s.exportedKeys()
	s.Start()
	s.Create("cosmos", cosmosSpec+cosmosExports)
	s.awaitReason("cosmos", "Stalled", "ExportConflict", `"keys"`)
	if s.exportedKeys().ResourceVersion != theirs.ResourceVersion {
		t.Errorf("the Secret was written: %q", s.Writes())
	}

	s.must(s.Client.Delete(t.Context(), theirs))
	s.AwaitReady("cosmos")
	ours := s.exportedKeys()
	s.Create("watcher", cosmosSpec+cosmosExports, skipPolicy)
	s.awaitReason("watcher", "Stalled", "ExportConflict")
	if s.exportedKeys().ResourceVersion != ours.ResourceVersion {
		t.Errorf("the watcher took another object's Secret: %q", s.Writes())
	}
}
