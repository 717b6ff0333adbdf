package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
)

const (
	realFinalizer = "putless.dev/finalizer"
	sameProfile   = profileSpec + "name: profile"
)

func (s *scene) loseKey() {
	s.t.Helper()
	s.must(s.Client.Delete(s.t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "putless-key"}}))
}

// replace strips what kubectl replace does.
func (s *scene) replace(name string) {
	s.t.Helper()
	s.Patch(name, "metadata: {annotations: null, finalizers: null}")
}

func (s *scene) awaitOwnership(name string) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		object := s.Get(name)
		return fmt.Sprintf("%s should have a record and the finalizer: %+v", name, object.ObjectMeta),
			slices.Equal(object.Finalizers, []string{realFinalizer}) && object.Annotations["putless.dev/record"] != ""
	})
}

// The owner cannot sync after the loss, so it cannot win by being first.
func TestClaimSurvivesALostRecord(t *testing.T) {
	losses := map[string]func(*scene){
		"a new key":            (*scene).loseKey,
		"stripped annotations": func(s *scene) { s.Patch("owner", "metadata: {annotations: null}") },
		"kubectl replace":      func(s *scene) { s.replace("owner") },
	}
	for loss, lose := range losses {
		for where, shard := range map[string]string{"one process": "null", "another shard": "b"} {
			t.Run(loss+" in "+where, func(t *testing.T) {
				s := newShards(t)
				// The duplicate is the older, and has a copied finalizer.
				s.Create("duplicate", sameProfile, skipPolicy)
				s.move("duplicate", shard)
				s.Create("owner", sameProfile)
				s.start()
				s.AwaitReady("owner")
				s.Patch("duplicate", "metadata: {annotations: null, finalizers: ["+realFinalizer+"]}")
				s.awaitReason("duplicate", "Stalled", "DuplicateResource")
				s.rest.Stop()
				s.b.Stop()

				lose(s.scene)
				s.Patch("owner", "spec: {valuesFrom: [{path: /tags/late, secretKeyRef: {name: late, key: tag}}]}")
				s.Patch("duplicate", "spec: {body: {tags: {team: rival}}}")
				s.start()
				s.awaitReason("owner", "Reconciling", "WaitingForValue")
				s.awaitReason("duplicate", "Stalled", "DuplicateResource", "/owner")
				s.Create("newcomer", sameProfile)
				s.awaitReason("newcomer", "Stalled", "DuplicateResource", "/owner")
				s.Delete("duplicate")
				s.AwaitEvent("duplicate", "Detached", "/owner manages it")
				s.wantPuts(profileID, 1)
				s.wantDeletes(0)

				s.SetSecret("late", "tag", "here")
				s.awaitReason("owner", "Ready", "Synced")
			})
		}
	}
}

func TestForgedFinalizerLosesToARecordAndToStatus(t *testing.T) {
	for name, lose := range map[string]func(*scene){"a record": func(*scene) {}, "status": (*scene).loseKey} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Create("forger", sameProfile, skipPolicy)
			s.Start()
			s.Create("owner", sameProfile)
			s.AwaitReady("owner")
			s.Stop()
			lose(s)
			s.Patch("forger", "metadata: {annotations: null, finalizers: ["+realFinalizer+"]}")
			s.Start()
			s.awaitReason("forger", "Stalled", "DuplicateResource", "/owner")
			s.AwaitSyncs(profileID, 2)
			s.awaitReason("owner", "Ready", "Synced")
		})
	}
}

