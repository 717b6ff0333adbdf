package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/reconciler"
	"github.com/putless/putless/pkg/testenv"
	"github.com/putless/putless/test/example"
)

// shopRole lists the methods that the shop's credential may use. It answers others as ARM does for a missing role.
type shopRole []string

func (allowed shopRole) Do(req *policy.Request) (*http.Response, error) {
	if raw := req.Raw(); strings.HasSuffix(raw.Header.Get("Authorization"), asShop) && !slices.Contains(allowed, raw.Method) {
		body := io.NopCloser(strings.NewReader(`{"error": {"code": "AuthorizationFailed", "message": "no role"}}`))
		return &http.Response{StatusCode: http.StatusForbidden, Header: http.Header{}, Body: body, Request: raw}, nil
	}
	return req.Next()
}

func TestTeamThatHasWrittenNothingBlocksNoOther(t *testing.T) {
	const asDeclared = `{"location": "global", "tags": {"team": "shop"}}`
	for name, test := range map[string]struct {
		role       shopRole
		existing   string
		annotation string
		// first is what the shop's object says before the other team comes.
		first string
	}{
		"paused, with no role":         {nil, "", withPause, "AuthorizationFailed"},
		"paused, and may read":         {shopRole{http.MethodGet}, "", withPause, "paused"},
		"may read, and adopts":         {shopRole{http.MethodGet}, asDeclared, withConsent, "as declared"},
		"may read, and fails to write": {shopRole{http.MethodGet}, theirProfile, withConsent, "AuthorizationFailed"},
		"may read, and fails to make":  {shopRole{http.MethodGet}, "", withConsent, "AuthorizationFailed"},
	} {
		t.Run(name, func(t *testing.T) {
			shop := newTenants(t)
			other := &scene{Env: shop.Neighbour(), t: t}
			shop.Config.ARM.Policies = []policy.Policy{test.role}
			shop.SetSecretData("aso-credential", shopCredential())
			if test.existing != "" {
				shop.must(shop.Azure.Put(profileID, test.existing))
			}
			shop.Start()
			shop.Create("profile", profileSpec, test.annotation)
			shop.Await(func() (string, bool) {
				ready := fmt.Sprint(meta.FindStatusCondition(shop.Get("profile").Status.Conditions, "Ready"))
				return "the shop's object has " + ready, strings.Contains(ready, test.first)
			})

			other.Create("profile", profileSpec, withConsent)
			other.AwaitReady("profile")
			other.Patch("profile", "spec: {body: {tags: {team: other}}}")
			other.awaitValue(profileID, "/tags/team", "other")
			shop.awaitReason("profile", "Stalled", "DuplicateResource")

			shop.setAnnotation("profile", removalOf(test.annotation))
			shop.Delete("profile")
			shop.AwaitEmpty()
			other.Delete("profile")
			other.awaitDeleted(profileID)
		})
	}
}

func TestLostRoleInOneNamespaceHindersNoOther(t *testing.T) {
	s := quietScene(t)
	lost := &scene{Env: s.Neighbour(), t: t}
	binding := &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "operator"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "putless"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: s.Namespace}},
	}
	s.must(lost.Client.Create(t.Context(), binding))
	s.confine(true)
	operator, err := client.New(s.Config.Kubernetes, client.Options{Scheme: s.Client.Scheme()})
	s.must(err)
	s.Start()
	lost.Create("copied", strings.Replace(namedBySettings, "body:", "dependsOn: [{name: nobody}]\nbody:", 1))
	lost.Patch("copied", "metadata: {finalizers: ["+realFinalizer+"]}")
	lost.AwaitCondition("copied", "Reconciling")

	s.must(lost.Client.Delete(t.Context(), binding))
	s.Await(func() (string, bool) {
		err := operator.List(t.Context(), &v1alpha1.ARMResourceList{}, client.InNamespace(lost.Namespace))
		return "the role is still in force", apierrors.IsForbidden(err)
	})
	s.Create("profile", profileSpec)
	s.AwaitReady("profile")
	s.Delete("profile")
	s.awaitDeleted(profileID)
}

// startAccounts runs the example's operator, whose kind Account is built on the library too.
func (s *scene) startAccounts() client.Client {
	s.t.Helper()
	cluster, err := clientcmd.BuildConfigFromFlags("", testenv.Kubeconfig())
	s.must(err)
	_, err = envtest.InstallCRDs(cluster, envtest.CRDInstallOptions{Paths: []string{"../example/crd"}, ErrorIfPathMissing: true, MaxTime: 2 * time.Minute})
	s.must(err)
	scheme := runtime.NewScheme()
	example.AddToScheme(scheme)
	s.must(clientgoscheme.AddToScheme(scheme))
	mgr, err := manager.New(cluster, manager.Options{
		Scheme: scheme, Logger: s.Logger(0), Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{s.Namespace: {}}},
		Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	s.must(err)
	azure, err := arm.NewClient(armtest.Credential{}, s.Config.ARM)
	s.must(err)
	key, err := reconciler.LoadKey(s.t.Context(), s.Client, s.Namespace)
	s.must(err)
	s.must(example.Setup(mgr, azure, key, testenv.SyncPeriod))

	var running sync.WaitGroup
	s.t.Cleanup(running.Wait)
	running.Go(s.hook(func() error { return mgr.Start(s.t.Context()) }))
	direct, err := client.New(cluster, client.Options{Scheme: scheme})
	s.must(err)
	return client.NewNamespacedClient(direct, s.Namespace)
}

func TestSecondKindThatNamesAResourceStalls(t *testing.T) {
	s := restingScene(t, "group", group)
	s.Create("account", ourAccount)
	s.AwaitReady("account")

	accounts, second := s.startAccounts(), &example.Account{
		ObjectMeta: metav1.ObjectMeta{Name: "account"},
		Spec:       example.AccountSpec{Subscription: armtest.Subscription, ResourceGroup: "group", Location: "westus2", AccessTier: "Cool"},
	}
	s.must(accounts.Create(t.Context(), second))
	s.Await(func() (string, bool) {
		s.must(accounts.Get(t.Context(), client.ObjectKeyFromObject(second), second))
		stalled := meta.FindStatusCondition(second.Status.Conditions, "Stalled")
		return fmt.Sprintf("the Account has %+v", second.Status.Conditions), stalled != nil && stalled.Reason == "AlreadyExists"
	})
	s.must(accounts.Delete(t.Context(), second))
	s.Await(func() (string, bool) {
		return "the Account is still there", apierrors.IsNotFound(accounts.Get(t.Context(), client.ObjectKeyFromObject(second), second))
	})
	s.wantPuts(ourAccountID, 1)
	s.wantDeletes(0)
}
