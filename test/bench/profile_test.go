package bench

import (
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// saveProfiles keeps a process's CPU and heap profiles, if go test was given -artifacts.
// It runs after the measurement, which profiling would disturb.
func saveProfiles(b *testing.B, address string) {
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	for _, profile := range []string{"profile", "heap"} {
		response, err := http.Get("http://" + address + "/debug/pprof/" + profile)
		check(b, err)
		data, err := io.ReadAll(response.Body)
		check(b, err)
		check(b, response.Body.Close())
		check(b, os.WriteFile(filepath.Join(b.ArtifactDir(), profile+".pprof"), data, 0o600))
	}
}
