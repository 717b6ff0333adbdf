package controlplane

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// fetcher stands in for micromamba and for go run setup-envtest: it makes both programs under the directory it is given.
const fetcher = `
while [ $# -gt 0 ]; do case $1 in --prefix|--bin-dir) dir=$2/bin;; esac; shift; done
mkdir -p "$dir"
for p in kube-apiserver etcd; do printf '#!/bin/sh\necho %s\n' "${0##*/}" >"$dir/$p"; chmod +x "$dir/$p"; done
echo "$dir"`

// bareMachine leaves the search a few shell tools, an empty cache, and the given scripts by path. PATH is bin.
func bareMachine(t *testing.T, scripts map[string]string) {
	t.Helper()
	root := filepath.Join(t.TempDir(), "a home")
	for _, dir := range []string{"bin", "assets"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, tool := range strings.Fields("bash chmod cp mkdir mktemp mv rm sed tail") {
		path, err := exec.LookPath(tool)
		if err == nil {
			err = os.Symlink(path, filepath.Join(root, "bin", tool))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(root, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", filepath.Join(root, "bin"))
	t.Setenv("KUBEBUILDER_ASSETS", filepath.Join(root, "assets"))
	t.Setenv("XDG_CACHE_HOME", filepath.Join(root, "cache"))
}

// wantSource runs the search, and checks where both programs say that they came from.
func wantSource(t *testing.T, want string) {
	t.Helper()
	var progress strings.Builder
	found, err := find(t.Context(), &progress)
	if err != nil {
		t.Errorf("%v\n%s", err, &progress)
		return
	}
	for _, program := range []string{found.apiServer, found.etcd} {
		out, err := exec.Command(program).Output()
		if got := strings.TrimSpace(string(out)); err != nil || got != want {
			t.Errorf("%s came from %q (%v), want %q", program, got, err, want)
		}
	}
}

func TestFindTakesTheFirstSourceThatWorks(t *testing.T) {
	for want, scripts := range map[string]map[string]string{
		"assets": {
			"assets/kube-apiserver": "echo assets", "assets/etcd": "echo assets",
			"bin/kube-apiserver": "echo path", "bin/etcd": "echo path",
		},
		"path": {
			"assets/kube-apiserver": "exit 1", "assets/etcd": "echo assets",
			"bin/kube-apiserver": "echo path", "bin/etcd": "echo path", "bin/micromamba": fetcher,
		},
		"micromamba": {"bin/etcd": "echo path", "bin/micromamba": fetcher, "bin/go": fetcher},
		"go":         {"bin/micromamba": "exit 1", "bin/go": fetcher},
	} {
		t.Run(want, func(t *testing.T) {
			bareMachine(t, scripts)
			wantSource(t, want)
		})
	}
}

func TestConcurrentSearchesFillTheCache(t *testing.T) {
	bareMachine(t, map[string]string{"bin/micromamba": fetcher})
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { wantSource(t, "micromamba") })
	}
	wg.Wait()

	if err := os.Remove(filepath.Join(os.Getenv("PATH"), "micromamba")); err != nil {
		t.Fatal(err)
	}
	wantSource(t, "micromamba")
}

func TestFindSaysWhatItTried(t *testing.T) {
	bareMachine(t, map[string]string{"bin/go": "echo no route to host >&2; exit 1"})
	var progress strings.Builder
	if found, err := find(t.Context(), &progress); err == nil {
		t.Fatalf("found %v on a machine with nothing", found)
	}
	for _, want := range []string{"KUBEBUILDER_ASSETS", "micromamba is not installed", "no route to host", "Put both programs on PATH"} {
		if !strings.Contains(progress.String(), want) {
			t.Errorf("the message lacks %q:\n%s", want, &progress)
		}
	}
}
