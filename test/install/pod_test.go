package install_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/putless/putless/pkg/testenv"
)

// pod does a kubelet's work for one pod of a Deployment. The API server admits the pod, and its container runs as a
// process with the pod's arguments, variables, volumes and token. Only paths and ports are moved.
type pod struct {
	*cluster
	object    *corev1.Pod
	container *corev1.Container
	dir       string
	addresses map[string]string // by the port's name
	stop      func()
}

func (c *cluster) podOf(namespace, deployment string) *corev1.Pod {
	c.t.Helper()
	var owner appsv1.Deployment
	must(c.t, c.get(namespace, deployment, &owner))
	object := &corev1.Pod{ObjectMeta: owner.Spec.Template.ObjectMeta, Spec: owner.Spec.Template.Spec}
	object.Namespace, object.GenerateName = namespace, deployment+"-"
	return object
}

// startPod returns once all the pod's probes pass.
func (c *cluster) startPod(namespace, deployment string) *pod {
	c.t.Helper()
	p := &pod{cluster: c, object: c.podOf(namespace, deployment), dir: c.t.TempDir(), addresses: map[string]string{}}
	must(c.t, c.admin.Create(c.t.Context(), p.object))
	p.container = &p.object.Spec.Containers[0]

	moved := strings.NewReplacer(slices.Concat(p.mountVolumes(), p.assignPorts())...)
	cmd := putless(c.t)
	for _, arg := range p.container.Args {
		cmd.Args = append(cmd.Args, moved.Replace(arg))
	}
	cmd.Env = slices.Concat(cmd.Env, p.environment(moved), []string{"KUBECONFIG=" + p.writeKubeconfig()})
	p.run(cmd)

	for _, probe := range []*corev1.Probe{p.container.StartupProbe, p.container.LivenessProbe, p.container.ReadinessProbe} {
		eventually(c.t, probe.HTTPGet.Path+" passes", func() bool {
			code, _ := fetch(c.t, "http://"+p.addresses[probe.HTTPGet.Port.StrVal]+probe.HTTPGet.Path, "")
			return code == http.StatusOK
		})
	}
	return p
}

func (p *pod) run(cmd *exec.Cmd) {
	log, err := os.Create(filepath.Join(p.dir, "log"))
	must(p.t, err)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Cancel = nil // the cleanup stops it, and gracefully
	must(p.t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := cmd.Wait(); err != nil {
			p.t.Errorf("%s ended with %v", p.object.Name, err)
		}
	}()
	p.stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // If it has ended, that is reported above.
		<-ended
	})
	p.t.Cleanup(func() {
		p.stop()
		must(p.t, log.Close())
		text, err := os.ReadFile(log.Name())
		must(p.t, err)
		// A refused event stops nothing, and shows only here.
		if p.t.Failed() || strings.Contains(string(text), "is forbidden") {
			p.t.Errorf("the log of %s:\n%s", p.object.Name, text)
		}
	})
}

// mountVolumes returns pairs of a path in the container and the directory that stands for it.
func (p *pod) mountVolumes() (moves []string) {
	for _, mount := range p.container.VolumeMounts {
		dir := filepath.Join(p.dir, mount.Name)
		must(p.t, os.Mkdir(dir, 0o700))
		volumes := p.object.Spec.Volumes
		for name, text := range p.files(volumes[slices.IndexFunc(volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]) {
			must(p.t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o400))
		}
		moves = append(moves, mount.MountPath, dir)
	}
	return moves
}

func (p *pod) files(volume corev1.Volume) map[string]string {
	if volume.Projected != nil {
		source := volume.Projected.Sources[0].ServiceAccountToken
		return map[string]string{source.Path: p.boundToken(source.Audience)}
	}
	var source corev1.ConfigMap
	if err := p.get(p.object.Namespace, volume.ConfigMap.Name, &source); volume.ConfigMap.Optional == nil {
		must(p.t, err)
	}
	return source.Data
}

func (p *pod) boundToken(audiences ...string) string {
	return p.token(p.object.Namespace, p.object.Spec.ServiceAccountName, authenticationv1.TokenRequestSpec{
		Audiences:      audiences,
		BoundObjectRef: &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: p.object.Name},
	})
}

// assignPorts returns pairs of a listener in the container and the loopback address that stands for it.
func (p *pod) assignPorts() (moves []string) {
	for _, port := range p.container.Ports {
		address := testenv.ReserveAddress(p.t)
		p.addresses[port.Name] = address
		moves = append(moves, "=:"+strconv.Itoa(int(port.ContainerPort)), "="+address)
	}
	return moves
}

func (p *pod) environment(moved *strings.Replacer) (env []string) {
	for _, from := range p.container.EnvFrom {
		// Though the pod may do without, a test may not: this is what keeps the operator on loopback.
		var source corev1.Secret
		must(p.t, p.get(p.object.Namespace, from.SecretRef.Name, &source))
		for name, value := range source.Data {
			env = append(env, name+"="+string(value))
		}
	}
	if len(env) == 0 {
		p.t.Fatal("the pod reads no settings")
	}
	fields := map[string]string{"metadata.namespace": p.object.Namespace}
	for _, variable := range p.container.Env {
		value := moved.Replace(variable.Value)
		if variable.ValueFrom != nil {
			value = fields[variable.ValueFrom.FieldRef.FieldPath]
		}
		env = append(env, variable.Name+"="+value)
	}
	return env
}

func (p *pod) writeKubeconfig() string {
	path := filepath.Join(p.dir, "kubeconfig")
	must(p.t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"pod": {Server: p.config.Host, CertificateAuthorityData: p.config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: p.boundToken()}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "pod", AuthInfo: "pod"}},
		CurrentContext: "pod",
	}, path))
	return path
}

// scrape reads the pod's metrics by way of a Service, which must select it.
func (p *pod) scrape(service, token string) (code int, body string) {
	p.t.Helper()
	var found corev1.Service
	must(p.t, p.get(p.object.Namespace, service, &found))
	for key, value := range found.Spec.Selector {
		if p.object.Labels[key] != value {
			p.t.Fatalf("%s does not select the pod, whose labels are %v", service, p.object.Labels)
		}
	}
	return fetch(p.t, "https://"+p.addresses[found.Spec.Ports[0].TargetPort.StrVal]+"/metrics", token)
}

// fetch returns the code 0 if there is no response. Like the ServiceMonitor, it takes any certificate.
func fetch(t *testing.T, url, token string) (code int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	must(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}
