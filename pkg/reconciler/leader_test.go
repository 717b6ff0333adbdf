package reconciler

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

func TestOnlyALapsedLeaseRefusesWrites(t *testing.T) {
	const leases, events = "/apis/coordination.k8s.io/v1/namespaces/n/leases/l", "/api/v1/namespaces/n/events"
	synctest.Test(t, func(t *testing.T) {
		var status int
		server := wrappedTransport{send: func(*http.Request, http.RoundTripper) (*http.Response, error) {
			return &http.Response{StatusCode: status, Body: http.NoBody}, nil
		}}
		opts := manager.Options{LeaseDuration: new(time.Minute)}
		fenced := FenceLeader(&rest.Config{}, &opts)
		send := func(config *rest.Config, method, path string) error {
			req, err := http.NewRequestWithContext(t.Context(), method, path, http.NoBody)
			if err != nil {
				t.Fatal(err)
			}
			resp, err := config.WrapTransport(server).RoundTrip(req)
			if err != nil {
				return err
			}
			return resp.Body.Close()
		}

		for _, step := range []struct {
			name         string
			method, path string
			status       int
			wait         time.Duration
			refused      bool
		}{
			{"a standby", http.MethodGet, leases, http.StatusOK, time.Hour, false},
			{"within the lease", http.MethodPost, leases, http.StatusCreated, time.Minute - time.Second, false},
			{"at its end", http.MethodGet, leases, http.StatusOK, time.Second, true},
			{"after a refused renewal", http.MethodPut, leases, http.StatusConflict, 0, true},
			{"after an event of the election", http.MethodPost, events, http.StatusCreated, 0, true},
			{"after a renewal", http.MethodPut, leases, http.StatusOK, 0, false},
		} {
			status = step.status
			if err := send(opts.LeaderElectionConfig, step.method, step.path); err != nil {
				t.Fatalf("%s: the election's own request failed: %v", step.name, err)
			}
			time.Sleep(step.wait)
			read, write := send(fenced, http.MethodGet, events), send(fenced, http.MethodPatch, events)
			if read != nil || errors.Is(write, errLeaseLapsed) != step.refused {
				t.Errorf("%s: a read gives %v, and a write %v", step.name, read, write)
			}
		}
	})
}
