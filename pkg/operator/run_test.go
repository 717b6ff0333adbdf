package operator

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/controlplane"
	"github.com/putless/putless/pkg/reconciler"
)

type noCredential struct{}

func (noCredential) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{}, errors.New("no identity")
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	check := func(context.Context) (bool, error) { return done(), nil }
	if err := wait.PollUntilContextTimeout(t.Context(), 25*time.Millisecond, time.Minute, true, check); err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}

// TestRun sets an operator up step by step under the generated role. It never syncs by the clock,
// so only a watch can cause what follows creation.
func TestRun(t *testing.T) {
	if testing.Short() {
		t.Skip("needs an API server")
	}
	log.SetLogger(logr.Discard())
	ctx := t.Context()
	plane, err := controlplane.Start(ctx, controlplane.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, plane.Stop()) })
	admin, err := client.New(plane.Config, client.Options{Scheme: testScheme(t)})
	must(t, err)
	user, err := plane.AddUser("putless")
	must(t, err)
	azure := armtest.Start(t, armtest.Options{OperationTime: -1})
	cfg := Config{
		Kubernetes: user, Credential: noCredential{}, Registerer: prometheus.NewRegistry(),
		ARM: arm.Options{Endpoint: azure.URL(), Transport: azure.Client()},
		Settings: Settings{
			Namespace: "default", TargetNamespaces: []string{"default", "kube-public"},
			SubscriptionID: armtest.Subscription, SyncPeriod: reconciler.Never, LeaderElect: true,
		},
	}

	wantError(t, Run(ctx, cfg), "putless manifests --crds")
	_, err = envtest.InstallCRDs(plane.Config, envtest.CRDInstallOptions{Paths: []string{"../../config/crd"}, MaxTime: time.Minute})
	must(t, err)
	wantError(t, Run(ctx, cfg), "the operator's account may not")
	t.Run("access", func(t *testing.T) { testAccess(t, plane, admin) })

	manifest, err := config.FS.ReadFile("rbac/role.yaml")
	must(t, err)
	role := &rbacv1.ClusterRole{}
	must(t, yaml.Unmarshal(manifest, role))
	must(t, admin.Create(ctx, role))
	must(t, admin.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "putless"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: "putless"}},
	}))
	eventually(t, "the role applies", func() bool {
		api, err := client.New(user, client.Options{Scheme: admin.Scheme()})
		return err == nil && checkAccess(ctx, api, &Config{Settings: Settings{Namespace: "default"}}, unshardedLease) == nil
	})
	wantError(t, Run(ctx, cfg), "cannot get an Azure token: no identity")

	cfg.Credential = armtest.Credential{}
	stopped := make(chan error)
	go func() { stopped <- Run(ctx, cfg) }()
	t.Cleanup(func() { must(t, <-stopped) })

	account := resource(t, "account", `type: Microsoft.Storage/storageAccounts, parent: {name: rg},
		body: {location: westus2, kind: StorageV2, sku: {name: Standard_LRS}},
		valuesFrom: [{path: /tags/user, secretKeyRef: {name: db, key: user}}, {path: /tags/team, resourceRef: {name: rg, path: /tags/team}}],
		exports: [{secretName: conn, key: key, path: /keys/0/value, action: listKeys}, {configMapName: info, key: id, path: /id}]`)
	group := resource(t, "rg", "type: Microsoft.Resources/resourceGroups, body: {location: westus2, tags: {team: a}}")
	secret, conn, info := dbSecret(), dataRef{secretKind, "conn"}, dataRef{configMapKind, "info"}
	patch := func(obj client.Object, text string) {
		t.Helper()
		must(t, admin.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(text))))
	}
	for _, obj := range []client.Object{account, group, secret} {
		must(t, admin.Create(ctx, obj))
	}
	eventually(t, "the account is Ready", func() bool {
		return admin.Get(ctx, client.ObjectKeyFromObject(account), account) == nil && isReady(account)
	})
	id, key := account.Status.ID, held(t, admin, conn)["key"]
	if key == "" || held(t, admin, info)["id"] == "" {
		t.Fatal("Ready without its exports")
	}

	patch(secret, `{"stringData":{"user":"root"}}`)
	eventually(t, "the Secret's change arrives", func() bool { return azure.Value(id, "/tags/user") == "root" })
	patch(group, `{"spec":{"body":{"tags":{"team":"b"}}}}`)
	eventually(t, "the source's change arrives", func() bool { return azure.Value(id, "/tags/team") == "b" })

	must(t, admin.Delete(ctx, conn.object("default")))
	eventually(t, "a deleted export is back", func() bool { return held(t, admin, conn)["key"] == key })
	patch(conn.object("default"), `{"stringData":{"key":"edited"}}`)
	eventually(t, "an edited export is back", func() bool { return held(t, admin, conn)["key"] == key })
	patch(account, `{"spec":{"exports":null}}`)
	eventually(t, "dropped exports are gone", func() bool { return held(t, admin, conn) == nil && held(t, admin, info) == nil })
	if puts := azure.CountsFor(id).Puts; puts != 3 {
		t.Errorf("%d PUTs, want one to create and one for each of two changes", puts)
	}

	must(t, admin.Delete(ctx, account))
	eventually(t, "the account is deleted", func() bool { return !azure.Exists(id) })
}
