package e2e_test

import (
	"net/http"
	"testing"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const (
	aksID   = testenv.Group + "/providers/Microsoft.ContainerService/managedClusters/aks"
	aksSpec = inGroup + `
type: Microsoft.ContainerService/managedClusters
apiVersion: "2025-05-01"
body: {location: westus2, properties: {dnsPrefix: aks, nodeResourceGroup: nodes}}
`
	outboundRuleID = "/subscriptions/" + armtest.Subscription + "/resourceGroups/nodes/providers/Microsoft.Network/loadBalancers/kubernetes/outboundRules/handmade"

	// The network has no rules of its own: the built-in ones must do.
	vnetID   = testenv.Group + "/providers/Microsoft.Network/virtualNetworks/vnet"
	vnetSpec = inGroup + `
type: Microsoft.Network/virtualNetworks
apiVersion: "2024-05-01"
body: {location: westus2, properties: {addressSpace: {addressPrefixes: [10.0.0.0/16]}}}
`
)

func (s *scene) addSubnet(name, prefix string) error {
	return s.Azure.Put(vnetID+"/subnets/"+name, `{"properties": {"addressPrefix": "`+prefix+`"}}`)
}

func TestAKSOutboundRuleSurvivesAtRest(t *testing.T) {
	s := restingScene(t, "aks", aksSpec)
	s.must(s.Azure.Put(outboundRuleID, `{"properties": {"protocol": "Tcp"}}`))
	s.Restart()
	s.ExpectRest("aks", 1)
	wantValue(t, s.Env, outboundRuleID, "/properties/protocol", "Tcp")

	s.Patch("aks", `metadata: {annotations: {putless.dev/force-put: now}}`)
	s.AwaitPuts(aksID, 2)
	s.Await(func() (string, bool) { return "a PUT should drop the rule", !s.Azure.Exists(outboundRuleID) })
}

func TestAKSEtagMismatchIsReadAndDecidedAgain(t *testing.T) {
	s := restingScene(t, "aks", aksSpec)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: aksID, Before: s.hook(func() error {
		return s.Azure.Edit(aksID, `{"properties": {"enableRBAC": false}}`)
	})})
	s.Patch("aks", `spec: {body: {tags: {team: platform}}}`)
	s.ExpectRest("aks", 3)
	s.AwaitEvent("aks", "PreconditionFailedEtagMismatch")
	wantValue(t, s.Env, aksID, "/tags/team", "platform")
}

func TestPutOfANetworkKeepsOthersSubnets(t *testing.T) {
	s := restingScene(t, "vnet", vnetSpec)
	s.must(s.addSubnet("early", "10.0.1.0/24"))
	s.ExpectRest("vnet", 1)

	etag := s.Azure.Value(vnetID, "/etag")
	s.Patch("vnet", `spec: {body: {tags: {team: platform}}}`)
	s.ExpectRest("vnet", 2)
	wantValue(t, s.Env, vnetID+"/subnets/early", "/properties/addressPrefix", "10.0.1.0/24")
	if put, _ := s.Azure.LastPut(vnetID); etag == "" || put.Header.Get("If-Match") != etag {
		t.Errorf("the PUT had If-Match %q, want the etag %q", put.Header.Get("If-Match"), etag)
	}
}

// It happens more often in a row than it takes for a PUT with nothing to preserve to give up If-Match.
func TestSubnetsAddedBetweenGetAndPutSurvive(t *testing.T) {
	s := restingScene(t, "vnet", vnetSpec)
	octets := []string{"1", "2", "3", "4", "5", "6", "7"}
	pending := make(chan string, len(octets))
	for _, octet := range octets {
		pending <- octet
	}
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: vnetID, Count: len(octets), Before: s.hook(func() error {
		octet := <-pending
		return s.addSubnet("late"+octet, "10.0."+octet+".0/24")
	})})
	s.Patch("vnet", `spec: {body: {tags: {team: platform}}}`)
	s.ExpectRest("vnet", 2+len(octets))
	wantValue(t, s.Env, vnetID, "/tags/team", "platform")
	for _, octet := range octets {
		wantValue(t, s.Env, vnetID+"/subnets/late"+octet, "/properties/addressPrefix", "10.0."+octet+".0/24")
	}
}

func TestNetworkCreatedBetweenGetAndPutKeepsItsSubnets(t *testing.T) {
	s := newScene(t)
	s.Azure.Inject(armtest.Fault{Method: http.MethodPut, ID: vnetID, Before: s.hook(func() error {
		return s.Azure.Put(vnetID, `{"location": "westus2", "properties": {"subnets": [{"name": "theirs", "properties": {"addressPrefix": "10.0.1.0/24"}}]}}`)
	})})
	s.Start()
	s.Create("vnet", vnetSpec)
	s.awaitReason("vnet", "Stalled", "AlreadyExists")
	s.wantPuts(vnetID, 1)

	s.adopt("vnet")
	s.wantPuts(s.AwaitReady("vnet"), 2)
	wantValue(t, s.Env, vnetID+"/subnets/theirs", "/properties/addressPrefix", "10.0.1.0/24")
}

func TestNetworkIsNotPutWhileItsSubnetsCannotBeRead(t *testing.T) {
	s := restingScene(t, "vnet", vnetSpec)
	s.must(s.addSubnet("early", "10.0.1.0/24"))
	remove := s.Azure.Inject(armtest.Fault{Method: http.MethodGet, ID: vnetID, Count: armtest.Forever, Status: http.StatusInternalServerError})
	s.Patch("vnet", `spec: {body: {tags: {team: platform}}}`)
	s.AwaitCondition("vnet", "Reconciling", "reading from Azure")
	s.AwaitSyncs(vnetID, 3)
	s.wantPuts(vnetID, 1)

	remove()
	s.wantPuts(s.AwaitReady("vnet"), 2)
	wantValue(t, s.Env, vnetID+"/subnets/early", "/properties/addressPrefix", "10.0.1.0/24")
}
