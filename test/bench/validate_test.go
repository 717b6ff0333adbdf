package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/rules/knowntypes"
	"github.com/putless/putless/pkg/testenv"
)

// BenchmarkValidate checks 1,000 files of 50 types, with recorded bodies, against schemas that an earlier run has downloaded.
func BenchmarkValidate(b *testing.B) {
	const files, types, mostSeconds, mostMiB = 1_000, 50, 2, 200
	corpus := os.Getenv("PUTLESS_CORPUS")
	if corpus == "" {
		b.Skip("skipped: set PUTLESS_CORPUS")
	}
	schemas, manifests := b.TempDir(), b.TempDir()
	check(b, exec.CommandContext(b.Context(), "tar", "-xf", filepath.Join(corpus, "types.tar.xz"), "-C", schemas).Run())
	cases, err := exec.CommandContext(b.Context(), "gzip", "-dc", filepath.Join(corpus, "cases.jsonl.gz")).Output()
	check(b, err)
	var specs []string
	seen := map[string]bool{}
	for decoder := json.NewDecoder(bytes.NewReader(cases)); len(specs) < types; {
		var c struct {
			ID, APIVersion string
			Desired        json.RawMessage
		}
		check(b, decoder.Decode(&c))
		if id, err := arm.ParseID(c.ID); err == nil && strings.Count(id.Type(), "/") == 1 && knowntypes.APIVersion(id.Type()) != "" && !seen[id.Type()] {
			seen[id.Type()] = true
			specs = append(specs, fmt.Sprintf(`{"type": %q, "apiVersion": %q, "parent": {"id": %q}, "body": %s}`, id.Type(), c.APIVersion, testenv.Group, c.Desired))
		}
	}
	for n := range files {
		text, err := yaml.JSONToYAML(fmt.Appendf(nil, `{"apiVersion": "putless.dev/v1alpha1", "kind": "ARMResource", "metadata": {"name": "name%d"}, "spec": %s}`, n, specs[n%types]))
		check(b, err)
		check(b, os.WriteFile(filepath.Join(manifests, fmt.Sprint(n, ".yaml")), text, 0o600))
	}

	server, putless, cache := httptest.NewServer(http.FileServer(http.Dir(schemas))), build(b, "../../cmd/putless"), b.TempDir()
	validate := func() (seconds, peak float64) {
		cmd, started := exec.CommandContext(b.Context(), putless, "validate", "-f", manifests, "--schemas", server.URL+"/generated", "--cache-dir", cache), time.Now()
		var output strings.Builder
		cmd.Stdout = &output
		check(b, cmd.Start())
		// The Maxrss that Wait reports is of no use: Linux starts it at the peak of this process.
		for mib, err := 0.0, error(nil); err == nil; mib, err = statusMiB(cmd.Process, "VmHWM") {
			peak = mib
			time.Sleep(time.Millisecond)
		}
		_ = cmd.Wait() // A recorded body may have an error.
		if text := output.String(); peak == 0 || !strings.Contains(text, fmt.Sprint("ARMResources: ", files)) || strings.Contains(text, "cannot be fetched") {
			b.Fatalf("peak of %.0f MiB, and output:\n%.2000s", peak, text)
		}
		return time.Since(started).Seconds(), peak
	}
	defer server.Close()
	validate()
	seconds, peak := validate()
	printRow("Validating", number(files), number(types), fmt.Sprintf("%.1f s", seconds), mebibytes(peak))
	if seconds >= mostSeconds || peak >= mostMiB {
		b.Errorf("it took %.2f s and %.0f MiB, and may take %d and %d", seconds, peak, mostSeconds, mostMiB)
	}
}
