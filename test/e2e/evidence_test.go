package e2e_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	firewallID = testenv.Group + "/providers/Microsoft.Network/networkSecurityGroups/firewall"
	firewall   = inGroup + `
type: Microsoft.Network/networkSecurityGroups
apiVersion: "2024-05-01"
body:
  location: westus2
  tags: {team: shop, tier: gold}
  properties:
    securityRules:
      - {name: web, properties: {priority: 100, access: Allow}}
      - {name: admin, properties: {priority: 200, access: Allow}}
`
	adminAccess = "/properties/securityRules/name=admin/properties/access"
	// emergency closes one rule, adds another, and changes and removes a tag.
	emergency = `{"tags": {"team": "oncall", "tier": null}, "properties": {"securityRules": [
		{"name": "block", "properties": {"priority": 90, "access": "Deny"}},
		{"name": "web", "properties": {"priority": 100, "access": "Allow"}},
		{"name": "admin", "properties": {"priority": 200, "access": "Deny"}}]}}`
)

// applyPatch applies what putless diff --patch prints.
func (s *scene) applyPatch(name string, code int) {
	s.t.Helper()
	_, operations, _ := strings.Cut(inspect(s.t, s.Env, code, "diff", name, "--patch"), "[\n")
	s.must(s.Client.Patch(s.t.Context(), s.Get(name), client.RawPatch(types.JSONPatchType, []byte("["+operations))))
}

func (s *scene) wantEmergencyAtRest() {
	s.t.Helper()
	s.awaitValue(firewallID, "/tags/team", "oncall")
	s.AwaitSyncs(s.AwaitReady("firewall"), 2)
	s.ExpectRest("firewall", s.Azure.CountsFor(firewallID).Puts)
	for id, want := range map[string]string{"block": "Deny", "admin": "Deny", "web": "Allow"} {
		wantValue(s.t, s.Env, firewallID+"/securityRules/"+id, "/properties/access", want)
	}
	wantValue(s.t, s.Env, firewallID, "/tags/tier", "")
	wantText(s.t, inspect(s.t, s.Env, 0, "diff", "firewall", "--patch"), "[]")
}

func TestARepairCanBeLookedAtAndUndone(t *testing.T) {
	s := restingScene(t, "firewall", firewall)
	wantText(t, inspect(t, s.Env, 0, "diff", "firewall", "--last-repair"), "no repair of this resource is on record")
	s.Edit(firewallID, emergency)
	s.ExpectRest("firewall", 2)
	s.Patch("firewall", "spec: {body: {tags: {later: edit}}}") // It overwrites nothing, and so leaves the evidence.
	s.Restart()
	s.ExpectRest("firewall", 3)

	wantText(t, inspect(t, s.Env, 0, "diff", "firewall", "--last-repair"),
		adminAccess+"\n    - \"Allow\"\n    + \"Deny\"", "/properties/securityRules/name=block\n", `"priority":90`, `+ "oncall"`, "/tags/tier\n    - \"gold\"")
	wantText(t, inspect(t, s.Env, 2, "diff", "firewall", "--last-repair", "--operator-namespace", "nowhere"), "putless-key")
	if stored := fmt.Sprint(s.Get("firewall").Annotations); strings.Contains(stored, "oncall") {
		t.Errorf("a value is stored in the clear: %s", stored)
	}
	s.applyPatch("firewall", 0)
	s.wantEmergencyAtRest()
}

func TestAReportedChangeCanBeKept(t *testing.T) {
	s := restingScene(t, "firewall", firewall)
	s.Patch("firewall", "metadata: {annotations: {putless.dev/on-drift: report}}")
	s.AwaitSyncs(firewallID, 2)
	s.Edit(firewallID+"/securityRules/admin", `{"properties": {"access": "Deny"}}`)
	if paths := s.AwaitCondition("firewall", "Drifted", adminAccess).Status.LastDrift.Paths; !slices.Equal(paths, []string{adminAccess}) {
		t.Errorf("status.lastDrift has %q", paths)
	}
	s.AwaitEvent("firewall", "Drifted", adminAccess)

	s.Edit(firewallID, emergency)
	s.applyPatch("firewall", 0)
	s.wantEmergencyAtRest()
	wantText(t, inspect(t, s.Env, 0, "diff", "firewall", "--last-repair"), "no repair of this resource is on record")
}

func TestAPatchCannotKeepADeletion(t *testing.T) {
	s := restingScene(t, "firewall", firewall)
	s.Stop()
	s.must(s.Azure.Delete(firewallID))
	wantText(t, inspect(t, s.Env, 1, "diff", "firewall", "--patch"), "does not exist in Azure", "remove the object")
}

