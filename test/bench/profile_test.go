package bench

import (
	"flag"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/putless/putless/pkg/testenv"
)

// profiles keeps an operator's CPU and heap profiles, if go test was given -artifacts.
// Otherwise the operator runs as installed, without the sampling that profiles need.
type profiles struct {
	b       *testing.B
	address string // "0" for none
}

func newProfiles(b *testing.B) profiles {
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return profiles{b, "0"}
	}
	return profiles{b, testenv.ReserveAddress(b)}
}

func (p profiles) flag() string { return "--pprof-bind-address=" + p.address }

// save belongs after the measurement, which profiling would disturb.
func (p profiles) save() {
	if p.address == "0" {
		return
	}
	for _, profile := range []string{"profile", "heap"} {
		response, err := http.Get("http://" + p.address + "/debug/pprof/" + profile)
		check(p.b, err)
		data, err := io.ReadAll(response.Body)
		check(p.b, err)
		check(p.b, response.Body.Close())
		check(p.b, os.WriteFile(filepath.Join(p.b.ArtifactDir(), profile+".pprof"), data, 0o600))
	}
}
