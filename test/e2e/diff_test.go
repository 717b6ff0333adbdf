package e2e_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/testenv"
)

// inspect runs a command on an object, and checks its exit code and that it sent Azure nothing but GETs.
func inspect(t *testing.T, env *testenv.Env, code int, args ...string) string {
	t.Helper()
	variables, err := env.Azure.Environment(filepath.Join(t.TempDir(), "ca.pem"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--namespace=") }) {
		cmd.Args = append(cmd.Args, "-n", env.Namespace)
	}
	cmd.Env = slices.Concat(variables, []string{
		"KUBECONFIG=" + testenv.Kubeconfig(), "POD_NAMESPACE=" + env.Config.Namespace,
		"AZURE_TARGET_NAMESPACES=" + strings.Join(env.Config.TargetNamespaces, ","), // Other tests have objects for the same IDs.
	})
	before := env.Azure.Counts()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		t.Errorf("%s ended with %v, want exit code %d:\n%s", args, err, code, out)
	}
	if sent := env.Azure.Counts().Since(before); sent.Total() != sent.Gets+sent.Lists {
		t.Errorf("%s sent Azure %+v", args, sent)
	}
	return string(out)
}

func stoppedDatabase(t *testing.T) *testenv.Env {
	t.Helper()
	env := testenv.New(t)
	env.SetSecret("admin", "password", "first-password")
	env.Start()
	env.Create("database", database)
	env.ExpectRest("database", 1)
	env.Stop()
	return env
}

func TestDiffExplainsAnObjectAndWritesNothing(t *testing.T) {
	env := stoppedDatabase(t)
	version := env.Get("database").ResourceVersion
	wantText(t, inspect(t, env, 0, "diff", "database"), "would not PUT", "ignore /properties/backup/earliestRestoreDate  (")

	env.Edit(databaseID, `{"tags": {"team": "other", "note": "it is first-password"}}`)
	out := inspect(t, env, 1, "diff", "database")
	wantText(t, out, "would PUT\nDrift", "/tags/team\n    - \"shop\"\n    + \"other\"", "/tags/note\n    + \"(sensitive)\"")

	env.SetSecret("admin", "password", "second-password")
	env.Edit(databaseID, `{"tags": {"note": null}}`)
	out += inspect(t, env, 1, "diff", "database", "-o", "json")
	wantText(t, out, `"reason":"RequestChanged"`)
	if strings.Contains(out, "-password") {
		t.Errorf("a password is shown:\n%s", out)
	}

	wantText(t, inspect(t, env, 2, "diff", "nothing"), `no ARMResource "nothing"`)
	if got := env.Get("database").ResourceVersion; got != version {
		t.Errorf("the object went from version %s to %s", version, got)
	}
}

func TestDiffResolvesReferences(t *testing.T) {
	env := atRest(t)
	env.Create("copy", routes+"valuesFrom: [{path: /tags/copied, resourceRef: {name: routes, path: /tags/team}}]")
	env.ExpectRest("copy", 1)
	env.Stop()
	inspect(t, env, 0, "diff", "copy")

	env.Edit(routesID, `{"tags": {"team": "other"}}`)
	wantText(t, inspect(t, env, 2, "diff", "copy"), `ARMResource "routes" has changed in Azure`)
	env.Patch("routes", "spec: {body: {tags: {team: other}}}")
	env.Patch("copy", `metadata: {annotations: {putless.dev/paused: "true"}}`)
	env.Start()
	env.AwaitReady("routes")
	env.Stop()
	env.Patch("copy", "metadata: {annotations: {putless.dev/paused: null}}")
	wantText(t, inspect(t, env, 1, "diff", "copy"), "RequestChanged", "/tags/copied\n    - \"shop\"\n    + \"other\"")
}

func TestDiffDoesNotCreateTheKey(t *testing.T) {
	env := testenv.New(t)
	env.Create("routes", routes)
	wantText(t, inspect(t, env, 1, "diff", "routes", "--operator-namespace", env.Namespace), "has no Secret putless-key", "NotFound")

	var secrets corev1.SecretList
	if err := env.Client.List(t.Context(), &secrets); err != nil || len(secrets.Items) > 0 {
		t.Errorf("the namespace has %d Secrets: %v", len(secrets.Items), err)
	}
}

func TestDiffWithoutAccessToSecretsComparesDeclaredValues(t *testing.T) {
	env := stoppedDatabase(t)
	kubeconfig := viewerKubeconfig(t, env)
	wantText(t, inspect(t, env, 0, "diff", "database", "--kubeconfig", kubeconfig), "may not read the Secret putless-key")

	env.Edit(databaseID, `{"tags": {"team": "other"}}`)
	wantText(t, inspect(t, env, 1, "diff", "database", "--kubeconfig", kubeconfig), "Not as declared", "/tags/team\n    - \"other\"\n    + \"shop\"")
}

// viewerKubeconfig is for a user who may read the ARMResources of the test, and nothing else.
func viewerKubeconfig(t *testing.T, env *testenv.Env) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	connect := func(kubeconfig string) *kubernetes.Clientset {
		config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
		check(err)
		return kubernetes.NewForConfigOrDie(config)
	}
	rbac, name := connect(testenv.Kubeconfig()).RbacV1(), metav1.ObjectMeta{Name: "viewer"}
	_, err := rbac.Roles(env.Namespace).Create(t.Context(), &rbacv1.Role{
		ObjectMeta: name, Rules: []rbacv1.PolicyRule{{APIGroups: []string{"putless.dev"}, Resources: []string{"armresources"}, Verbs: []string{"get", "list"}}},
	}, metav1.CreateOptions{})
	check(err)
	_, err = rbac.RoleBindings(env.Namespace).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: name.Name}},
	}, metav1.CreateOptions{})
	check(err)

	config, err := clientcmd.LoadFromFile(testenv.Kubeconfig())
	check(err)
	for _, user := range config.AuthInfos {
		user.Impersonate = name.Name
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	check(clientcmd.WriteToFile(*config, path))

	viewer := connect(path).RESTClient()
	env.Await(func() (string, bool) {
		err := viewer.Get().AbsPath("/apis/putless.dev/v1alpha1/namespaces", env.Namespace, "armresources/database").Do(t.Context()).Error()
		return "the role is not in force", err == nil
	})
	return path
}

func TestSuggestedRuleEndsARepairedDrift(t *testing.T) {
	env := atRestWithRules(t, "")
	env.Edit(routesID, ownerTagged)
	env.ExpectRest("routes", 2)

	changeRules(env, func() { inspect(t, env, 0, "rules", "suggest", "routes", "--out", env.Config.RulesDir) })
	if out, err := exec.CommandContext(t.Context(), testenv.Binary(t), "rules", "lint", env.Config.RulesDir).CombinedOutput(); err != nil {
		t.Errorf("rules lint: %v\n%s", err, out)
	}
	env.Edit(routesID, ownerTagged)
	env.AwaitSyncs(routesID, 2)
	env.ExpectRest("routes", 2)
}