func TestTheLastRepairMasksASecretThatHasLeftTheSpec(t *testing.T) {
	s := originScene(t, `body: {properties: {host: old.example}}
valuesFrom: [{path: /properties/motto, secretKeyRef: {name: admin, key: password}}]`, func(*armtest.Behavior) {})
	s.ExpectRest("origin", 1)
	s.Edit(originID, `{"properties": {"motto": "second-password"}}`)
	s.ExpectRest("origin", 2)
	s.Patch("origin", "spec: {valuesFrom: null}")
	s.ExpectRest("origin", 3)
	out := inspect(t, s.Env, 0, "diff", "origin", "--last-repair")
	if wantText(t, out, "/properties/motto", "(sensitive)"); strings.Contains(out, "-password") {
		t.Errorf("a secret is shown:\n%s", out)
	}
}

func TestEachFailedWriteNamesItsRequest(t *testing.T) {
	s := restingScene(t, "firewall", firewall)
	lift := s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: firewallID, Count: armtest.Forever, Status: http.StatusBadRequest, Code: "Rejected"})
	s.Patch("firewall", "spec: {body: {tags: {team: web}}}")
	s.AwaitCondition("firewall", "Stalled", "Rejected")
	ids := regexp.MustCompile(`\(request ID ([\w-]+), correlation ID ([\w-]+)\)$`)
	s.Await(func() (string, bool) {
		var events eventsv1.EventList
		s.must(s.Client.List(t.Context(), &events))
		seen := map[string]bool{}
		for _, event := range events.Items {
			if found := ids.FindStringSubmatch(event.Note); found != nil && event.Reason == "Rejected" && strings.Contains(s.Log(), found[1]) && strings.Contains(s.Log(), found[2]) {
				seen[found[1]] = true
			}
		}
		return fmt.Sprintf("%d requests are named both in an event and in the log", len(seen)), len(seen) >= 3
	})
	if status := fmt.Sprint(s.Get("firewall").Status); strings.Contains(status, "request ID") {
		t.Errorf("the status would change at each retry: %s", status)
	}

	lift()
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: firewallID, FailOperation: true, Code: "Broken"})
	s.AwaitEvent("firewall", "ProvisioningFailed", "Broken", "request ID ", "correlation ID ")
	s.AwaitReady("firewall")
	s.Azure.Inject(armtest.Fault{Method: http.MethodDelete, ID: firewallID, Status: http.StatusConflict, Code: "InUse"})
	s.Delete("firewall")
	s.AwaitEvent("firewall", "InUse", "request ID ", "correlation ID ")
}

func TestStatusListsWhatNoObjectManages(t *testing.T) {
	s := newScene(t)
	groupID := "/subscriptions/" + armtest.Subscription + "/resourceGroups/" + s.Namespace
	wall := groupID + "/providers/Microsoft.Network/networkSecurityGroups/firewall"
	s.Create("group", strings.Replace(group, "{", "{name: "+s.Namespace+", ", 1))
	s.Create("firewall", strings.Replace(firewall, inGroup, "parent: {name: group}", 1), "putless.dev/undeclared: keep")
	s.Create("own", "type: Microsoft.Network/networkSecurityGroups/securityRules\napiVersion: '2024-05-01'\nparent: {name: firewall}\nbody: {properties: {priority: 300}}")
	s.Create("account", "type: Microsoft.Storage/storageAccounts\napiVersion: '2023-05-01'\nparent: {name: group}\nbody: {location: westus2}")
	s.Start()
	s.AwaitReady("own")
	account := s.AwaitReady("account")
	s.Stop()
	wantText(t, inspect(t, s.Env, 0, "status", "--unmanaged"), "Nothing unmanaged was found.")

	strays := []string{wall + "/securityRules/added", groupID + "/providers/Microsoft.Network/routeTables/theirs", account + "/blobServices/default/containers/theirs"}
	for _, id := range strays {
		s.must(s.Azure.Put(id, `{"location": "westus2"}`))
	}
	if out := inspect(t, s.Env, 0, "status", "--unmanaged"); strings.Count(out, "/subscriptions/") != len(strays) {
		t.Errorf("want %q, got\n%s", strays, out)
	} else {
		wantText(t, out, append(strays, "under "+s.Namespace+"/firewall")...)
	}

	s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: wall, Status: http.StatusForbidden, Code: "AuthorizationFailed"})
	wantText(t, inspect(t, s.Env, 2, "status", "--unmanaged"), "Could not be read", "AuthorizationFailed", strays[1])
}
