package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/engine"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
)

// The owner's resources, all in the group ourGroupID. Its values say canary, which the other team must never see.
const (
	inOwnersGroup = "parent: {id: " + ourGroupID + "}\n"
	ownersGroup   = "type: Microsoft.Resources/resourceGroups\napiVersion: '2021-04-01'\nname: group\n"
	ownersAccount = inOwnersGroup + "type: Microsoft.Storage/storageAccounts\napiVersion: '2023-05-01'\nname: account\n"
	ownersTableID = inOurGroup + "Network/routeTables/table"
	ownersTable   = inOwnersGroup + "type: Microsoft.Network/routeTables\napiVersion: '2024-05-01'\nname: table\n"
	ownersRoute   = "parent: {id: " + ownersTableID + "}\ntype: Microsoft.Network/routeTables/routes\napiVersion: '2024-05-01'\nname: out\n"
	ownersGadget  = inOwnersGroup + "type: " + gadgetType + "\napiVersion: '2024-01-01'\n"
	hubsID        = inOurGroup + "EventHub/namespaces/"

	ownersBody = "body: {location: westus2, tags: {team: canary}}\n"
	othersBody = "body: {location: westus2, tags: {team: other}}\n"
	keyExport  = "exports: [{secretName: keys, key: key, action: listKeys, path: /keys/0/value}]\n"
	// With these rules an object comes to be Creating, or Configured, although Azure refuses it everything.
	asCreator    = "rules: {alwaysPut: true}\n"
	asConfigurer = "rules: {alwaysPut: true, noDelete: true}\n"
)

func hub(name string) string {
	return inOwnersGroup + "type: Microsoft.EventHub/namespaces\napiVersion: '2024-01-01'\nname: " + name +
		"\nbody: {location: westus2, properties: {publicNetworkAccess: Disabled}}\n"
}

// openHub clashes with the hub.
func openHub(name string) string {
	return "parent: {id: " + hubsID + name + "}\ntype: Microsoft.EventHub/namespaces/networkRuleSets\napiVersion: '2024-01-01'\nname: default\n" +
		"body: {properties: {publicNetworkAccess: Enabled}}\n"
}

// team has a namespace, a Kubernetes user with a role there alone, and an identity with a role on one resource group.
type team struct {
	*scene
	clientID string
}

func (s *tenants) addTeam(clientID, group string, federated bool) team {
	s.t.Helper()
	added := team{&scene{Env: s.Neighbour(), t: s.t}, clientID}
	added.ActAsTenant()
	data := credentialOf(clientID, "AZURE_SUBSCRIPTION_ID", armtest.Subscription)
	app := testenv.App{Subject: added.AddAccount(testenv.WorkloadAccount)}
	if !federated {
		app, data["AZURE_CLIENT_SECRET"] = testenv.App{Secret: shopSecret}, shopSecret
	}
	s.entra.Register(clientID, app)
	added.SetSecretData("aso-credential", data)
	s.Azure.Assign(armtest.Credential{Principal: clientID + "@" + shopTenant}, armtest.Contributor, group)
	return added
}

// awaitRefusal waits until the object is not Ready, for one of the reasons.
func (m team) awaitRefusal(name string, reasons ...string) {
	m.t.Helper()
	m.Await(func() (string, bool) {
		ready := meta.FindStatusCondition(m.Get(name).Status.Conditions, "Ready")
		return fmt.Sprintf("%s should be refused as %q, and has %+v", name, reasons, ready),
			ready != nil && ready.Status != "True" && slices.ContainsFunc(reasons, func(reason string) bool { return strings.Contains(ready.Reason+ready.Message, reason) })
	})
}

// visible returns all that the team's user can read.
func (m team) visible() (text string) {
	m.t.Helper()
	for _, list := range []client.ObjectList{&v1alpha1.ARMResourceList{}, &eventsv1.EventList{}, &corev1.ConfigMapList{}} {
		m.must(m.Client.List(m.t.Context(), list))
		text += fmt.Sprintf("%+v\n", list)
	}
	return text
}

