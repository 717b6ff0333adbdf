//go:build unix

package e2e_test

import (
	"bufio"
	"errors"
	"net"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/putless/putless/pkg/testenv"
)

// demoCommand gives the demo the surroundings of a user with a cluster and Azure settings, none of which it may use.
func demoCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), append([]string{"demo"}, args...)...)
	cmd.Env = append(os.Environ(), "USE_EXISTING_CLUSTER=true", "KUBECONFIG=/no/such/file", "AZURE_TARGET_NAMESPACES=elsewhere", "DEFAULT_RECONCILE_POLICY=skip")
	return cmd
}

func TestDemoHoldsAndLeavesNothingBehind(t *testing.T) {
	cmd := demoCommand(t, "--hold")
	cmd.Dir = t.TempDir() // away from the checkout
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	out := ""
	for lines := bufio.NewScanner(stdout); !strings.Contains(out, "targets:") && lines.Scan(); {
		out += lines.Text() + "\n"
	}
	wantText(t, out, "5 PUTs in all", "0 PUTs", "- /properties/allowBlobPublicAccess: false", "+ /properties/allowBlobPublicAccess: true",
		"the condition Drifted says", "putless plan shows", "repaired by 1 PUT", "PUTs saved: ", "and 6 PUTs", "export AZURE_RESOURCE_MANAGER_ENDPOINT=")
	wantReadmeExcerpt(t, out)
	found := regexp.MustCompile(`(?s)and pid (\d+) .*KUBECONFIG='(.*?)'`).FindStringSubmatch(out)
	if found == nil {
		t.Fatalf("the demo ended with %v, and no KUBECONFIG", cmd.Wait())
	}
	config, err := clientcmd.BuildConfigFromFlags("", found[2])
	if err != nil {
		t.Fatal(err)
	}
	apiServer, err := url.Parse(config.Host)
	if err != nil {
		t.Fatal(err)
	}
	if !listening(apiServer.Host) {
		t.Error("the demo holds no API server")
	}

	if err := errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil {
		t.Errorf("Ctrl-C: %v", err)
	}
	operator, _ := strconv.Atoi(found[1])
	if _, err := os.Stat(found[2]); err == nil || listening(apiServer.Host) || syscall.Kill(operator, 0) == nil {
		t.Error("the kubeconfig, the API server or the operator outlived the demo")
	}
}

// wantReadmeExcerpt lets the counts of syncs differ, since on a slow machine some resources get ahead of others.
func wantReadmeExcerpt(t *testing.T, out string) {
	t.Helper()
	readme, err := os.ReadFile("../../README.md")
	excerpt := regexp.MustCompile("(?s)```text\n(.+?)\n```").FindSubmatch(readme)
	if excerpt == nil {
		t.Fatalf("the README shows no output of the demo: %v", err)
	}
	syncs := regexp.MustCompile(`\d+ GETs|saved: \d+`)
	wantText(t, syncs.ReplaceAllString(out, "N"), strings.Split(syncs.ReplaceAllString(string(excerpt[1]), "N"), "\n")...)
}

func listening(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}

func TestDemoRunsAUsersFiles(t *testing.T) {
	out, err := demoCommand(t, "-f", "testdata/user").CombinedOutput()
	if err != nil {
		t.Errorf("the demo failed: %v", err)
	}
	wantText(t, string(out), "left out Deployment web", "syncPeriod and maxAge are set aside", "take it to exist",
		"team-a/vault", "watched", "3 PUTs in all", "repaired by 1 PUT", "PUTs saved: ")
}

func TestDemoBringsTheSampleStackToRest(t *testing.T) {
	out, err := demoCommand(t, "-f", sampleStack).CombinedOutput()
	if err != nil {
		t.Errorf("the demo failed: %v", err)
	}
	wantText(t, string(out), "19 PUTs in all", "0 PUTs", "repaired by 1 PUT")
}

func TestDemoFailsAndShowsWhatIsStuck(t *testing.T) {
	cmd := demoCommand(t, "-f", "-")
	cmd.Stdin = strings.NewReader(`
apiVersion: putless.dev/v1alpha1
kind: ARMResource
metadata: {name: nowhere}
spec: {type: Microsoft.Resources/resourceGroups, apiVersion: "2021-04-01", body: {}}
`)
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Error("the demo passed")
	}
	wantText(t, string(out), "standard input: ARMResource nowhere is not Ready", "Stalled", "location")
}
