package compat_test

import (
	"bufio"
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/putless/putless/pkg/testenv"
)

// restore creates the stored objects. A record is bound to its object's UID, which an API server does not let
// anyone choose, so restore returns the kubeconfig of a relay in which the objects have their old UIDs.
func restore(t *testing.T, env *testenv.Env, all *stored) (kubeconfig string) {
	t.Helper()
	env.SetSecret("putless-key", "key", string(all.Key))
	env.SetSecret("admin", "password", password)
	var toOld, toNew []string
	for _, old := range all.Objects {
		object := old.DeepCopy()
		object.SetNamespace(env.Namespace)
		object.SetResourceVersion("")
		object.SetUID("")
		must(t, env.Client.Create(t.Context(), object)) // The client refuses a field that the CRD lacks.
		if object.GetKind() == "ARMResource" {
			object.Object["status"] = old.Object["status"]
			must(t, env.Client.Status().Update(t.Context(), object))
		}
		toOld = append(toOld, string(object.GetUID()), string(old.GetUID()))
		toNew = append(toNew, string(old.GetUID()), string(object.GetUID()))
	}

	admin, err := clientcmd.BuildConfigFromFlags("", testenv.Kubeconfig())
	must(t, err)
	server, err := url.Parse(admin.Host)
	must(t, err)
	transport, err := rest.TransportFor(admin)
	must(t, err)
	relay := httptest.NewServer(&httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(server)
			r.Out.Header.Del("Accept-Encoding")
			if r.Out.Body != nil {
				r.Out.Body = replacing(r.Out.Body, toNew)
			}
		},
		ModifyResponse: func(resp *http.Response) error {
			if strings.HasPrefix(resp.Request.URL.Path, "/apis/putless.dev/") {
				resp.Body = replacing(resp.Body, toOld)
			}
			return nil
		},
	})
	t.Cleanup(func() { env.Stop(); relay.Close() })

	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"relay": {Server: relay.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"relay": {Cluster: "relay"}},
		CurrentContext: "relay",
	}, kubeconfig))
	return kubeconfig
}

// replacing works a line at a time, since a watch sends one event a line.
func replacing(body io.ReadCloser, pairs []string) io.ReadCloser {
	return &lineReplacer{Closer: body, lines: bufio.NewReader(body), replacer: strings.NewReplacer(pairs...)}
}

type lineReplacer struct {
	io.Closer
	lines    *bufio.Reader
	replacer *strings.Replacer
	ready    bytes.Buffer
}

func (r *lineReplacer) Read(p []byte) (int, error) {
	if r.ready.Len() == 0 {
		line, err := r.lines.ReadString('\n')
		if line == "" {
			return 0, err
		}
		r.ready.WriteString(r.replacer.Replace(line))
	}
	return r.ready.Read(p)
}