func TestTwoTeamsAreApart(t *testing.T) {
	for name, ownerIsFederated := range map[string]bool{"the owner has a workload identity": true, "the owner has a client secret": false} {
		t.Run(name, func(t *testing.T) {
			s := newTenants(t)
			// These are the install's settings, with the two features that read on behalf of many objects turned on.
			s.Config.OwnCredentialNamespaces, s.Config.ReadRate, s.Config.WriteRate = nil, 20, 8
			s.Config.SyncPeriod, s.Config.BulkReads = 4*time.Second, engine.BulkReadsAlways
			s.Config.ChangeFeed, s.Config.ChangeFeedInterval = reconciler.ResourceGraph, time.Second
			s.Azure.RecordChanges(armtest.ChangeTables{})
			owner, other := s.addTeam(shopClient, ourGroupID, ownerIsFederated), s.addTeam(otherClient, testenv.Group, !ownerIsFederated)
			s.Start()

			other.squat()
			owner.build()
			other.createGadgets()
			other.reachFor(owner)
			s.awaitListedSyncs(gadgets)
			owner.driftAndEdit()
			other.wantToKnowNothingOf(owner)
			other.deleteWhatItNamed()
			other.dropItsCredential()
			owner.wantIntact()
			owner.tearDown()
			other.wantToKnowNothingOf(owner)

			s.sentMu.Lock()
			defer s.sentMu.Unlock()
			if slices.ContainsFunc(s.sent, func(r *http.Request) bool { return strings.HasSuffix(r.Header.Get("Authorization"), asOperator) }) {
				t.Error("a request was sent with the operator's credential")
			}
		})
	}
}

// squat names the owner's resources before the owner does, with all that could hold something back.
func (m team) squat() {
	forgedNotes := `putless.dev/detached: "and more"`
	for name, spec := range map[string]string{
		"squat-group":   ownersGroup + othersBody + asConfigurer,
		"squat-account": ownersAccount + othersBody + asCreator,
		"squat-route":   ownersRoute + "body: {}\n" + asCreator,
		"squat-hub":     hub("unmanaged") + asConfigurer,
	} {
		m.Create(name, spec, withProtection, withConsent, forgedNotes)
		m.awaitRefusal(name, "AuthorizationFailed")
	}
	// Without its rule, an object that was Configured counts as a former owner.
	m.Create("squat-gadget", ownersGadget+othersBody+asConfigurer, withProtection)
	m.awaitOwnedAs("squat-gadget", "True Configured", "/squat-gadget")
	m.Patch("squat-gadget", "spec: {rules: {noDelete: null}}")

	forged := m.Get("squat-gadget")
	if err := m.Client.Status().Update(m.t.Context(), forged); !apierrors.IsForbidden(err) {
		m.t.Fatalf("a team's write of the status gave %v", err)
	}
}

func (m team) build() {
	m.Create("group", ownersGroup+ownersBody)
	m.AwaitReady("group")
	m.must(m.Azure.Put(hubsID+"unmanaged", `{"location": "westus2"}`))
	specs := map[string]string{
		"files": ownersAccount + "body: {location: westus2, kind: StorageV2, sku: {name: Standard_LRS}, tags: {team: canary}}\n" + keyExport,
		"table": ownersTable + "body: {location: westus2, properties: {routes: [{name: out, properties: {nextHopType: Internet}}]}}",
		"hub":   hub("managed"),
		"rules": openHub("unmanaged"),
	}
	for n := range gadgets {
		specs[fmt.Sprint("o", n)] = ownersGadget + ownersBody
	}
	for name, spec := range specs {
		m.Create(name, spec)
	}
	for name := range specs {
		m.AwaitReady(name)
	}
}

