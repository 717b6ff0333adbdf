// Package controlplane runs a throwaway kube-apiserver and etcd on loopback, for the demo and the tests.
// It never uses an existing cluster.
// It is not part of the library that the manual describes, and may change in any release.
//
// controller-runtime's envtest does the same, but the demo would link it into the binary. It runs templates, which call methods
// by name, so the linker would have to keep every unused method, and the operator would take 8 MiB more.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

const (
	startTimeout = 2 * time.Minute // for a loaded machine; an idle one takes seconds
	// attempts allows for a port that another program takes between its choice and its use.
	attempts = 3
	loopback = "127.0.0.1"
)

// Options configure Start.
type Options struct {
	// CRDs, if set, holds the files crd/*.yaml, which are served by the time Start returns.
	CRDs fs.FS
	// Progress is told of a download, or why no programs were found. The default is standard error.
	Progress io.Writer
}

// Plane is a running control plane. Until StartControllers, nothing collects garbage or empties a deleted namespace.
type Plane struct {
	// Config is an administrator's, and Kubeconfig the path of a file that holds the same.
	Config     *rest.Config
	Kubeconfig string
	// Dir is a private directory that Stop removes.
	Dir string

	users     authority
	processes []*process
}

// Start finds or fetches kube-apiserver and etcd, and starts them. After an error nothing is left running.
func Start(ctx context.Context, opts Options) (*Plane, error) {
	if opts.Progress == nil {
		opts.Progress = os.Stderr
	}
	crds, err := readCRDs(opts.CRDs)
	if err != nil {
		return nil, err
	}
	found, err := find(ctx, opts.Progress)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		p := &Plane{}
		if err = p.start(ctx, found); err == nil {
			err = p.install(ctx, crds)
		}
		if err == nil {
			return p, nil
		}
		if _ = p.Stop(); attempt == attempts || !errors.Is(err, errEnded) { // Stop would only repeat the error.
			return nil, fmt.Errorf("starting %s and %s: %w", found.apiServer, found.etcd, err)
		}
	}
}

func (p *Plane) start(ctx context.Context, found programs) (err error) {
	if p.Dir, err = os.MkdirTemp("", "putless-"); err != nil {
		return err
	}
	dir, err := filepath.Abs(p.Dir)
	if err != nil {
		return err
	}
	p.Dir, p.Kubeconfig = dir, filepath.Join(dir, "kubeconfig")
	if p.users, err = newAuthority(); err != nil {
		return err
	}
	serving, servingKey, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	ports, portErr := freePorts(ctx, 2)
	if err := errors.Join(err, portErr); err != nil {
		return err
	}
	file := func(name string, text []byte) string {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o600))
		return filepath.Join(dir, name)
	}
	etcd, host, key := "http://"+net.JoinHostPort(loopback, ports[0]), "https://"+net.JoinHostPort(loopback, ports[1]), file("users.key", p.users.keyPEM)
	args := []string{
		"--etcd-servers=" + etcd, "--bind-address=" + loopback, "--secure-port=" + ports[1],
		"--tls-cert-file=" + file("serving.crt", serving), "--tls-private-key-file=" + file("serving.key", servingKey),
		"--client-ca-file=" + file("users.crt", certificatePEM(p.users.certificate.Raw)), "--authorization-mode=RBAC",
		"--service-account-issuer=" + host + "/", "--service-account-key-file=" + key, "--service-account-signing-key-file=" + key,
		"--service-cluster-ip-range=10.0.0.0/24", "--allow-privileged=true", "--disable-admission-plugins=ServiceAccount",
		// Left to itself, it looks for an address on the default route, which an offline machine lacks.
		"--advertise-address=" + loopback, "--endpoint-reconciler-type=none",
	}
	if err != nil {
		return err
	}
	if err := p.run("etcd", found.etcd, "--data-dir="+filepath.Join(dir, "etcd"), "--unsafe-no-fsync=true",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls=http://"+loopback+":0"); err != nil {
		return err
	}
	if err := p.run("kube-apiserver", found.apiServer, args...); err != nil {
		return err
	}
	p.Config = &rest.Config{Host: host + "/", TLSClientConfig: rest.TLSClientConfig{CAData: serving}}
	if p.Config, err = p.AddUser("admin", "system:masters"); err != nil {
		return err
	}
	return errors.Join(p.writeKubeconfig(), p.awaitServed(ctx, "/readyz", "/api/v1/namespaces/default"))
}

func freePorts(ctx context.Context, count int) (ports []string, err error) {
	for range count {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }() // Only once all are chosen, so that they differ.
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

func (p *Plane) writeKubeconfig() error {
	const name = "putless"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: p.Config.Host, CertificateAuthorityData: p.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {ClientCertificateData: p.Config.CertData, ClientKeyData: p.Config.KeyData}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, p.Kubeconfig)
}

// await polls until a check of the API server passes, or a program has ended.
func (p *Plane) await(ctx context.Context, passes func(api rest.Interface) bool) error {
	api, err := discovery.NewDiscoveryClientForConfig(p.Config)
	if err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		for _, running := range p.processes {
			if err := running.check(); err != nil {
				return false, err
			}
		}
		return passes(api.RESTClient()), nil
	})
}

func (p *Plane) awaitServed(ctx context.Context, paths ...string) error {
	return p.await(ctx, func(api rest.Interface) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return api.Get().AbsPath(path).Do(ctx).Error() != nil })
	})
}

// AddUser returns a client configuration for a user who can do only what RBAC grants.
func (p *Plane) AddUser(name string, groups ...string) (*rest.Config, error) {
	certificate, err := p.users.certify(name, groups)
	return &rest.Config{
		Host: p.Config.Host, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: p.Config.CAData, CertData: certificate, KeyData: p.users.keyPEM},
	}, err
}

// StartControllers runs the kube-controller-manager at a path until Stop, with the controllers that empty a deleted
// namespace and collect garbage. It listens on no port. Call it at most once.
func (p *Plane) StartControllers(program string) error {
	return p.run("kube-controller-manager", program, "--kubeconfig="+p.Kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=namespace-controller,garbage-collector-controller")
}

// Stop ends the programs and removes their data. If one had ended by itself, the error has the end of its log.
func (p *Plane) Stop() (err error) {
	for _, running := range slices.Backward(p.processes) {
		err = errors.Join(err, running.kill())
	}
	p.processes = nil
	return errors.Join(err, os.RemoveAll(p.Dir))
}
