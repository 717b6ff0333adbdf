package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/armtest"
)

const (
	withConsent = `putless.dev/adopt: "true"`
	// theirProfile is what someone else has made under the name of profileSpec.
	theirProfile = `{"location": "global", "tags": {"team": "payments"}}`

	ourAccountID = inOurGroup + "Storage/storageAccounts/account"
	ourAccount   = `
type: Microsoft.Storage/storageAccounts
apiVersion: "2023-05-01"
name: account
parent: {name: group}
body: {location: westus2, kind: StorageV2, sku: {name: Standard_LRS}}
`
	ourBlobService = `
type: Microsoft.Storage/storageAccounts/blobServices
apiVersion: "2023-05-01"
name: default
parent: {name: account}
body: {properties: {deleteRetentionPolicy: {enabled: true, days: 7}}}
`
)

// awaitOwnedAs waits for the condition Owned to be as in "True Created", and to name the resource.
func (s *scene) awaitOwnedAs(name, want, id string) {
	s.t.Helper()
	s.Await(func() (string, bool) {
		c := meta.FindStatusCondition(s.Get(name).Status.Conditions, "Owned")
		return fmt.Sprintf("%s should be Owned as %s for %s, and has %+v", name, want, id, c),
			c != nil && fmt.Sprint(c.Status, " ", c.Reason) == want && strings.HasSuffix(c.Message, id)
	})
}

func (s *scene) wantOnlyReads() {
	s.t.Helper()
	if sent := s.Azure.Counts(); sent.Total() != sent.Gets+sent.Lists {
		s.t.Errorf("Azure had more than reads: %+v", sent)
	}
}

func TestSomeoneElsesResourceIsNeitherWrittenNorDeleted(t *testing.T) {
	s := newScene(t)
	s.must(s.Azure.Put(ourGroupID, `{"location": "westus2"}`))
	s.must(s.Azure.Put(cosmosID, `{"location": "westus2", "tags": {"team": "payments"}}`))
	s.Start()
	s.Create("group", group, withContents)
	s.Create("network", network)
	s.Create("cosmos", strings.Replace(cosmosSpec, "westus2", "westus2, tags: {team: shop}", 1)+cosmosExports, "putless.dev/force-put: now")

	s.awaitReason("group", "Stalled", "AlreadyExists", "every declared value", "putless.dev/adopt")
	s.awaitReason("cosmos", "Stalled", "AlreadyExists", "/tags/team", "putless.dev/adopt", "skip")
	s.awaitReason("network", "Reconciling", "WaitingForParent")
	s.awaitOwnedAs("cosmos", "False AlreadyExists", cosmosID)
	s.AwaitEvent("cosmos", "AlreadyExists", "/tags/team")
	s.AwaitSyncs(cosmosID, 2)
	writes := len(s.Writes())
	s.Restart()
	s.AwaitSyncs(cosmosID, 3)
	if extra := s.Writes()[writes:]; len(extra) > 0 {
		t.Errorf("while the objects were stalled, Kubernetes had the writes %q", extra)
	}

	for _, name := range []string{"group", "network", "cosmos"} {
		s.Delete(name)
	}
	s.AwaitEmpty()
	s.wantOnlyReads()
}

func TestConsentLetsAnObjectTakeOver(t *testing.T) {
	const warning = "--adopt is on"
	for where, consent := range map[string]func(*scene){
		"object":    func(s *scene) { s.setAnnotation("profile", withConsent) },
		"Namespace": func(s *scene) { s.annotateNamespace(withConsent) },
		"flag":      func(s *scene) { s.Config.Adopt = true; s.Restart() },
	} {
		t.Run(where, func(t *testing.T) {
			s := quietScene(t)
			s.must(s.Azure.Put(profileID, theirProfile))
			s.must(s.Azure.Put(routesID, `{"location": "westus2"}`))
			s.Start()
			s.Create("profile", profileSpec)
			s.Create("routes", routes, `putless.dev/adopt: "false"`)
			s.awaitReason("profile", "Stalled", "AlreadyExists")
			s.wantOnlyReads()

			consent(s)
			s.AwaitReady("profile")
			s.awaitOwnedAs("profile", "True Adopted", profileID)
			s.AwaitEvent("profile", "Adopted", profileID)
			wantValue(t, s.Env, profileID, "/tags/team", "shop")
			if warned := strings.Contains(s.Log(), warning); warned != s.Config.Adopt {
				t.Errorf("--adopt is %t, and the log has the warning: %t", s.Config.Adopt, warned)
			}
			s.awaitReason("routes", "Stalled", "AlreadyExists")

			// What was adopted stays ours when the consent is taken back.
			s.Stop()
			s.Config.Adopt = false
			s.annotateNamespace(removalOf(withConsent))
			s.setAnnotation("profile", removalOf(withConsent))
			s.Delete("profile")
			s.Delete("routes")
			s.Start()
			s.awaitDeleted(profileID)
			s.wantPuts(routesID, 0)
			s.wantDeletes(1)
		})
	}
}

