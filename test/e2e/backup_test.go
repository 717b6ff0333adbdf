package e2e_test

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
)

const (
	recordAnnotation = "putless.dev/record"
	exportAnnotation = "putless.dev/export"
)

// lose removes an object with no effect in Azure. Stop the operator first.
func (s *scene) lose(obj client.Object) {
	s.t.Helper()
	current := obj.DeepCopyObject().(client.Object)
	s.must(s.Client.Patch(s.t.Context(), current, client.RawPatch("application/merge-patch+json", []byte(`{"metadata": {"finalizers": null}}`))))
	s.must(s.Client.Delete(s.t.Context(), current))
}

// restore creates an object as a backup tool does. The API server gives it a new UID, resets its generation and drops its status.
func (s *scene) restore(backup client.Object) {
	s.t.Helper()
	obj := backup.DeepCopyObject().(client.Object)
	obj.SetUID("")
	obj.SetResourceVersion("")
	s.must(s.Client.Create(s.t.Context(), obj))
}

// loseAndRestore leaves the operator stopped.
func (s *scene) loseAndRestore(backup ...client.Object) {
	s.t.Helper()
	s.Stop()
	for _, obj := range backup {
		s.lose(obj)
		s.restore(obj)
	}
}

func TestRestoreCostsNoPutButForHiddenValuesAndDrift(t *testing.T) {
	s := newScene(t)
	s.SetSecret("admin", "password", "first-password")
	s.Start()
	specs := map[string]string{"group": group, "network": network, "subnet": subnet, "database": database, "routes": routes, "profile": profileSpec}
	for name, spec := range specs {
		s.Create(name, spec)
	}
	var backup []*v1alpha1.ARMResource
	for _, name := range []string{"subnet", "network", "group", "database", "routes", "profile"} {
		s.AwaitReady(name)
		backup = append(backup, s.Get(name))
	}
	s.SetSecret("admin", "password", "second-password")
	s.ExpectRest("database", 2)
	s.Patch("profile", `spec: {body: {tags: {team: platform}}}`)
	s.ExpectRest("profile", 2)

	s.Stop()
	s.Edit(routesID, `{"tags": {"undeclared": "since the backup"}}`)
	s.SetSecret("admin", "password", "first-password")
	for _, obj := range backup {
		s.lose(obj)
	}
	s.Start()
	for _, obj := range backup { // Children come first.
		s.restore(obj)
	}
	// A resource that has changed since the backup may be someone else's by now.
	for _, name := range []string{"routes", "profile"} {
		s.awaitReason(name, "Stalled", "AlreadyExists")
		s.adopt(name)
	}
	for _, obj := range backup {
		s.AwaitReady(obj.Name)
	}
	for name, puts := range map[string]int{"group": 1, "network": 1, "subnet": 1, "database": 3, "routes": 1, "profile": 3} {
		s.ExpectRest(name, puts)
	}
	wantReason(t, s.Env, "database", "Restored")
	wantValue(t, s.Env, databaseID, passwordPath, "first-password")
	s.AwaitEvent("routes", "UndeclaredChanged", "/tags/undeclared")
	s.AwaitEvent("profile", "DriftDetected", "/tags/team")

	s.Delete("subnet")
	s.AwaitEvent("subnet", "Deleted")
}