func TestReplaceIsUndoneAtOnce(t *testing.T) {
	for state, enter := range map[string]func(*scene){
		"at rest": func(*scene) {},
		"waiting for a value": func(s *scene) {
			s.Patch("profile", "spec: {valuesFrom: [{path: /tags/late, secretKeyRef: {name: late, key: tag}}]}")
			s.awaitReason("profile", "Reconciling", "WaitingForValue")
		},
		"stalled": func(s *scene) {
			s.annotateNamespace(ourPolicy + "detach")
			s.awaitReason("profile", "Stalled", "InvalidPolicy")
		},
	} {
		t.Run(state, func(t *testing.T) {
			s := newScene(t)
			s.Config.SyncPeriod = reconciler.Never
			s.Start()
			s.Create("profile", profileSpec)
			s.AwaitReady("profile")
			enter(s)
			s.replace("profile")
			s.awaitOwnership("profile")

			s.annotateNamespace(ourPolicy + "manage")
			s.Delete("profile")
			s.awaitDeleted(profileID)
			s.wantPuts(profileID, 1)
		})
	}
}

func TestCrashDuringARefusedPutDeletesNothing(t *testing.T) {
	for name, lose := range map[string]func(*scene){"with the record": func(*scene) {}, "with the key lost": (*scene).loseKey} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			severed := s.severable()
			refusal := refusedForGood
			refusal.Count = armtest.Forever
			s.Azure.Inject(refusal)
			// Nothing that the operator learns after the PUT leaves is stored.
			s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: profileID, Before: func() { severed.Store(true) }})
			s.Start()
			s.Create("profile", profileSpec)
			s.Await(func() (string, bool) { return "a PUT should be sent", severed.Load() })
			s.Stop()

			s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "other"}}`))
			severed.Store(false)
			lose(s)
			s.Delete("profile")
			s.Start()
			s.AwaitEmpty()
			s.wantDeletes(0)
			s.AwaitEvent("profile", "NotDeleted", "stays in Azure", "nothing proves")
		})
	}
}

type senderFunc func(*http.Request) (*http.Response, error)

func (f senderFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

// A leader is retrying a DELETE when it stops seeing changes, and stops getting through. It wakes before its watch catches up.
func TestFrozenLeaderDoesNotDeleteWhatWasMadeAgain(t *testing.T) {
	s := newScene(t)
	var (
		frozen, awake        atomic.Bool
		writes               gate
		stuck, refused, sent atomic.Int32
	)
	watch := gateWatches(&s.Config, "armresources")
	s.Config.Kubernetes.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transportFunc(func(r *http.Request) (*http.Response, error) {
			if r.Method == http.MethodPatch && frozen.Load() && strings.Contains(r.URL.Path, "/armresources/") {
				stuck.Add(1)
				writes.pass()
				defer sent.Add(1)
			}
			return next.RoundTrip(r)
		})
	})
	s.Config.ARM.Transport = senderFunc(func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodDelete && !awake.Load() {
			refused.Add(1)
			conflict := io.NopCloser(strings.NewReader(`{"error": {"code": "Conflict", "message": "It is in use."}}`))
			return &http.Response{Request: r, StatusCode: http.StatusConflict, Header: http.Header{}, Body: conflict}, nil
		} else if r.Method == http.MethodDelete {
			defer sent.Add(1)
		}
		return s.Azure.Client().Do(r)
	})
	s.Start()
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.Delete("profile")
	s.awaitReason("profile", "Reconciling", "Conflict")
	s.Await(func() (string, bool) { return "the leader should retry", refused.Load() > 2 })

	catchUp, wake := watch.shut(t), writes.shut(t)
	frozen.Store(true)
	earlier := refused.Load()
	s.Await(func() (string, bool) {
		return "the leader should be stuck in a write, or go on without one", stuck.Load() > 0 || refused.Load() > earlier+1
	})
	standby := s.Shard("")
	standby.Start()
	s.awaitDeleted(profileID)
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	standby.Stop()
	before, saved := s.Azure.Counts(), s.Counter("putless_puts_saved_total")

	awake.Store(true)
	wake()
	s.Await(func() (string, bool) { return "the leader should go on", sent.Load() > 0 })
	catchUp()
	s.Await(func() (string, bool) {
		return "the leader should sync the new object", s.Counter("putless_puts_saved_total") > saved
	})
	if since := s.Azure.Counts().Since(before); since.Deletes > 0 {
		t.Errorf("after waking, the leader sent %+v", since)
	}
}
