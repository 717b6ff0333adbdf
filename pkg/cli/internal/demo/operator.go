package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/kube/controlplane"
)

const operatorNamespace = "putless-system"

// operator is `putless operator`, run from this binary as a child process.
type operator struct {
	program, log, metricsAddress string
	env                          []string

	cmd       *exec.Cmd
	terminate context.CancelFunc
	exited    chan struct{}
}

func newOperator(plane *controlplane.Plane, azure *armtest.Server, subscription string) (*operator, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	o := &operator{log: filepath.Join(plane.Dir, "operator.log")}
	if o.program, err = plane.Tether("putless", self); err != nil {
		return nil, err
	}
	if o.metricsAddress, err = freeAddress(); err != nil {
		return nil, err
	}
	if o.env, err = azure.Environment(filepath.Join(plane.Dir, "emulator-ca.pem")); err != nil {
		return nil, err
	}
	// Only PATH is inherited: no credential, kubeconfig or proxy of the user's can reach the operator.
	o.env = append(o.env,
		"PATH="+os.Getenv("PATH"),
		"HOME="+plane.Dir,
		"KUBECONFIG="+plane.Kubeconfig,
		"POD_NAMESPACE="+operatorNamespace,
		"AZURE_SUBSCRIPTION_ID="+subscription,
		"AZURE_SYNC_PERIOD="+syncPeriod.String(),
	)
	return o, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

func (o *operator) start(ctx context.Context) error {
	log, err := os.OpenFile(o.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	ctx, terminate := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, o.program, "operator", "--metrics-bind-address="+o.metricsAddress, "--health-probe-bind-address=0",
		"--own-credential-namespaces=*", // The user's manifests may name any.
		// The demo's syncs come far faster than any quota allows. That must not bring in lists, which so few resources would not use at a real period.
		"--read-rate=0", "--bulk-reads=never")
	cmd.Env, cmd.Stdout, cmd.Stderr = o.env, log, log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Start(); err != nil {
		terminate()
		return errors.Join(fmt.Errorf("starting the operator: %w", err), log.Close())
	}
	o.cmd, o.terminate, o.exited = cmd, terminate, make(chan struct{})
	go func() {
		_ = cmd.Wait() // died reads the outcome from cmd
		_ = log.Close()
		close(o.exited)
	}()
	return nil
}

func (o *operator) stop() {
	if o.cmd != nil {
		o.terminate()
		<-o.exited
	}
}

// died returns an error once the process has ended.
func (o *operator) died() error {
	select {
	case <-o.exited:
		return fmt.Errorf("the operator ended (%s). Its last words:\n%s", o.cmd.ProcessState, controlplane.LastLines(o.log, 8))
	default:
		return nil
	}
}

func (o *operator) metricsURL() string { return "http://" + o.metricsAddress + "/metrics" }

// counter returns the sum of a counter's series. Go never sends a loopback request through a proxy.
func (o *operator) counter(ctx context.Context, name string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, o.metricsURL(), nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	if err != nil {
		return 0, fmt.Errorf("reading %s: %w", o.metricsURL(), err)
	}
	sum := 0.0
	for _, series := range families[name].GetMetric() {
		sum += series.GetCounter().GetValue()
	}
	return int(sum), nil
}
