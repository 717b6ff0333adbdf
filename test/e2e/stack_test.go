package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/testenv"
)

const sampleStack = "../../config/samples/stack"

// createAll creates each document, and returns the names of the ARMResources.
func (s *scene) createAll(manifests string) (names []string) {
	s.t.Helper()
	for document := range strings.SplitSeq(strings.TrimPrefix(manifests, "---\n"), "\n---\n") {
		object := &unstructured.Unstructured{}
		s.must(yaml.UnmarshalStrict([]byte(document), object))
		s.must(s.Client.Create(s.t.Context(), object))
		if object.GetKind() == "ARMResource" {
			names = append(names, object.GetName())
		}
	}
	return names
}

// An imported group names its subscription, which need not be the operator's.
func wantSubscriptionOnlyAsParent(t *testing.T, imported string) {
	t.Helper()
	if strings.Count(imported, armtest.Subscription) != 1 || !strings.Contains(imported, "id: /subscriptions/"+armtest.Subscription+"\n") {
		t.Errorf("only the group's parent should name the subscription in:\n%s", imported)
	}
}

func TestTheSampleStackIsPlannedRestsAndIsImportedAndDeleted(t *testing.T) {
	s := newScene(t)
	s.Config.SyncPeriod = 5 * testenv.SyncPeriod
	files, err := filepath.Glob(sampleStack + "/*.yaml")
	s.must(err)
	var documents []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		s.must(err)
		documents = append(documents, string(text))
	}
	manifests := strings.Join(documents, "---\n")
	if strings.Contains(manifests, "/subscriptions/0") || strings.Contains(manifests, "parent: {id") {
		t.Error("the sample has an ID in it")
	}
	planned := inspect(t, s.Env, 1, "plan", "-f", sampleStack)
	wantText(t, planned, "Plan: 19 to create.")

	names := s.createAll(manifests)
	s.Start()
	var ids []string
	for _, name := range names {
		ids = append(ids, s.AwaitReady(name))
	}
	wantText(t, planned, ids...)
	s.ExpectRest("cluster", 1)
	if puts := s.Azure.Counts().Puts; puts != len(names) {
		t.Errorf("%d objects took %d PUTs", len(names), puts)
	}
	s.Stop()
	wantText(t, inspect(t, s.Env, 0, "plan", "-f", sampleStack), "No changes: 19 unchanged.")

	imported, _ := runImport(t, s.Env, 0, strings.Join(ids, "\n"), "-")
	wantSubscriptionOnlyAsParent(t, imported)

	for _, name := range names {
		s.Delete(name)
	}
	s.Start()
	s.AwaitEmpty()
	if i := slices.IndexFunc(ids, s.Azure.Exists); i >= 0 {
		t.Errorf("Azure still has %s", ids[i])
	}
}

func TestImportRefersToWhatItImports(t *testing.T) {
	const gatewayID, securityGroupID = providers + "Network/applicationGateways/gateway", providers + "Network/networkSecurityGroups/nsg"
	s := newScene(t)
	s.must(s.Azure.Put(managedIdentityID, `{"location": "westus2"}`))
	s.must(s.Azure.Put(securityGroupID, `{"location": "westus2", "tags": {"guards": "`+gatewayID+`"}}`))
	s.must(s.Azure.Put(gatewayID, `{"location": "westus2",
		"identity": {"type": "UserAssigned", "userAssignedIdentities": {"`+managedIdentityID+`": {"principalId": "p", "clientId": "c"}}},
		"tags": {"cycle": "`+securityGroupID+`", "elsewhere": "`+testenv.Group+`2", "quoted": "`+managedIdentityID+`/things/it's"},
		"properties": {"httpListeners": [{"name": "web", "properties": {"frontendPort": {"id": "`+gatewayID+`/frontendPorts/https"}}}]}}`))

	manifests, _ := runImport(t, s.Env, 0, "", testenv.Group)
	wantText(t, manifests, "self.id + '/frontendPorts/https'", "path: /identity/userAssignedIdentities", "resourceRef:", "self.subscriptionId")
	wantSubscriptionOnlyAsParent(t, manifests)
	s.Start()
	for _, name := range s.createAll(manifests) {
		s.AwaitReady(name)
	}
	if counts := s.Azure.Counts(); counts.Total() != counts.Gets+counts.Lists {
		t.Errorf("Azure had %+v", counts)
	}
}

func TestAPlanCannotTellWhatFollowsFromANameThatItDoesNotKnow(t *testing.T) {
	s := newScene(t)
	identity := s.manifestFile("identity", managedIdentity+"exports: [{configMapName: identity, key: client, path: /properties/clientId}]")
	widget := s.manifestFile("widget", plainWidget+"inputs: [{name: client, configMapKeyRef: {name: identity, key: client}}]\nnameFrom: {expression: inputs.client}")
	child := s.manifestFile("child", strings.Replace(plainWidget, inGroup, "parent: {name: widget}", 1))
	wantText(t, inspect(t, s.Env, 1, "plan", "-f", identity, "-f", widget, "-f", child), "Plan: 1 to create, 2 not known yet.")
}
