package install_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

const prometheus = `
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: default, name: prometheus}
`

func TestManifests(t *testing.T) {
	const home = "putless-system"
	c := newCluster(t)
	c.apply(string(output(t, putless(t, "manifests", "--own-credential-namespaces=shop"))))
	c.addNamespaces("shop")
	c.awaitInstall(home, "putless", "")
	azure := c.connectAzure(home, "putless", "AZURE_TENANT_ID="+tenantID, "AZURE_CLIENT_ID="+clientID)

	c.expectRestricted(home, "putless")
	c.expectLeastPrivilege(home, "putless")

	if !c.allows(accountUser(home, "putless"), "create serviceaccounts/token shop aso-workload") {
		t.Error("the operator may not request the token that a namespace's workload identity needs")
	}

	leader := c.startPod(home, "putless")
	first := c.awaitLeader(home, "")
	standby := c.startPod(home, "putless")
	if azure.exchanges.Load() < 2 {
		t.Error("the pods did not sign in by workload identity")
	}

	id := c.addAccount("shop", "files", "")
	c.expectCreatedAndRepaired(azure, "shop", "files", id)

	c.apply(prometheus + `---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: prometheus}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: putless-metrics-reader}
subjects: [{kind: ServiceAccount, namespace: default, name: prometheus}]`)
	if metrics := leader.expectGuardedMetrics("putless-metrics"); !strings.Contains(metrics, "putless_puts_saved_total{") {
		t.Errorf("the leader has saved no PUT:\n%s", metrics)
	}
	if metrics := standby.expectGuardedMetrics("putless-metrics"); strings.Contains(metrics, "putless_puts_saved_total{") {
		t.Errorf("the standby syncs too:\n%s", metrics)
	}

	leader.stop()
	c.awaitLeader(home, first)
	c.awaitSyncs(azure, id)
	if puts := azure.CountsFor(id).Puts; puts != 2 {
		t.Errorf("%d PUTs, want one to create, one to repair and none for the new leader", puts)
	}
	c.expectDeleted(azure, "shop", "files", id)
}

// expectRestricted shows that the namespace enforces the profile, which startPod then passes.
func (c *cluster) expectRestricted(namespace, deployment string) {
	c.t.Helper()
	lax := c.podOf(namespace, deployment)
	lax.Spec.SecurityContext.SeccompProfile = nil // which the baseline profile allows
	if err := c.admin.Create(c.t.Context(), lax); !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), `PodSecurity "restricted`) {
		c.t.Errorf("a pod with no seccomp profile got %v", err)
	}
}

func (c *cluster) expectLeastPrivilege(namespace, account string) {
	c.t.Helper()
	c.expectRefused(accountUser(namespace, account),
		"create armresources.putless.dev shop",
		"delete armresources.putless.dev shop",
		"get baselines.putless.dev "+namespace,
		"get leases.coordination.k8s.io shop",
		"create leases.coordination.k8s.io shop",
		"update leases.coordination.k8s.io kube-system",
		"delete leases.coordination.k8s.io "+namespace,
		"deletecollection secrets shop",
		"create pods "+namespace,
		"patch deployments.apps "+namespace,
		"create serviceaccounts/token "+namespace,
		"create serviceaccounts/token "+namespace+" "+account,
		"create serviceaccounts/token shop default",
		"create rolebindings.rbac.authorization.k8s.io "+namespace,
		"patch customresourcedefinitions.apiextensions.k8s.io",
		"patch namespaces",
		"list nodes",
	)
}

func (c *cluster) awaitLeader(namespace, former string) (holder string) {
	c.t.Helper()
	eventually(c.t, "the lease has a new holder", func() bool {
		var lease coordinationv1.Lease
		must(c.t, client.IgnoreNotFound(c.get(namespace, "putless-operator", &lease)))
		holder = ptr.Deref(lease.Spec.HolderIdentity, "")
		return holder != "" && holder != former
	})
	return holder
}

func (c *cluster) expectCreatedAndRepaired(azure *azure, namespace, name, id string) {
	c.t.Helper()
	c.awaitCondition(namespace, name, "Ready")
	var (
		secret    corev1.Secret
		configMap corev1.ConfigMap
	)
	must(c.t, c.get(namespace, name, &secret))
	must(c.t, c.get(namespace, name, &configMap))
	key := string(secret.Data["key"])
	if key == "" || !strings.EqualFold(configMap.Data["id"], id) {
		c.t.Errorf("the exports are %q and %q", secret.Data, configMap.Data)
	}
	secret.Data["key"] = []byte("edited")
	must(c.t, c.admin.Update(c.t.Context(), &secret))
	eventually(c.t, "the export is put back", func() bool { return c.get(namespace, name, &secret) == nil && string(secret.Data["key"]) == key })

	must(c.t, azure.Edit(id, `{"tags": {"team": "other"}}`))
	eventually(c.t, "the drift is repaired", func() bool { return azure.Value(id, "/tags/team") == "shop" })
	eventually(c.t, "the drift has its event", func() bool {
		var events eventsv1.EventList
		must(c.t, c.admin.List(c.t.Context(), &events, client.InNamespace(namespace)))
		return slices.ContainsFunc(events.Items, func(e eventsv1.Event) bool { return e.Reason == "DriftDetected" })
	})
	c.awaitSyncs(azure, id)
}

func (c *cluster) expectDeleted(azure *azure, namespace, name, id string) {
	c.t.Helper()
	must(c.t, c.admin.Delete(c.t.Context(), c.awaitCondition(namespace, name, "Ready")))
	eventually(c.t, name+" is gone", func() bool { return apierrors.IsNotFound(c.get(namespace, name, &v1alpha1.ARMResource{})) })
	if azure.Exists(id) {
		c.t.Errorf("Azure still has %s", id)
	}
}

// expectGuardedMetrics returns what the account default/prometheus reads, which no other may.
func (p *pod) expectGuardedMetrics(service string) (metrics string) {
	p.t.Helper()
	reader := p.token("default", "prometheus", authenticationv1.TokenRequestSpec{})
	eventually(p.t, "the reader gets the metrics", func() bool {
		var code int
		code, metrics = p.scrape(service, reader)
		return code == http.StatusOK
	})
	for token, want := range map[string]int{"": http.StatusUnauthorized, p.boundToken(): http.StatusForbidden} {
		if code, body := p.scrape(service, token); code != want {
			p.t.Errorf("got %d, want %d: %.200s", code, want, body)
		}
	}
	return metrics
}