func TestRestoredObjectDeletesNothingThatAzureHasNotBorneOut(t *testing.T) {
	s := restingScene(t, "routes", routes)
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.loseAndRestore(s.Get("routes"), s.Get("profile"))
	s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "shop", "owner": "whoever made it again"}}`))
	s.Delete("routes") // Before any sync, with the finalizer from the backup.
	s.Start()
	s.awaitReason("profile", "Stalled", "AlreadyExists")
	s.Delete("profile")
	s.AwaitEmpty()
	s.AwaitEvent("routes", "NotDeleted")
	s.AwaitEvent("profile", "NotDeleted")
	if deletes := s.Azure.Counts().Deletes; deletes > 0 {
		t.Errorf("Azure had %d DELETEs", deletes)
	}
}

// A copy, a backup without its key and one of an earlier release all bring a finalizer, and a record that counts as none.
func TestFinalizerThatCameWithTheManifestDeletesNothing(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Stop()
	copies := map[string]map[string]string{
		"early":    nil,
		"paused":   {"putless.dev/paused": "true"},
		"reported": {"putless.dev/on-drift": "report"},
		"bare":     {"putless.dev/paused": "true", recordAnnotation: ""},
	}
	for name, annotations := range copies {
		s.must(s.Azure.Put(path.Dir(profileID)+"/"+name, `{"location": "global", "tags": {"team": "another"}}`))
		obj := s.Get("profile")
		obj.Name = name
		maps.Copy(obj.Annotations, annotations)
		s.restore(obj)
	}
	s.Delete("early") // Before any sync.
	s.Start()
	s.awaitReason("reported", "Stalled", "AlreadyExists", "/tags/team")
	s.Delete("reported")
	for _, name := range []string{"paused", "bare"} {
		s.Await(func() (string, bool) { return name + " should have had a sync", s.Get(name).Status.Paused })
		s.Delete(name)
		s.Patch(name, `metadata: {annotations: {putless.dev/paused: "false"}}`)
	}
	s.lose(s.Get("profile"))
	s.AwaitEmpty()
	for name := range copies {
		wantValue(t, s.Env, path.Dir(profileID)+"/"+name, "/tags/team", "another")
		s.AwaitEvent(name, "NotDeleted")
	}
}

// A manifest in Git that began as the output of kubectl get has the finalizer, and each apply brings it back.
func TestFinalizerThatIsAppliedAgainDeletesNothing(t *testing.T) {
	const withFinalizer = `metadata: {finalizers: [putless.dev/finalizer]}`
	s := newScene(t)
	s.must(s.Azure.Put(profileID, `{"location": "global", "tags": {"team": "another"}}`))
	specs := map[string]string{
		"profile": profileSpec + "valuesFrom: [{path: /tags/stage, configMapKeyRef: {name: absent, key: stage}}]",
		"orphan":  strings.Replace(profileSpec, inGroup, "parent: {name: absent}", 1),
	}
	for name, spec := range specs {
		s.Create(name, spec)
		s.Patch(name, withFinalizer)
	}
	s.Start()
	for name := range specs {
		s.AwaitCondition(name, "Reconciling", "absent")
	}
	s.Stop()
	s.Patch("profile", withFinalizer)
	for name := range specs {
		s.Delete(name)
	}
	s.Start()
	s.AwaitEmpty()
	wantValue(t, s.Env, profileID, "/tags/team", "another")
	for name := range specs {
		s.AwaitEvent(name, "NotDeleted")
	}
}

func TestRestoreWithoutTheKeyNeedsConsentAndKeepsTheExports(t *testing.T) {
	s := restingScene(t, "cosmos", cosmosSpec+"exports: [{secretName: keys, key: primary, path: /properties/documentEndpoint}]")
	secret := s.exportedKeys()
	secret.OwnerReferences = nil
	s.loseAndRestore(s.Get("cosmos"), secret)
	s.must(s.Client.Delete(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "putless-key"}}))
	s.Start()
	s.awaitReason("cosmos", "Stalled", "AlreadyExists")
	s.adopt("cosmos")
	s.ExpectRest("cosmos", 1)
	if !metav1.IsControlledBy(s.exportedKeys(), s.Get("cosmos")) {
		t.Errorf("the Secret was not taken back: %+v", s.exportedKeys().ObjectMeta)
	}
	wantOnlyReadyAndOwned(t, s.Env, "cosmos")
	s.Delete("cosmos")
	s.AwaitEvent("cosmos", "Deleted")
}

func TestRestoredDuplicateStaysOne(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	s.Create("duplicate", profileSpec+"name: profile")
	s.awaitReason("duplicate", "Stalled", "DuplicateResource")
	s.loseAndRestore(s.Get("duplicate"), s.Get("profile"))
	s.Start()
	s.awaitReason("duplicate", "Stalled", "DuplicateResource")
	s.ExpectRest("profile", 1)
}

func TestRestoreCanBeRehearsedUnderSkip(t *testing.T) {
	s := restingScene(t, "database", database)
	backup := s.Get("database")
	backup.Annotations["putless.dev/reconcile-policy"] = "skip"
	s.loseAndRestore(backup)
	s.Start()
	s.ExpectRest("database", 1)
	if dryRun := s.Get("database").Status.DryRun; dryRun == nil || !dryRun.WouldPut || dryRun.Reason != "Restored" {
		t.Errorf("the dry run is %+v, want a PUT for the reason Restored", dryRun)
	}
	s.Delete("database")
	s.AwaitEvent("database", "Detached")
}

func TestRestoredObjectYieldsToItsSuccessor(t *testing.T) {
	s := restingScene(t, "routes", routes)
	backup := s.Get("routes")
	s.Create("renamed", routes+"name: routes")
	s.awaitReason("renamed", "Stalled", "DuplicateResource")
	s.Delete("routes")
	s.AwaitEvent("routes", "HandedOver")
	s.AwaitReady("renamed")

	s.restore(backup)
	s.awaitReason("routes", "Stalled", "DuplicateResource", "renamed")
	s.Delete("routes")
	s.AwaitEvent("routes", "Detached")
	s.ExpectRest("renamed", 1)
}

func TestManifestAppliedAgainAfterItsDeletion(t *testing.T) {
	s := restingScene(t, "profile", profileSpec)
	saved := s.Get("profile")
	s.Delete("profile")
	s.AwaitEmpty()
	s.restore(saved)
	s.ExpectRest("profile", 2)
	wantReason(t, s.Env, "profile", "NotFound")

	saved.Spec.Name = "other"
	s.loseAndRestore(saved)
	s.Start()
	s.awaitReason("profile", "Stalled", "IDChanged", profileID)
	s.Delete("profile")
	s.AwaitEmpty()
	s.wantPuts(path.Dir(profileID)+"/other", 0)
	wantValue(t, s.Env, profileID, "/tags/team", "shop")
}

func TestBackupTakenDuringAnOperationIsNotBelieved(t *testing.T) {
	s := restingScene(t, "routes", routes)
	release := s.Azure.Hold(routesID)
	s.Patch("routes", `spec: {body: {tags: {team: platform}}}`)
	s.awaitReason("routes", "Reconciling", "Provisioning")
	backup := s.Get("routes")
	release()
	s.AwaitReady("routes")
	s.Stop()
	s.Edit(routesID, `{"tags": {"undeclared": "since the backup"}}`)
	s.loseAndRestore(backup)
	s.Start()
	s.awaitReason("routes", "Stalled", "AlreadyExists")
	s.wantPuts(routesID, 2)
}

func TestRecordUnderAnotherNameOrNamespaceCountsAsNone(t *testing.T) {
	s := newScene(t)
	neighbour := &scene{Env: s.Neighbour(), t: t}
	s.Start()
	s.Create("profile", profileSpec+"name: profile")
	s.AwaitReady("profile")
	backup := s.Get("profile")
	s.Stop()
	s.lose(backup)

	backup.Name = "copy"
	s.restore(backup)
	s.Start()
	s.awaitReason("copy", "Stalled", "AlreadyExists")
	s.adopt("copy")
	s.ExpectRest("copy", 1)
	backup = s.Get("copy")
	s.Stop()
	s.lose(backup)

	backup.Namespace = neighbour.Namespace
	delete(backup.Annotations, "putless.dev/adopt")
	neighbour.restore(backup)
	s.Start()
	neighbour.awaitReason("copy", "Stalled", "AlreadyExists")
	s.wantPuts(profileID, 1)
}

func TestWhatAnEarlierReleaseStoredBecomesRestorableByOneWriteEach(t *testing.T) {
	s := restingScene(t, "cosmos", cosmosSpec+"exports: [{secretName: keys, key: primary, path: /properties/documentEndpoint}]")
	s.Stop()
	object, secret := s.Get("cosmos"), s.exportedKeys()
	object.Annotations[recordAnnotation] = regexp.MustCompile(`,"nameMac":"[^"]*"`).ReplaceAllString(object.Annotations[recordAnnotation], "")
	delete(secret.Annotations, exportAnnotation)
	s.must(s.Client.Update(t.Context(), object))
	s.must(s.Client.Update(t.Context(), secret))

	before := len(s.Writes())
	s.Start()
	s.ExpectRest("cosmos", 1)
	writes := slices.DeleteFunc(s.Writes()[before:], func(write string) bool {
		return !strings.HasSuffix(write, "/cosmos") && !strings.HasSuffix(write, "/keys")
	})
	if len(writes) != 2 {
		t.Errorf("the upgrade cost the writes %q, want one of the object and one of the Secret", writes)
	}

	secret = s.exportedKeys()
	secret.OwnerReferences = nil
	s.loseAndRestore(s.Get("cosmos"), secret)
	s.Start()
	s.ExpectRest("cosmos", 1)
	if !metav1.IsControlledBy(s.exportedKeys(), s.Get("cosmos")) {
		t.Errorf("the Secret was not taken back: %+v", s.exportedKeys().ObjectMeta)
	}
}

