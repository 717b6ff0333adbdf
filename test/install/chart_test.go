//go:build installers

package install_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/putless/putless/pkg/testenv"
)

const (
	chart = "../../config/chart"
	// Neither the release nor its namespace has the usual name.
	release, releaseHome = "azure", "platform"
	identity             = "azure: {tenantID: " + tenantID + ", clientID: " + clientID + "}\n"
)

func installer(t *testing.T, variable, kubeconfig string, args ...string) *exec.Cmd {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Fatalf("%s is not set: run 'make test-install'", variable)
	}
	cmd := exec.CommandContext(t.Context(), os.Getenv(variable), args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + kubeconfig}
	return cmd
}

func helm(t *testing.T, kubeconfig, values string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := installer(t, "HELM", kubeconfig, append(args, "--namespace", releaseHome)...)
	if values != "" {
		cmd.Args, cmd.Stdin = append(cmd.Args, "--values", "-"), strings.NewReader(values)
	}
	return cmd
}

// example returns the block that a comment names, in a page under docs.
func example(t *testing.T, file, name string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/" + file)
	must(t, err)
	_, rest, found := strings.Cut(string(page), "```yaml\n# "+name+"\n")
	if !found {
		t.Fatalf("docs/%s shows no %s", file, name)
	}
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func (c *cluster) installChart(values string) {
	c.t.Helper()
	c.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: ` + releaseHome + `, labels: {pod-security.kubernetes.io/enforce: restricted}}}`)
	output(c.t, helm(c.t, c.kubeconfig, values, "upgrade", "--install", release, chart))
}

func TestChartInTargetNamespaces(t *testing.T) {
	c := newCluster(t)
	c.addNamespaces("shop", "unlisted", "other")
	c.apply(prometheus)
	values := identity + `
targetNamespaces: [shop, unlisted]
scopes: {shop: [` + testenv.Group + `]}
rules:
  notes.yaml: "[{type: Microsoft.Storage/storageAccounts, ignore: [/tags/note]}]"
