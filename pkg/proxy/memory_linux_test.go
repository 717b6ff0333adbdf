package proxy_test

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const maxPeakMiB = 170

// load is a fleet of security groups, each of which gets the same calls in turn.
type load struct {
	resources, callers int
	// requestBytes is the size of a PUT, and replyBytes that of the resource, if it is another.
	requestBytes, replyBytes int
	methods                  []string
	// running leaves every PUT's operation unfinished, and chunked hides the length of replies.
	running, chunked bool
	latency          time.Duration
}

// BenchmarkProxyMemory runs the built binary with the Kubernetes store under loads of large bodies, and fails if its peak
// resident memory passes the limit. Run it with -benchtime=1x.
func BenchmarkProxyMemory(b *testing.B) {
	binary := buildBinary(b)
	put, get := []string{http.MethodPut}, []string{http.MethodGet}
	twoSyncs := []string{http.MethodPut, http.MethodGet, http.MethodPut}
	for _, tc := range []struct {
		name string
		load
	}{
		{"500-operations-of-73KB", load{resources: 500, callers: 16, requestBytes: 73_000, methods: put, running: true}},
		{"32-callers-of-1MB", load{resources: 32, callers: 32, requestBytes: 1_000_000, methods: twoSyncs}},
		{"4-callers-of-4MB", load{resources: 4, callers: 4, requestBytes: 4_000_000, methods: twoSyncs}},
		{"500-callers-of-73KB", load{resources: 500, callers: 500, requestBytes: 73_000, methods: put, running: true}},
		{"32-readers-of-15MB", load{resources: 32, callers: 32, replyBytes: 15_000_000, methods: get, chunked: true}},
		{"8-small-PUTs-of-4MB-resources", load{resources: 8, callers: 8, requestBytes: 1000, replyBytes: 4_000_000, methods: twoSyncs, chunked: true}},
		{"24-callers-of-1MB-and-a-slow-ARM", load{resources: 24, callers: 24, requestBytes: 1_000_000, methods: put, latency: time.Second}},
	} {
		b.Run(tc.name, func(b *testing.B) {
			for b.Loop() {
				peak := tc.run(b, binary)
				if b.ReportMetric(peak, "peak-MiB"); peak > maxPeakMiB {
					b.Errorf("the peak was %.0f MiB, and the limit is %d", peak, maxPeakMiB)
				}
			}
		})
	}
}

func (l load) run(b *testing.B, binary string) (peakMiB float64) {
	upstream := httptest.NewUnstartedServer(l.upstream(securityGroup(cmp.Or(l.replyBytes, l.requestBytes))))
	upstream.EnableHTTP2, upstream.TLS = true, servingConfig(b)
	upstream.StartTLS()
	defer upstream.Close()
	process := startBinary(b, binary, upstream.URL, serving.certFile, newNamespace(b))
	defer process.stop()

	body := securityGroup(l.requestBytes)
	var callers sync.WaitGroup
	for first := range l.callers {
		callers.Go(func() {
			for i := first; i < l.resources; i += l.callers {
				for _, method := range l.methods {
					process.drain(b, method, fmt.Sprint(endpoint, group, "/providers/Microsoft.Network/networkSecurityGroups/nsg", i, version), body)
				}
			}
		})
	}
	callers.Wait()
	return process.peakMiB(b)
}

// upstream answers every call with one resource. The emulator would spend the cores on parsing.
func (l load) upstream(resource string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // The caller reports what fails.
		time.Sleep(l.latency)
		if r.Method == http.MethodPut && l.running {
			w.Header().Set("Azure-AsyncOperation", "https://"+r.Host+r.URL.Path+"/operations/1"+version)
		}
		if !l.chunked {
			w.Header().Set("Content-Length", strconv.Itoa(len(resource)))
		}
		_, _ = io.WriteString(w, resource)
	}
}

func (r route) drain(b *testing.B, method, url, body string) {
	if method == http.MethodGet {
		body = ""
	}
	resp, err := r.client.Do(newRequest(b, method, url, body))
	if err != nil {
		b.Error(err)
		return
	}
	defer resp.Body.Close()
	if _, err := io.Copy(io.Discard, resp.Body); err != nil || resp.StatusCode != http.StatusOK {
		b.Errorf("%s: %s, %v", method, resp.Status, err)
	}
}

func securityGroup(size int) string {
	var body strings.Builder
	body.WriteString(`{"location":"westus2","properties":{"securityRules":[`)
	for i := 0; body.Len() < size; i++ {
		fmt.Fprintf(&body, `{"name":"rule-%d","properties":{"priority":%d,"access":"Allow","direction":"Inbound","protocol":"Tcp",`+
			`"sourcePortRange":"*","destinationPortRange":"%d","sourceAddressPrefix":"10.%d.%d.0/24","destinationAddressPrefix":"*"}},`,
			i, 100+i, 1024+i, i/256%256, i%256)
	}
	return strings.TrimSuffix(body.String(), ",") + "]}}"
}

func servingConfig(b *testing.B) *tls.Config {
	pair, err := tls.LoadX509KeyPair(serving.certFile, serving.keyFile)
	must(b, err)
	return &tls.Config{Certificates: []tls.Certificate{pair}}
}
