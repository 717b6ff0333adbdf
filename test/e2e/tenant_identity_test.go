package e2e_test

import (
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/testenv"
)

const accountKey = "AZURE_WORKLOAD_IDENTITY_SERVICE_ACCOUNT"

func TestWorkloadIdentitySaysWhatToCreateAndToGrant(t *testing.T) {
	s := newTenants(t)
	subject := "system:serviceaccount:" + s.Namespace + ":" + testenv.WorkloadAccount
	s.entra.Register(shopClient, testenv.App{Subject: subject})
	s.entra.Register(otherClient, testenv.App{Subject: s.AddAccount("deployer")})
	s.SetSecretData("aso-credential", credentialOf(shopClient))
	s.SetSecretData("deployer", credentialOf(otherClient, accountKey, "deployer"))
	s.Start()
	s.Create("routes", routes)
	s.Create("profile", profileSpec, credentialFrom+"deployer")
	s.awaitReason("routes", "Reconciling", "CredentialFailed", "kubectl -n "+s.Namespace+" create serviceaccount aso-workload", subject)
	s.awaitReason("profile", "Reconciling", "CredentialFailed", "--verb=create --resource=serviceaccounts/token --resource-name=deployer")

	s.AddAccount(testenv.WorkloadAccount)
	name := metav1.ObjectMeta{Name: "putless-token-deployer"}
	s.must(s.Client.Create(t.Context(), &rbacv1.Role{ObjectMeta: name, Rules: []rbacv1.PolicyRule{
		{Verbs: []string{"create"}, APIGroups: []string{""}, Resources: []string{"serviceaccounts/token"}, ResourceNames: []string{"deployer"}},
	}}))
	s.must(s.Client.Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "operator"}},
	}))
	s.AwaitReady("profile")
	s.ExpectRest("routes", 1) // A TokenRequest would count as a write.
	s.wantCallers(routesID, asShop)
	s.wantCallers(profileID, asOther)
}

func TestTheSharedTokenNeedsItsFlag(t *testing.T) {
	s := newTenants(t)
	s.entra.Register(shopClient, testenv.App{Subject: testenv.OperatorSubject})
	s.entra.Register(otherClient, testenv.App{Subject: s.AddAccount(testenv.WorkloadAccount)})
	s.SetSecretData("aso-credential", credentialOf(shopClient))
	s.SetSecretData("moved", credentialOf(otherClient, accountKey, testenv.WorkloadAccount))
	s.Start()
	s.Create("routes", routes)
	s.awaitReason("routes", "Reconciling", "CredentialFailed", "the subject system:serviceaccount:"+s.Namespace+":aso-workload")
	s.wantCallers(routesID)

	s.Config.Entra.SharedToken = true
	s.Restart()
	s.Create("profile", profileSpec, credentialFrom+"moved")
	s.AwaitReady("routes")
	s.AwaitReady("profile")
	s.wantCallers(routesID, asShop)
	s.wantCallers(profileID, asOther)
}

func TestTheOperatorsAccountIsNoTenants(t *testing.T) {
	s := newTenants(t)
	own := s.AddAccount(testenv.WorkloadAccount) // The role would allow a token of this one.
	s.RunAs(own)
	s.entra.Register(otherClient, testenv.App{Subject: own})
	s.SetSecretData("aso-credential", credentialOf(otherClient))
	s.Start()
	s.Create("routes", routes)
	s.awaitReason("routes", "Stalled", "InvalidCredential", `the service account "aso-workload" is the operator's own`)
	if slices.ContainsFunc(s.Writes(), func(write string) bool { return strings.HasSuffix(write, "/token") }) {
		t.Errorf("a token was requested: %q", s.Writes())
	}
}