metrics: {readers: [{namespace: default, name: prometheus}]}
`
	c.installChart(values)
	c.awaitInstall(releaseHome, release, "shop")
	c.awaitInstall(releaseHome, release, "unlisted")
	azure := c.connectAzure(releaseHome, release)

	c.expectRestricted(releaseHome, release)
	c.expectLeastPrivilege(releaseHome, release)
	c.expectRefused(accountUser(releaseHome, release),
		"list secrets", "get secrets other", "create secrets other", "list armresources.putless.dev other", "create events other",
		"get secrets platform putless-settings", "list secrets platform", "update secrets platform putless-key", "delete secrets platform putless-key",
		"update configmaps platform azure-scopes")

	operator := c.startPod(releaseHome, release)
	id, refused := c.addAccount("shop", "files", ""), c.addAccount("unlisted", "refused", "")
	c.expectCreatedAndRepaired(azure, "shop", "files", id)
	operator.expectGuardedMetrics("azure-metrics")
	c.awaitCondition("unlisted", "refused", "Stalled")
	if counts := azure.CountsFor(refused); counts.Total() > 0 || azure.exchanges.Load() == 0 {
		t.Errorf("a namespace with no scope sent %+v, or workload identity was not used", counts)
	}
	must(t, azure.Edit(id, `{"tags": {"note": "which the chart's rule ignores"}}`))
	c.awaitSyncs(azure, id)

	operator.stop()
	output(t, helm(t, c.kubeconfig, "", "uninstall", release))
	if err := c.get(releaseHome, release, &appsv1.Deployment{}); !apierrors.IsNotFound(err) {
		t.Errorf("after uninstall, the Deployment gives %v", err)
	}
	must(t, c.get(releaseHome, "putless-key", &corev1.Secret{}))
	for _, name := range []string{"armresources.putless.dev", "baselines.putless.dev"} {
		crd := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}}
		if err := c.get("", name, crd); err != nil || crd.DeletionTimestamp != nil {
			t.Fatalf("uninstall deleted the CRD %s: %v", name, err)
		}
	}

	c.installChart(values)
	c.awaitInstall(releaseHome, release, "shop")
	c.awaitInstall(releaseHome, release, "unlisted")
	c.startPod(releaseHome, release)
	c.awaitSyncs(azure, id)
	if puts := azure.CountsFor(id).Puts; puts != 2 {
		t.Errorf("%d PUTs, want one to create, one to repair, and none for the ignored tag or the new release", puts)
	}
	c.expectDeleted(azure, "shop", "files", id)
}

func TestChartWithShards(t *testing.T) {
	c := newCluster(t)
	c.installChart(identity + `shards: [{name: a, selector: putless.dev/shard=a}, {name: rest, selector: "!putless.dev/shard"}]`)
	c.awaitInstall(releaseHome, release, "")
	azure := c.connectAzure(releaseHome, release)
	first, second := c.addAccount("default", "first", "putless.dev/shard: a"), c.addAccount("default", "second", "")

	c.startPod(releaseHome, "azure-a")
	c.awaitSyncs(azure, first)
	if azure.Exists(second) {
		t.Error("one shard made the other's resource")
	}
	c.startPod(releaseHome, "azure-rest")
	c.awaitCondition("default", "second", "Ready")
	var leases coordinationv1.LeaseList
	must(t, c.admin.List(t.Context(), &leases, client.InNamespace(releaseHome)))
	if len(leases.Items) != 2 {
		t.Errorf("%d leases, want one for each shard", len(leases.Items))
	}
}

func TestChartValues(t *testing.T) {
	noCluster := filepath.Join(t.TempDir(), "none")
	output(t, helm(t, noCluster, "", "lint", "--strict", chart))
	output(t, helm(t, noCluster, example(t, "guides/install.md", "values.yaml"), "template", chart))
	for values, want := range map[string]string{
		"scopes: {}":                                              "--scopes-file=",
		"ownCredentialNamespaces: [shop, stock]":                  `"--own-credential-namespaces=shop,stock"`,
		`ownCredentialNamespaces: ["*"]`:                          `"--own-credential-namespaces=*"`,
		"ownCredentialNamespaces: []":                             `"--own-credential-namespaces="`,
		"settingsSecret: azure":                                   `"--reserved-names=azure,release-name-rules,release-name-scopes"`,
		"changeFeed: resource-graph":                              "- --change-feed=resource-graph\n",
		"resources: {limits: {memory: 500Mi}}":                    `value: "450MiB"`,
		"resources: {limits: {memory: 2.5Gi}}":                    `value: "2304MiB"`,
		"env: {GOMEMLIMIT: 1GiB}":                                 `value: "1GiB"`,
		"env: {MAX_CONCURRENT_RECONCILES: 16}":                    `value: "16"`,
		"tolerations: [{key: a}]":                                 "\n      tolerations:\n      - key: a\n",
		"metrics: {serviceMonitor: true, labels: {release: kps}}": "\n    release: kps\nspec:\n",
	} {
		if got := output(t, helm(t, noCluster, values, "template", chart)); !strings.Contains(string(got), want) {
			t.Errorf("%s does not render %q", values, want)
		}
	}
	for _, values := range []string{"targetNamespace: [shop]", "targetNamespaces: ['']", "scopes: [/subscriptions/a]", "shards: [{name: a}]", "rules: {rules.txt: x}", "changeFeed: yes", "ownCredentialNamespaces: [team-*]"} {
		name, _, _ := strings.Cut(values, ":")
		out, err := helm(t, noCluster, values, "template", chart).CombinedOutput()
		if err == nil || !strings.Contains(string(out), name) {
			t.Errorf("%s gave %v: %.300s", values, err, out)
		}
	}
}

// The other tests of the chart prove that it works on this version.
func TestChartAndDocsNameTheVersionUnderTest(t *testing.T) {
	server, err := discovery.NewDiscoveryClientForConfigOrDie(newCluster(t).config).ServerVersion()
	must(t, err)
	oldest := version.MustParse(server.GitVersion)
	page, err := os.ReadFile("../../docs/guides/install.md")
	must(t, err)
	if want := fmt.Sprintf("needs Kubernetes 1.%d or later", oldest.Minor()); !strings.Contains(string(page), want) {
		t.Errorf("docs/guides/install.md does not say %q", want)
	}
	for kubeVersion, works := range map[string]bool{fmt.Sprintf("1.%d.0-gke.1", oldest.Minor()): true, fmt.Sprintf("1.%d.9", oldest.Minor()-1): false} {
		out, err := helm(t, filepath.Join(t.TempDir(), "none"), "", "template", chart, "--kube-version", kubeVersion).CombinedOutput()
		if (err == nil) != works {
			t.Errorf("Kubernetes %s gave %v: %.200s", kubeVersion, err, out)
		}
	}
}

// Argo CD renders a chart and applies the result itself.
func TestChartKeepsTheCRDsFromPruning(t *testing.T) {
	expectSpared(t, output(t, helm(t, filepath.Join(t.TempDir(), "none"), "", "template", chart)), 4)
}

func TestChartCanLeaveOutTheAdmissionPolicy(t *testing.T) {
	for values, crds := range map[string]int{"crds: {admissionPolicy: false}": 2, "crds: {install: false}": 0} {
		expectSpared(t, output(t, helm(t, filepath.Join(t.TempDir(), "none"), values, "template", chart)), crds)
	}
}

func TestChartProtectsASecondReleaseAfterTheFirstIsGone(t *testing.T) {
	c := newCluster(t)
	c.addNamespaces("shop", "stock")
	c.installChart("targetNamespaces: [shop]")
	output(t, installer(t, "HELM", c.kubeconfig, "install", "second", chart, "--namespace=default", "--set=crds.install=false,targetNamespaces={stock}"))
	output(t, helm(t, c.kubeconfig, "", "uninstall", release))

	must(t, c.get("", "putless-protect", &admissionregistrationv1.ValidatingAdmissionPolicy{}))
	must(t, c.get("", "putless-protect", &admissionregistrationv1.ValidatingAdmissionPolicyBinding{}))
	c.awaitProtection()
	c.expectProtected(c.admin.Delete(t.Context(), c.addGroup("stock", "group", protected)), "kubectl -n stock annotate armresource group")
}
