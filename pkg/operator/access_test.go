package operator

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/kube/controlplane"
)

// testAccess is a part of TestRun, whose API server it shares.
func testAccess(t *testing.T, plane *controlplane.Plane, admin client.Client) {
	ctx := t.Context()
	user, err := plane.AddUser("narrow")
	must(t, err)
	api, err := client.New(user, client.Options{Scheme: admin.Scheme()})
	must(t, err)
	rule := func(group, resources, verbs string, names ...string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: strings.Fields(resources), Verbs: strings.Fields(verbs), ResourceNames: names}
	}
	grant := func(namespace, name string, rules ...rbacv1.PolicyRule) {
		meta := named(name)
		meta.Namespace = namespace
		must(t, admin.Create(ctx, &rbacv1.Role{ObjectMeta: meta, Rules: rules}))
		must(t, admin.Create(ctx, &rbacv1.RoleBinding{
			ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "narrow"}},
		}))
	}
	var logged string
	cfg := Config{
		Logger: funcr.New(func(_, args string) { logged += args }, funcr.Options{}),
		Settings: Settings{
			Namespace: "kube-public", TargetNamespaces: []string{"gone", "default"},
			LeaderElect: true, MetricsSecure: true, MetricsAddress: ":8443",
		},
	}
	check := func() error { return checkAccess(ctx, api, &cfg, unshardedLease) }

	err = check()
	for _, want := range []string{
		`get, list, watch, patch armresources.putless.dev in the namespace "gone"`,
		`patch armresources.putless.dev/status in the namespace "default"`,
		`create, patch events.events.k8s.io in the namespace "default"`,
		`get, update leases.coordination.k8s.io "putless-operator" in the namespace "kube-public", for --leader-elect`,
		"create tokenreviews.authentication.k8s.io in the whole cluster, for --metrics-secure",
		"create subjectaccessreviews.authorization.k8s.io",
	} {
		wantError(t, err, want)
	}

	cfg.MetricsSecure = false
	grant("kube-public", "own", rule("", "secrets", "get", "putless-key"),
		rule("coordination.k8s.io", "leases", "create"), rule("coordination.k8s.io", "leases", "get update", unshardedLease))
	grant("default", "read", rule("putless.dev", "armresources", "get list watch"), rule("", "secrets configmaps", "list watch"))
	eventually(t, "only the verb that lacks is named, and no namespace is left", func() bool {
		err := check()
		return err != nil && !strings.Contains(err.Error(), "kube-public") &&
			strings.Contains(err.Error(), "\n  "+`patch armresources.putless.dev in the namespace "default"`)
	})

	grant("default", "write", rule("putless.dev", "armresources armresources/status", "patch"), rule("events.k8s.io", "events", "create patch"))
	eventually(t, "one namespace is enough", func() bool { return check() == nil })
	if !slices.Equal(cfg.TargetNamespaces, []string{"default"}) || !strings.Contains(logged, `"namespace"="gone"`) || !strings.Contains(logged, "RoleBinding") {
		t.Errorf("watching %q, and logged %s", cfg.TargetNamespaces, logged)
	}
}
