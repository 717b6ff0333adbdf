package proxy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A busy node runs out of inotify instances, and a sidecar that needed one would keep its pod from being ready.
func TestTheProxyNeedsNoInotify(t *testing.T) {
	newScene(t).start()
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	must(t, err)
	if len(descriptors) == 0 {
		t.Fatal("no open file was found")
	}
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.Contains(target, "inotify") { // It may have been closed since.
			t.Errorf("%s is %s", descriptor, target)
		}
	}
}
