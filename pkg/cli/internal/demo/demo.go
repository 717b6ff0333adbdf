// Package demo shows the real operator at work on a throwaway control plane and the ARM emulator,
// and checks each thing that it shows.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/putless/putless/config"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/apiclient"
	"github.com/putless/putless/pkg/kube/controlplane"
	"github.com/putless/putless/pkg/kube/manifestfile"
)

const (
	syncPeriod = time.Second
	tick       = 100 * time.Millisecond
	// patience is how long a step may go without any progress.
	patience = 30 * time.Second
)

// Options configure Run.
type Options struct {
	// Paths are files and directories of manifests, or "-" for In. The default is the samples.
	Paths []string
	// Hold keeps everything running at the end, until the context is done.
	Hold bool

	In  io.Reader
	Out io.Writer
}

type demo struct {
	*plan
	screen   *screen
	plane    *controlplane.Plane
	cluster  client.Client
	azure    *armtest.Server
	operator *operator

	// saved is the number of PUTs saved while at rest: by the emulator's count of syncs, and by the operator's metric.
	saved struct{ seen, claimed int }
}

// Run shows the demo. It must be called in the putless binary, which it runs again as the operator.
func Run(ctx context.Context, opts Options) (err error) {
	log.SetLogger(logr.Discard())
	d := &demo{screen: newScreen(opts.Out)}
	defer func() {
		d.screen.clear()
		if err != nil && ctx.Err() != nil {
			err = errors.New("the demo was interrupted")
		}
		err = errors.Join(err, d.stop())
	}()

	manifests, err := d.read(opts)
	if err != nil {
		return err
	}
	if err := d.start(ctx, manifests); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{d.create, d.rest, d.repair, d.restart} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%w%s", err, d.unready())
		}
	}
	d.summarize()
	if opts.Hold {
		return d.hold(ctx)
	}
	return nil
}

func (d *demo) read(opts Options) ([]manifest, error) {
	if len(opts.Paths) == 0 {
		samples, err := fs.Sub(config.FS, "samples")
		if err != nil {
			return nil, err
		}
		all, err := manifestfile.ReadTree(samples, "config/samples")
		if err != nil {
			return nil, err
		}
		return prepare(all, d.screen.notef)
	}
	all, err := manifestfile.ReadPaths(opts.Paths, opts.In)
	if err != nil {
		return nil, err
	}
	manifests, err := prepare(all, d.screen.notef)
	if errors.Is(err, errNoResource) {
		err = fmt.Errorf("%s: %w", strings.Join(opts.Paths, ", "), err)
	}
	return manifests, err
}

func (d *demo) start(ctx context.Context, manifests []manifest) (err error) {
	d.screen.step("Start a throwaway cluster, an emulated Azure and the operator")
	d.screen.linef("%s", d.screen.paint(dim, "All on loopback: your own cluster and Azure are not touched."))
	started := make(chan error, 1)
	go func() {
		var err error
		d.plane, err = controlplane.Start(ctx, controlplane.Options{CRDs: config.FS, Progress: d.screen})
		started <- err
	}()
	if err := d.screen.spin("starting kube-apiserver and etcd", started); err != nil {
		return err
	}
	d.screen.passf("kube-apiserver and etcd")

	if d.cluster, err = apiclient.New(d.plane.Config, 0); err != nil {
		return err
	}
	resources, err := apply(ctx, d.cluster, manifests)
	if err != nil {
		return err
	}
	if err := computeNames(ctx, d.cluster, resources); err != nil {
		return err
	}
	if d.plan, err = newPlan(resources, manifests); err != nil {
		return err
	}
	d.screen.passf("%s applied", plural(len(manifests), "object"))

	d.azure = armtest.New(armtest.Options{OperationTime: syncPeriod / 2})
	if err := d.azure.Listen("127.0.0.1:0"); err != nil {
		return err
	}
	d.screen.passf("the ARM emulator, which counts every request")
	if err := d.seedAzure(); err != nil {
		return err
	}
	d.putParentsFirst()

	if err := createNamespace(ctx, d.cluster, operatorNamespace); err != nil {
		return err
	}
	if d.operator, err = newOperator(d.plane, d.azure, d.subscription); err != nil {
		return err
	}
	if err := d.startOperator(ctx); err != nil {
		return err
	}
	d.screen.passf("putless operator (pid %d), syncing every %s rather than every 15m", d.operator.cmd.Process.Pid, syncPeriod)
	return nil
}

func (d *demo) seedAzure() error {
	err := d.seed(d.azure)
	for _, id := range d.takeSeeded() {
		d.screen.notef("put into the emulator, since the files take it to exist: %s", id)
	}
	return err
}

// putParentsFirst holds a PUT until its parent exists. The operator does not wait for a parent given by ID,
// which may be a seed that can only be made once a declared resource is there.
func (d *demo) putParentsFirst() {
	// One deadline for all, since the held PUTs may occupy the very workers that the parents need.
	deadline := sync.OnceValue(func() time.Time { return time.Now().Add(stalledFor) })
	for _, r := range d.resources {
		parent := parentOf(r.id.String())
		if parent == "" {
			continue
		}
		d.azure.Inject(armtest.Fault{Method: http.MethodPut, ID: r.id.String(), Count: armtest.Forever, Before: func() {
			// seedAzure meets any error again.
			for d.seed(d.azure) == nil && !d.azure.Exists(parent) && time.Now().Before(deadline()) {
				time.Sleep(tick)
			}
		}})
	}
}

func (d *demo) startOperator(ctx context.Context) error {
	if err := d.operator.start(ctx); err != nil {
		return err
	}
	return d.await(ctx, func() (string, bool, error) {
		_, err := d.operator.counter(ctx, savedMetric)
		return "starting the operator", err == nil, nil
	})
}

// await calls check with fresh objects until it is done. It gives up when the progress that check reports stands still.
func (d *demo) await(ctx context.Context, check func() (progress string, done bool, err error)) error {
	last, since := "", time.Now()
	for {
		if err := d.operator.died(); err != nil {
			return err
		}
		if err := d.refresh(ctx); err != nil {
			return err
		}
		progress, done, err := check()
		switch {
		case done || err != nil:
			return err
		case progress != last:
			last, since = progress, time.Now()
		case time.Since(since) > patience:
			return fmt.Errorf("no progress for %s (%s)", patience, progress)
		}
		d.screen.statusf("%s", progress)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(tick):
		}
	}
}

func (d *demo) hold(ctx context.Context) error {
	fmt.Fprintf(d.screen, `
%s
%s   kubectl get armresources --all-namespaces
   putless status --all-namespaces      # or plan, diff and import

   Operator log  %s
   ARM emulator  %s
   Metrics       %s

   scrape_configs:
     - job_name: putless
       scrape_interval: 5s
       static_configs:
         - targets: ["%s"]
`, d.screen.paint(bold, "Holding until Ctrl-C. In another shell:"), d.operator.exports(),
		d.operator.log, d.azure.URL(), d.operator.metricsURL(), d.operator.metricsAddress)
	for {
		counts := d.azure.Counts()
		d.screen.statusf("so far: %s, %s", plural(counts.Gets, "GET"), plural(counts.Puts, "PUT"))
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(tick):
		}
		if err := d.operator.died(); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func (d *demo) stop() error {
	if d.operator != nil {
		d.operator.stop()
	}
	if d.azure != nil {
		d.azure.Close()
	}
	if d.plane != nil {
		return d.plane.Stop()
	}
	return nil
}
