package operator

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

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
	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/controlplane"
	"github.com/putless/putless/pkg/operator/armresource"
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
// absent is read from a Secret or ConfigMap that does not exist.
const absent = "(absent)"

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
			SubscriptionID: armtest.Subscription, Options: reconciler.Options{SyncPeriod: reconciler.Never}, LeaderElect: true,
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

	resource := func(name, fields string) *v1alpha1.ARMResource {
		obj := &v1alpha1.ARMResource{ObjectMeta: named(name)}
		must(t, yaml.UnmarshalStrict([]byte(`{apiVersion: "2024-01-01", `+fields+"}"), &obj.Spec))
		return obj
	}
	exported := func(target client.Object, key string) string {
		current := target.DeepCopyObject().(client.Object)
		if err := admin.Get(ctx, client.ObjectKeyFromObject(target), current); err != nil {
			must(t, client.IgnoreNotFound(err))
			return absent
		}
		return string(armresource.DataOf(current)[key])
	}
	account := resource("account", `type: Microsoft.Storage/storageAccounts, parent: {name: rg},
		body: {location: westus2, kind: StorageV2, sku: {name: Standard_LRS}},
		valuesFrom: [{path: /tags/user, secretKeyRef: {name: db, key: user}}, {path: /tags/team, resourceRef: {name: rg, path: /tags/team}}],
		exports: [{secretName: conn, key: key, path: /keys/0/value, action: listKeys}, {configMapName: info, key: id, path: /id}]`)
	group := resource("rg", "type: Microsoft.Resources/resourceGroups, body: {location: westus2, tags: {team: a}}")
	secret, conn, info := &corev1.Secret{ObjectMeta: named("db"), StringData: map[string]string{"user": "admin"}}, &corev1.Secret{ObjectMeta: named("conn")}, &corev1.ConfigMap{ObjectMeta: named("info")}
	patch := func(obj client.Object, text string) {
		t.Helper()
		must(t, admin.Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(text))))
	}
	for _, obj := range []client.Object{account, group, secret} {
		must(t, admin.Create(ctx, obj))
	}
	eventually(t, "the account is Ready", func() bool {
		return admin.Get(ctx, client.ObjectKeyFromObject(account), account) == nil && armresource.IsReady(account)
	})
	id, key := account.Status.ID, exported(conn, "key")
	if key == "" || key == absent || exported(info, "id") != id {
		t.Fatal("Ready without its exports")
	}

	patch(secret, `{"stringData":{"user":"root"}}`)
	eventually(t, "the Secret's change arrives", func() bool { return azure.Value(id, "/tags/user") == "root" })
	patch(group, `{"spec":{"body":{"tags":{"team":"b"}}}}`)
	eventually(t, "the source's change arrives", func() bool { return azure.Value(id, "/tags/team") == "b" })

	must(t, admin.Delete(ctx, conn))
	eventually(t, "a deleted export is back", func() bool { return exported(conn, "key") == key })
	patch(conn, `{"stringData":{"key":"edited"}}`)
	eventually(t, "an edited export is back", func() bool { return exported(conn, "key") == key })
	patch(account, `{"spec":{"exports":null}}`)
	eventually(t, "dropped exports are gone", func() bool { return exported(conn, "key") == absent && exported(info, "id") == absent })
	if puts := azure.CountsFor(id).Puts; puts != 3 {
		t.Errorf("%d PUTs, want one to create and one for each of two changes", puts)
	}

	must(t, admin.Delete(ctx, account))
	eventually(t, "the account is deleted", func() bool { return !azure.Exists(id) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
}

func testScheme(t *testing.T) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	return scheme
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }
