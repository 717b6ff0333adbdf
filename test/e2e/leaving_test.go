package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const guardID = testenv.Group + "/providers/Microsoft.Network/networkSecurityGroups/guard"

func TestRulesThatLeaveTheManifestLeaveAzure(t *testing.T) {
	for _, mode := range []string{"keep", "reset"} {
		t.Run(mode, func(t *testing.T) {
			s := newScene(t)
			s.Start()
			s.Create("guard", inGroup+`
type: Microsoft.Network/networkSecurityGroups
apiVersion: "2024-05-01"
body: {location: westus2, properties: {securityRules: [{name: ssh, properties: {priority: 100}}]}}`, "putless.dev/undeclared: "+mode)
			s.ExpectRest("guard", 1)

			s.Patch("guard", "spec: {body: {properties: {securityRules: null}}}")
			s.awaitValue(guardID, "/properties/securityRules", "[]")
			s.awaitReason("guard", "Ready", "Synced")

			// What has left is forgotten, so a rule of that name is now someone else's.
			s.must(s.Azure.Put(guardID+"/securityRules/ssh", `{"properties": {"priority": 200}}`))
			s.Patch("guard", "spec: {body: {tags: {team: shop}}}")
			s.ExpectRest("guard", 3)
			wantValue(t, s.Env, guardID+"/securityRules/ssh", "/properties/priority", "200")
		})
	}
}

func TestSubnetMovesToAnObjectOfItsOwn(t *testing.T) {
	const (
		networkID = testenv.Group + "/providers/Microsoft.Network/virtualNetworks/network"
		subnetID  = networkID + "/subnets/subnet"
	)
	steps := map[string]func(*scene){
		"network": func(s *scene) { s.Patch("network", "spec: {body: {properties: {subnets: null}}}") },
		"subnet":  func(s *scene) { s.Create("subnet", subnet, `putless.dev/adopt: "true"`) },
	}
	for name, apply := range map[string]func(*scene){
		"the subnet is applied first": func(s *scene) { steps["subnet"](s); s.AwaitReady("subnet"); steps["network"](s) },
		// The operator sees both at once, and may sync the network before the subnet has an ID.
		"the network is applied first": func(s *scene) { s.Stop(); steps["network"](s); steps["subnet"](s); s.Start() },
	} {
		t.Run(name, func(t *testing.T) {
			s := restingScene(t, "network", inGroup+`
type: Microsoft.Network/virtualNetworks
apiVersion: "2024-05-01"
body: {location: westus2, properties: {subnets: [{name: subnet, properties: {addressPrefix: 10.0.1.0/24}}, {name: old, properties: {addressPrefix: 10.0.2.0/24}}]}}`)
			apply(s)
			s.AwaitReady("subnet")
			s.awaitReason("network", "Ready", "Synced")
			s.ExpectRest("network", 2)
			s.wantPuts(subnetID, 0) // It would have had one, had the network deleted it.
			if out := inspect(t, s.Env, 0, "diff", "network"); strings.Contains(out, "different rules") {
				t.Errorf("diff takes the subnet for a change of rules:\n%s", out)
			}
			if kept, left := s.Azure.Exists(subnetID), !s.Azure.Exists(networkID+"/subnets/old"); !kept || !left {
				t.Errorf("the subnet that moved exists: %t, and the one that left is gone: %t", kept, left)
			}
		})
	}
}

func TestValueThatAzureKeepsAfterItLeftIsReported(t *testing.T) {
	s := newScene(t)
	s.Azure.Define(originType, func(b *armtest.Behavior) { b.Put = armtest.MergeIgnoringNull })
	s.Start()
	s.Create("origin", inGroup+"type: "+originType+"\napiVersion: '2024-01-01'\nbody: {properties: {host: old.example, allowFrom: 203.0.113.7}}")
	s.ExpectRest("origin", 1)
	wantKept := func() {
		t.Helper()
		s.awaitReason("origin", "Ready", "NotApplied", "/properties/allowFrom")
		if paths := s.Get("origin").Status.NotApplied; !slices.Equal(paths, []string{"/properties/allowFrom"}) {
			t.Errorf("status.notApplied is %q", paths)
		}
	}

	s.Patch("origin", "spec: {body: {properties: {allowFrom: null}}}")
	wantKept()
	s.AwaitEvent("origin", "NotApplied", "/properties/allowFrom", "declare the value that you want")
	s.ExpectRest("origin", 2)

	object := s.Get("origin") // A merge patch cannot write a null.
	object.Spec.Body.Raw = []byte(`{"properties": {"host": "old.example", "allowFrom": null}}`)
	s.must(s.Client.Update(t.Context(), object))
	wantKept()

	s.Patch("origin", `spec: {body: {properties: {allowFrom: ""}}}`)
	s.awaitReason("origin", "Ready", "Synced")
}

func TestProxyCarriesOnlyWhatIsSomeoneElses(t *testing.T) {
	r := newProxyRig(t)
	address, stop := r.serve("--carry")
	defer stop()
	const body = `{"location": "westus2", "tags": {"step": "%d"}, "properties": {%s}}`
	ours, theirs := guardID+"/securityRules/ssh", guardID+"/securityRules/theirs"
	r.put(address, guardID, fmt.Sprintf(body, 1, `"securityRules": [{"name": "ssh", "properties": {"priority": 100}}]`))
	r.must(r.Azure.Put(theirs, `{"properties": {"priority": 200}}`))
	r.put(address, guardID, fmt.Sprintf(body, 2, ""))
	if r.Azure.Exists(ours) || !r.Azure.Exists(theirs) {
		t.Errorf("Azure has the rules %s, want only theirs", r.Azure.Value(guardID, "/properties/securityRules"))
	}
}
