// Package controlplane runs a throwaway kube-apiserver and etcd on loopback, for the demo and the tests.
// It never uses an existing cluster.
// It is not part of the library that the manual describes, and may change in any release.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const (
	startTimeout = 2 * time.Minute // for a loaded machine; an idle one takes seconds
	stopTimeout  = 5 * time.Second // then a kill: the API server would wait a minute for open watches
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

	env *envtest.Environment
	// stopControllers, if set, kills kube-controller-manager. If that had ended by itself, the error has the end of its log.
	stopControllers func() error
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
	dir, err := os.MkdirTemp("", "putless-")
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}

	p := &Plane{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig")}
	p.env = &envtest.Environment{
		UseExistingCluster:       new(false), // whatever USE_EXISTING_CLUSTER says
		CRDs:                     crds,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: startTimeout},
		ControlPlaneStartTimeout: startTimeout,
		ControlPlaneStopTimeout:  stopTimeout,
	}
	if err := p.start(found); err != nil {
		return nil, errors.Join(err, p.Stop())
	}
	return p, nil
}

func (p *Plane) start(found programs) (err error) {
	log, err := os.Create(filepath.Join(p.Dir, "control-plane.log"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }() // the programs keep their own copies open

	etcd := &envtest.Etcd{Out: log, Err: log}
	if etcd.Path, err = p.Tether("etcd", found.etcd); err != nil {
		return err
	}
	api := &envtest.APIServer{Out: log, Err: log}
	// Left to itself, it looks for an address on the default route, which an offline machine lacks.
	api.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	if api.Path, err = p.Tether("kube-apiserver", found.apiServer); err != nil {
		return err
	}
	p.env.ControlPlane = envtest.ControlPlane{APIServer: api, Etcd: etcd}

	if p.Config, err = p.env.Start(); err != nil {
		return fmt.Errorf("starting %s and %s: %w\n%s", found.apiServer, found.etcd, err, LastLines(log.Name(), 8))
	}
	return os.WriteFile(p.Kubeconfig, p.env.KubeConfig, 0o600)
}

// AddUser returns a client configuration for a user who can do only what RBAC grants.
func (p *Plane) AddUser(name string, groups ...string) (*rest.Config, error) {
	user, err := p.env.AddUser(envtest.User{Name: name, Groups: groups}, &rest.Config{QPS: -1})
	if err != nil {
		return nil, err
	}
	return user.Config(), nil
}

// Stop ends the programs and removes their data.
func (p *Plane) Stop() (err error) {
	if p.stopControllers != nil {
		err = p.stopControllers()
	}
	// envtest kills a program that is slow to stop, and calls that an error. For throwaway data it is none.
	_ = p.env.Stop()
	return errors.Join(err, os.RemoveAll(p.Dir))
}