func TestRestoredExports(t *testing.T) {
	strip := func(secret *corev1.Secret) { secret.OwnerReferences = nil }
	unmark := func(secret *corev1.Secret) { delete(secret.Annotations, exportAnnotation) }
	outdate := func(secret *corev1.Secret) { secret.Data["endpoint"] = []byte("outdated") }
	giveAway := func(secret *corev1.Secret) { secret.OwnerReferences[0].Name = "another" }
	const takenBack, leftAsItIs, conflict = "taken back", "left as it is", "conflict"
	cases := map[string]struct {
		changes []func(*corev1.Secret)
		// azureName, if set, has the restored object name another resource.
		azureName, want string
	}{
		"stale":             {changes: []func(*corev1.Secret){outdate}, want: takenBack},
		"stripped":          {changes: []func(*corev1.Secret){strip, outdate}, want: takenBack},
		"earlier-stale":     {changes: []func(*corev1.Secret){unmark, outdate}, want: takenBack},
		"earlier-stripped":  {changes: []func(*corev1.Secret){unmark, strip}, want: leftAsItIs},
		"a-users-own":       {changes: []func(*corev1.Secret){unmark, strip, outdate}, want: conflict},
		"another-objects":   {changes: []func(*corev1.Secret){giveAway}, want: conflict},
		"another-resources": {changes: []func(*corev1.Secret){strip}, azureName: "moved", want: conflict},
	}
	s := newScene(t)
	secretOf := func(name string) *corev1.Secret {
		secret := &corev1.Secret{}
		s.must(s.Client.Get(t.Context(), client.ObjectKey{Name: name}, secret))
		return secret
	}
	s.Start()
	for name := range cases {
		s.Create(name, profileSpec+fmt.Sprintf("exports: [{secretName: %s, key: endpoint, path: /id}]", name))
	}
	for name := range cases {
		s.AwaitReady(name)
	}
	restored := map[string]*corev1.Secret{}
	for name, c := range cases {
		object, secret := s.Get(name), secretOf(name)
		if object.Spec.Name = c.azureName; c.azureName != "" {
			object.Annotations = nil // The record would keep it from moving.
		}
		for _, change := range c.changes {
			change(secret)
		}
		s.loseAndRestore(secret, object)
		restored[name] = secretOf(name)
	}

	s.Start()
	for name, c := range cases {
		if c.want == conflict {
			s.awaitReason(name, "Stalled", "ExportConflict")
		} else {
			s.AwaitReady(name)
		}
		object, secret := s.Get(name), secretOf(name)
		ours := len(secret.OwnerReferences) == 1 && metav1.IsControlledBy(secret, object) && string(secret.Data["endpoint"]) == object.Status.ID
		if c.want == takenBack && !ours || c.want != takenBack && secret.ResourceVersion != restored[name].ResourceVersion || secret.UID != restored[name].UID {
			t.Errorf("%s: want %s, and the Secret is %+v", name, c.want, secret)
		}
	}
	s.ExpectRest("earlier-stripped", 1)

	// The garbage collector may delete a Secret with a stale reference before the operator gets to it.
	s.loseAndRestore(secretOf("stale"), s.Get("stale"))
	stale := secretOf("stale")
	s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: path.Dir(profileID) + "/stale", Before: s.hook(func() error {
		return s.Client.Delete(t.Context(), stale)
	})})
	s.Start()
	s.ExpectRest("stale", 1)
	if secret := secretOf("stale"); secret.UID == stale.UID || !metav1.IsControlledBy(secret, s.Get("stale")) {
		t.Errorf("the Secret was not made again: %+v", secret.ObjectMeta)
	}
}
