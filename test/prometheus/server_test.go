//go:build prometheus

package prometheus_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/putless/putless/pkg/testenv"
)

const scrapeInterval = time.Second

// server is a running Prometheus.
type server struct {
	t   *testing.T
	url string
}

func startPrometheus(t *testing.T, target string) *server {
	t.Helper()
	rules, err := filepath.Abs(rulesPath)
	must(t, err)
	dir, address := t.TempDir(), testenv.ReserveAddress(t)
	config := filepath.Join(dir, "prometheus.yaml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, `
global: {scrape_interval: %[1]s, evaluation_interval: %[1]s}
rule_files: [%q]
scrape_configs: [{job_name: putless, static_configs: [{targets: [%q]}]}]
`, scrapeInterval, rules, target), 0o600))
	start(t, nil, "prometheus", "--config.file="+config, "--storage.tsdb.path="+filepath.Join(dir, "data"), "--web.listen-address="+address)
	return &server{t: t, url: "http://" + address}
}

// start runs a program until the test ends.
func start(t *testing.T, variables []string, program string, args ...string) {
	t.Helper()
	var output bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env, cmd.Stderr = variables, &output
	must(t, cmd.Start())
	t.Cleanup(func() {
		if err := cmd.Wait(); cmd.ProcessState.Exited() || t.Failed() {
			t.Errorf("%s ended with %v:\n%s", program, err, &output)
		}
	})
}

// point is a value, which the API sends as [time, "value"].
type point float64

func (p *point) UnmarshalJSON(data []byte) error {
	var pair [2]json.RawMessage
	if err := json.Unmarshal(data, &pair); err != nil {
		return err
	}
	value, err := strconv.ParseFloat(string(bytes.Trim(pair[1], `"`)), 64)
	*p = point(value)
	return err
}

type series struct {
	Metric map[string]string
	// An instant query sets Value, and a range query Values.
	Value  point
	Values []point
}

func get[T any](s *server, path string, params url.Values) (data T, err error) {
	req, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+"/api/v1/"+path+"?"+params.Encode(), nil)
	if err != nil {
		return data, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return data, err
	}
	defer resp.Body.Close()
	var reply struct {
		Error string
		Data  T
	}
	if err = json.NewDecoder(resp.Body).Decode(&reply); err == nil && reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply.Data, err
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339Nano) }

func (s *server) query(expr string, at time.Time) ([]series, error) {
	data, err := get[struct{ Result []series }](s, "query", url.Values{"query": {expr}, "time": {stamp(at)}})
	return data.Result, err
}

func (s *server) queryRange(expr string, from, to time.Time) ([]series, error) {
	data, err := get[struct{ Result []series }](s, "query_range",
		url.Values{"query": {expr}, "start": {stamp(from)}, "end": {stamp(to)}, "step": {scrapeInterval.String()}})
	return data.Result, err
}

// value returns that of a query with one series.
func (s *server) value(expr string, at time.Time) (float64, error) {
	result, err := s.query(expr, at)
	if err != nil || len(result) != 1 {
		return 0, errors.Join(fmt.Errorf("%s has %d series, want 1", expr, len(result)), err)
	}
	return float64(result[0].Value), nil
}