func TestResourceThatAppearsAfterRefusedPutsIsSomeoneElses(t *testing.T) {
	s := newScene(t)
	s.Azure.Inject(armtest.Fault{
		Method: http.MethodPut, ID: profileID, Status: http.StatusBadRequest, Code: "BadRequest",
		Before: s.hook(func() error { return s.Azure.Put(profileID, theirProfile) }),
	})
	s.Start()
	s.Create("profile", profileSpec)
	s.awaitReason("profile", "Stalled", "AlreadyExists")
	s.Delete("profile")
	s.AwaitEmpty()
	s.wantDeletes(0)
	wantValue(t, s.Env, profileID, "/tags/team", "payments")
}

func TestChildThatComesWithItsParentNeedsNoConsentAndIsNeverDeleted(t *testing.T) {
	const id = ourAccountID + "/blobServices/default"
	s := quietScene(t)
	s.Start()
	s.Create("group", group)
	s.Create("account", ourAccount)
	s.Create("blobs", ourBlobService)
	s.AwaitReady("blobs")
	s.awaitOwnedAs("blobs", "True Configured", id)
	wantValue(t, s.Env, id, "/properties/deleteRetentionPolicy/days", "7")

	s.Delete("blobs")
	s.AwaitEvent("blobs", "NotDeleted", "part of its parent")
	s.awaitObjectGone("blobs")
	s.wantDeletes(0)

	// Nor does its object hold the parent.
	s.Create("blobs", ourBlobService)
	s.AwaitReady("blobs")
	s.Delete("account")
	s.awaitObjectGone("account")
	if s.Azure.Exists(ourAccountID) || s.Azure.CountsFor(id).Deletes > 0 {
		t.Errorf("Azure holds %q, after %+v", s.Azure.IDs(), s.Azure.CountsFor(id))
	}
}

// An operation takes two more: one stores its polling URL, and one says that Azure has accepted the PUT.
func TestCreationTakesFourKubernetesWrites(t *testing.T) {
	for name, test := range map[string]struct {
		spec string
		most int
	}{"profile": {profileSpec, 4}, "routes": {routes, 6}} {
		t.Run(name, func(t *testing.T) {
			s := restingScene(t, name, test.spec)
			s.ExpectRest(name, 1)
			s.awaitOwnedAs(name, "True Created", s.Get(name).Status.ID)
			writes := slices.DeleteFunc(s.Writes(), func(write string) bool { return !strings.Contains(write, "/armresources/") })
			if t.Logf("%d writes", len(writes)); len(writes) > test.most {
				t.Errorf("the creation took the writes %q", writes)
			}
		})
	}
}

func TestOwnershipIsStoredBeforeTheFirstPut(t *testing.T) {
	s := quietScene(t)
	sent, answer := make(chan struct{}), make(chan struct{})
	defer close(answer)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: profileID, Before: func() { close(sent); <-answer }})
	s.Start()
	s.Create("profile", profileSpec)
	s.Await(func() (string, bool) {
		select {
		case <-sent:
			return "", true
		default:
			return "no PUT was sent", false
		}
	})
	if c := meta.FindStatusCondition(s.Get("profile").Status.Conditions, "Owned"); c == nil || c.Status != metav1.ConditionUnknown || c.Reason != "Creating" {
		t.Errorf("during the PUT, Owned is %+v", c)
	}
}