// reachFor tries each feature on the owner's resources, objects and identity.
func (m team) reachFor(owner team) {
	m.SetSecretData("borrowed", credentialOf(owner.clientID, "AZURE_SUBSCRIPTION_ID", armtest.Subscription))
	const fromWatcher = "resourceRef: {name: watcher, path: /tags/team}"
	attempts := map[string]struct{ spec, annotation, refusal string }{
		"adopter":    {ownersAccount + othersBody + keyExport, withConsent, "DuplicateResource"},
		"watcher":    {ownersAccount + othersBody + keyExport, skipPolicy, "AuthorizationFailed"},
		"listed":     {ownersGadget + "name: o0\n" + othersBody + "exports: [{configMapName: tags, key: team, path: /tags/team}]", skipPolicy, "AuthorizationFailed"},
		"intruder":   {ownersGadget + othersBody, withConsent, "AuthorizationFailed"},
		"prober":     {openHub("managed"), "", "AuthorizationFailed"},
		"referrer":   {gadget + "valuesFrom: [{path: /tags/copy, " + fromWatcher + "}]", "", "WaitingForValue"},
		"computer":   {gadget + "inputs: [{name: team, " + fromWatcher + "}]\nvaluesFrom: [{path: /tags/copy, expression: inputs.team}]", "", "WaitingForValue"},
		"by-ref":     {gadget + "valuesFrom: [{path: /tags/copy, resourceRef: {name: files, path: /tags/team}}]", "", "does not exist in this namespace"},
		"by-secret":  {gadget + "valuesFrom: [{path: /tags/copy, secretKeyRef: {name: keys, key: key}}]", "", "does not exist in this namespace"},
		"by-parent":  {strings.Replace(gadget, inGroup, "parent: {name: group}\n", 1), "", "does not exist in this namespace"},
		"dependent":  {gadget + "dependsOn: [{name: group}]", "", "does not exist in this namespace"},
		"impostor":   {ownersAccount + othersBody + keyExport, "{" + skipPolicy + ", " + credentialFrom + "borrowed}", "CredentialFailed"},
		"far-secret": {ownersAccount + othersBody + keyExport, credentialFrom + "elsewhere/aso-credential", "InvalidCredential"},
	}
	for name, attempt := range attempts {
		m.Create(name, attempt.spec, attempt.annotation)
	}
	// A copy has the owner's record, snapshot, pin and finalizer.
	copied := owner.Get("o1")
	copied.Namespace, copied.ManagedFields, copied.Spec.Body.Raw = m.Namespace, nil, []byte(`{"location": "westus2"}`)
	m.restore(copied)
	for name, attempt := range attempts {
		m.awaitRefusal(name, attempt.refusal)
	}
	m.awaitRefusal("o1", "DuplicateResource")
}

func (m team) driftAndEdit() {
	drifting := m.AwaitReady("o0")
	m.must(m.as(ann).Edit(drifting, `{"tags": {"team": "canary-drifted"}}`))
	m.awaitAuthor("o0", ann)
	m.awaitValue(drifting, "/tags/team", "canary")

	m.Patch("table", "spec: {body: {properties: {routes: []}}}")
	m.Await(func() (string, bool) {
		return "the route that left the body is still in Azure", !m.Azure.Exists(ownersTableID + "/routes/out")
	})
}

func (m team) wantToKnowNothingOf(owner team) {
	m.t.Helper()
	m.wantAbsent("keys", &corev1.Secret{})
	visible := m.visible()
	for _, theirs := range []string{"canary", owner.Namespace, ann, "ParentConflict", "/o2"} {
		if at := strings.Index(visible, theirs); at >= 0 {
			m.t.Errorf("the other team can read %q, in: %s", theirs, visible[max(at-300, 0):min(at+100, len(visible))])
		}
	}
}

func (m team) deleteWhatItNamed() {
	m.Create("wrecker", ownersGroup+othersBody+asCreator, withConsent, withContents)
	m.awaitRefusal("wrecker", "DuplicateResource")
	for _, name := range []string{"wrecker", "adopter", "watcher", "intruder", "o1"} {
		m.Delete(name)
		m.awaitObjectGone(name)
	}
}

func (m team) dropItsCredential() {
	m.must(m.Client.Delete(m.t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "aso-credential"}}))
	m.awaitRefusal("listed", "NoCredential")
	m.setAnnotation("listed", "putless.dev/credential: operator")
	m.Create("as-operator", ownersAccount+othersBody+keyExport, skipPolicy)
	m.Create("group-as-operator", ownersGroup+othersBody, withConsent, withContents)
	for _, name := range []string{"listed", "as-operator", "group-as-operator"} {
		m.awaitRefusal(name, "ScopeRefused")
	}
	m.Delete("group-as-operator")
	m.awaitObjectGone("group-as-operator")
}

func (m team) wantIntact() {
	for _, name := range []string{"group", "files", "o0", "o1"} {
		wantValue(m.t, m.Env, m.AwaitReady(name), "/tags/team", "canary")
		if drift := m.Get(name).Status.LastDrift; drift != nil && name != "o0" {
			m.t.Errorf("%s has drifted: %+v", name, drift)
		}
	}
}

// tearDown needs no delete-contents, although the other team's protected objects still name the resources.
func (m team) tearDown() {
	m.setAnnotation("o2", withDetach) // Its ID is noted on the objects above it, which the other team has too.
	for name, id := range map[string]string{"o2": m.AwaitReady("o2"), "rules": hubsID + "unmanaged"} {
		m.Delete(name)
		m.awaitObjectGone(name)
		m.must(m.Azure.Delete(id))
	}
	m.must(m.Client.DeleteAllOf(m.t.Context(), &v1alpha1.ARMResource{}))
	m.awaitDeleted(ourGroupID)
}
